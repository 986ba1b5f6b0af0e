// NumPy's rules for the complex type T, a pair of R, included once for each type in use.

#define NAME(function) JOIN(function##_, T)

INLINE T NAME(highest)(void) { return (T)(INFINITY, INFINITY); }
INLINE T NAME(lowest)(void) { return (T)(-INFINITY, -INFINITY); }
INLINE T NAME(one)(void) { return (T)(1, 0); }
INLINE bool NAME(is_nan)(T a) { return a.x != a.x || a.y != a.y; }
INLINE bool NAME(is_equal)(T a, T b) { return a.x == b.x && a.y == b.y; }

// Complex numbers are ordered by real part, then by imaginary part.
INLINE bool NAME(is_less)(T a, T b) {
  return !NAME(is_nan)(a) && !NAME(is_nan)(b) && (a.x < b.x || (a.x == b.x && a.y < b.y));
}
INLINE T NAME(minimum)(T a, T b) { return NAME(is_nan)(b) || NAME(is_less)(b, a) ? b : a; }
INLINE T NAME(maximum)(T a, T b) { return NAME(is_nan)(b) || NAME(is_less)(a, b) ? b : a; }

INLINE T NAME(times)(T a, T b) { return (T)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
INLINE T NAME(divide_parts)(T a, R b) { return (T)(DIVIDE(a.x, b), DIVIDE(a.y, b)); }
INLINE T NAME(times_i)(T a) { return (T)(-a.y, a.x); }
INLINE T NAME(over_i)(T a) { return (T)(a.y, -a.x); }

INLINE int NAME(exponent_of)(T a) {
  const R larger = fmax(fabs(a.x), fabs(a.y));
  return isfinite(larger) && larger != 0 ? ilogb(larger) : 0;
}
INLINE T NAME(scaled)(T a, int exponent) { return (T)(ldexp(a.x, exponent), ldexp(a.y, exponent)); }

// A factor that is exactly 0 stays 0, even against one that has overflowed.
INLINE R NAME(weighted)(R size, R weight) {
  return weight == 0 ? copysign((R)1, size) * weight : size * weight;
}

// Scales by the larger part of the divisor, whose square might overflow.
INLINE T NAME(divide)(T a, T b) {
  if (b.x == 0 && b.y == 0) return a / (R)0;
  if (fabs(b.x) < fabs(b.y)) {
    a = NAME(over_i)(a);
    b = NAME(over_i)(b);
  }
  const R ratio = DIVIDE(b.y, b.x);
  return NAME(divide_parts)((T)(a.x + a.y * ratio, a.y - a.x * ratio), b.x + b.y * ratio);
}

INLINE T NAME(sign)(T a) {
  if (isinf(a.x) != isinf(a.y)) return isinf(a.x) ? (T)(sign(a.x), 0) : (T)(0, sign(a.y));
  const T near_one = NAME(scaled)(a, -NAME(exponent_of)(a));
  return a.x == 0 && a.y == 0 ? (T)(0, 0) : NAME(divide_parts)(near_one, hypot(near_one.x, near_one.y));
}

INLINE T NAME(sqrt)(T a) {
  if (isinf(a.y)) return (T)(INFINITY, a.y);
  if (a.x == 0 && a.y == 0) return (T)(0, a.y);
  const R scale = fabs(a.x) > 1 || fabs(a.y) > 1 ? 2 : 1;
  const T small = a / (scale * scale);
  const R larger = scale * SQRT((fabs(small.x) + hypot(small.x, small.y)) / 2);
  const R smaller = DIVIDE(a.y, 2 * larger);
  return a.x >= 0 ? (T)(larger, smaller) : (T)(fabs(smaller), copysign(larger, a.y));
}

// For infinities and NaN, the functions from here on give the values of C99's Annex G, as NumPy's do.
INLINE bool NAME(is_infinite)(T a) { return isinf(a.x) || isinf(a.y); }

// The magnitude is applied in two halves, since exp(a.x) may overflow where the result's parts do not.
INLINE T NAME(exp)(T a) {
  if (a.y == 0) return (T)(exp(a.x), a.y);
  if (isinf(a.x) && !isfinite(a.y)) return a.x < 0 ? (T)(0, 0) : (T)(a.x, NAN);
  const R root = exp(a.x / 2);
  return root * (T)(cos(a.y), sin(a.y)) * root;
}

INLINE T NAME(expm1)(T a) {
  if (isinf(a.x) && !isfinite(a.y)) return NAME(exp)(a) - NAME(one)();
  const R half_sine = sin(a.y / 2);
  return (T)(expm1(a.x) * cos(a.y) - 2 * half_sine * half_sine, NAME(weighted)(exp(a.x), sin(a.y)));
}

INLINE T NAME(log)(T a) {
  const R larger = fmax(fabs(a.x), fabs(a.y));
  const R ratio = fmin(fabs(a.x), fabs(a.y)) / larger;
  const bool is_ordinary = !NAME(is_nan)(a) && ratio == ratio;
  return (T)(is_ordinary ? log(larger) + log1p(ratio * ratio) / 2 : log(hypot(a.x, a.y)), atan2(a.y, a.x));
}

INLINE T NAME(log1p)(T a) {
  if (!(fabs(a.x) + fabs(a.y) <= 0.5f)) return NAME(log)((T)(a.x + 1, a.y));
  return (T)(log1p(a.x * (2 + a.x) + a.y * a.y) / 2, atan2(a.y, a.x + 1));
}

// Small whole powers are products, which keep whole results exact.
INLINE T NAME(power)(T base, T exponent) {
  if (exponent.y == 0 && exponent.x == rint(exponent.x) && fabs(exponent.x) < 100) {
    T result = NAME(one)();
    for (int rest = (int)fabs(exponent.x); rest != 0; rest >>= 1, base = NAME(times)(base, base)) {
      if (rest & 1) result = NAME(times)(result, base);
    }
    return exponent.x < 0 ? NAME(divide)(NAME(one)(), result) : result;
  }
  if (base.x == 0 && base.y == 0) return exponent.x > 0 ? (T)(0, 0) : (T)(NAN, NAN);
  return NAME(exp)(NAME(times)(exponent, NAME(log)(base)));
}

INLINE T NAME(sinh)(T a) {
  if (!isfinite(a.y) && (a.x == 0 || isinf(a.x))) return (T)(a.x, NAN);
  return (T)(sinh(a.x) * cos(a.y), NAME(weighted)(cosh(a.x), sin(a.y)));
}

INLINE T NAME(cosh)(T a) {
  if (!isfinite(a.y)) return (T)(isinf(a.x) ? INFINITY : NAN, a.x == 0 ? 0 : NAN);
  return (T)(cosh(a.x) * cos(a.y), NAME(weighted)(sinh(a.x), sin(a.y)));
}

INLINE T NAME(tanh)(T a) {
  if (!isfinite(a.y) && isinf(a.x)) return (T)(copysign((R)1, a.x), copysign((R)0, a.y));
  if (!isfinite(a.y) || isnan(a.x)) return (T)(a.x == 0 ? a.x : NAN, a.y == 0 ? a.y : NAN);
  const R cosine = cos(a.y);
  // Beyond 22 the real part is 1 in either precision, and sinh may overflow.
  if (fabs(a.x) > 22) return (T)(copysign((R)1, a.x), 4 * sin(a.y) * cosine * exp(-2 * fabs(a.x)));
  const R sine = sinh(a.x);
  return (T)(sine * cosh(a.x), sin(a.y) * cosine) / (sine * sine + cosine * cosine);
}

INLINE T NAME(sin)(T a) { return NAME(over_i)(NAME(sinh)(NAME(times_i)(a))); }
INLINE T NAME(cos)(T a) { return NAME(cosh)(NAME(times_i)(a)); }
INLINE T NAME(tan)(T a) { return NAME(over_i)(NAME(tanh)(NAME(times_i)(a))); }

// Kahan's forms in sqrt(1 - a) and sqrt(1 + a) keep the sign of zero on the branch cuts.
INLINE T NAME(asin)(T a) {
  if (NAME(is_infinite)(a)) return (T)(atan2(a.x, fabs(a.y)), copysign((R)INFINITY, a.y));
  if (a.x == 0 && isnan(a.y)) return a;
  const T below = NAME(sqrt)((T)(1 - a.x, -a.y));
  const T above = NAME(sqrt)((T)(1 + a.x, a.y));
  return (T)(atan2(a.x, below.x * above.x - below.y * above.y), asinh(below.x * above.y - below.y * above.x));
}

INLINE T NAME(acos)(T a) {
  if (NAME(is_infinite)(a)) return (T)(atan2(fabs(a.y), a.x), copysign((R)INFINITY, -a.y));
  if (a.x == 0 && isnan(a.y)) return (T)(acos(a.x), a.y);
  const T below = NAME(sqrt)((T)(1 - a.x, -a.y));
  const T above = NAME(sqrt)((T)(1 + a.x, a.y));
  return (T)(2 * atan2(below.x, above.x), asinh(above.x * below.y - above.y * below.x));
}

INLINE T NAME(atan)(T a) {
  if (NAME(is_infinite)(a)) return (T)(isnan(a.x) ? a.x : copysign(acos((R)0), a.x), copysign((R)0, a.y));
  if (isnan(a.x) && a.y == 0) return a;
  const T turned = NAME(times_i)(a);
  // The difference loses the sign of a zero, which is that of the same part of a.
  return copysign(NAME(over_i)(NAME(log1p)(turned) - NAME(log1p)(-turned)) / (R)2, a);
}

INLINE T NAME(asinh)(T a) { return NAME(over_i)(NAME(asin)(NAME(times_i)(a))); }
INLINE T NAME(atanh)(T a) { return NAME(over_i)(NAME(atan)(NAME(times_i)(a))); }

INLINE T NAME(acosh)(T a) {
  const T angle = NAME(acos)(a);
  return (T)(fabs(angle.y), copysign(angle.x, a.y));
}

#undef NAME
#undef R
#undef T

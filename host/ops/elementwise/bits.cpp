#include "host/ops/elementwise/bits.hpp"

#include <cmath>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/reduce.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/node.hpp"

namespace tilecl::detail {
namespace {

constexpr Function on_bits(std::string_view name, int arity, Yields yields, KernelText text) {
  return {name, {}, arity, Computes::promoted, yields, text, {}, {}};
}
constexpr Function to_bits = on_bits("bits_of", 1, Yields::bits, {"{0}", "{0}", "bits_of_{t}({0})", {}});
constexpr Function to_half = on_bits("as_half", 1, Yields::from_bits, {{}, "{0}", {}, {}});
constexpr Function to_float = on_bits("as_float", 1, Yields::from_bits, {{}, "as_float({0})", {}, {}});
constexpr Function to_double = on_bits("as_double", 1, Yields::from_bits, {{}, "as_double({0})", {}, {}});
constexpr Function to_complex = on_bits("complex", 2, Yields::complex, {{}, {}, "({t}2)({0}, {1})", {}});

/// The items of the last axis in groups of that many, along a new one.
Array in_groups(const Array& x, std::int64_t group) {
  Shape shape = x.shape();
  shape.back() /= group;
  shape.push_back(group);
  return reshape(x, shape);
}

Array without_groups(const Array& x) {
  Shape shape(x.shape().begin(), x.shape().end() - 1);
  shape.back() *= x.shape().back();
  return reshape(x, shape);
}

/// Cuts or joins unsigned words, the low ones first.
Array as_words(const Array& words, DType dtype) {
  const std::int64_t from = item_bytes(words.dtype());
  const std::int64_t to = item_bytes(dtype);
  if (from == to) return words;
  const Array shifts = arange(words.context(), 0, 8 * std::max(from, to), 8 * std::min(from, to),
                              from > to ? words.dtype() : dtype);
  if (from > to) return without_groups(cast(words[{Ellipsis{}, NewAxis{}}] >> shifts, dtype));
  return cast(sum(cast(in_groups(words, to / from), dtype) << shifts, {.axis = -1}), dtype);
}

}  // namespace

std::vector<const Function*> functions_on_bits() {
  return {&to_bits, &to_half, &to_float, &to_double, &to_complex};
}

Array bits_of(const Array& x) { return fuse(to_bits, std::array<Operand, 1>{x}); }

Array from_bits(const Array& bits, DType dtype) {
  if (!is_inexact(dtype)) return cast(bits, dtype);
  return fuse_from_bits(is_half(dtype)            ? to_half
                        : dtype == DType::float32 ? to_float
                                                  : to_double,
                        bits, dtype);
}

Array next_half(const Array& from, const Array& towards) {
  constexpr int sign_bit = 0x8000;
  const Array bits = bits_of(from);
  const Array next = where(from == 0, (bits_of(towards) & sign_bit) | 1,
                           where((from < towards) == (from > 0), bits + 1, bits - 1));
  return where(isnan(from) | isnan(towards), NAN,
               where(from == towards, from, from_bits(next, from.dtype())));
}

Array complex_from(const Array& real_parts, const Array& imaginary_parts) {
  return fuse(to_complex, std::array<Operand, 2>{real_parts, imaginary_parts});
}

Array reinterpreted(const Array& x, DType dtype) {
  engine_of(x)->precision().required(dtype, "view");
  if (dtype == x.dtype()) return x;
  if (x.ndim() == 0 && item_bytes(dtype) == item_bytes(x.dtype()))
    return reinterpreted(x[NewAxis{}], dtype)[0];
  if (x.ndim() == 0 || x.shape().back() * item_bytes(x.dtype()) % item_bytes(dtype) != 0) {
    refuse("view: the last axis of {} with shape {} holds no whole number of {}", name_of(x.dtype()),
           shape_text(x.shape()), name_of(dtype));
  }
  if (kind_of(x.dtype()) == Kind::complex) {
    const Array items = x[{Ellipsis{}, NewAxis{}}];
    return reinterpreted(without_groups(where(arange(x.context(), 2) == 0, real(items), imag(items))), dtype);
  }
  if (kind_of(dtype) != Kind::complex)
    return from_bits(as_words(bits_of(x), unsigned_type(item_bytes(dtype))), dtype);
  const Array parts = in_groups(reinterpreted(x, real_part(dtype)), 2);
  return complex_from(parts[{Ellipsis{}, 0}], parts[{Ellipsis{}, 1}]);
}

}  // namespace tilecl::detail

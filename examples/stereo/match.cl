#define RADIUS 2

float pixel(global const float* image, int height, int width, int y, int x) {
  return image[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];
}

// Of the window around (y, x) in `own`, and that `shift` to the left in `other`.
float correlation(global const float* own, global const float* other, int height, int width, int y, int x,
                  int shift) {
  // Measured from the centres, bright windows lose no digits.
  const float own_centre = pixel(own, height, width, y, x);
  const float other_centre = pixel(other, height, width, y, x - shift);
  float a_sum = 0, b_sum = 0, aa = 0, bb = 0, ab = 0;
  for (int row = y - RADIUS; row <= y + RADIUS; ++row) {
    for (int column = x - RADIUS; column <= x + RADIUS; ++column) {
      const float a = pixel(own, height, width, row, column) - own_centre;
      const float b = pixel(other, height, width, row, column - shift) - other_centre;
      a_sum += a, b_sum += b, aa += a * a, bb += b * b, ab += a * b;
    }
  }
  const float count = (2 * RADIUS + 1) * (2 * RADIUS + 1);
  return (count * ab - a_sum * b_sum) *
         rsqrt((count * aa - a_sum * a_sum) * (count * bb - b_sum * b_sum) + 1e-12f);
}

// Tries the shifts that lie within `slack` of twice the coarser answers around a pixel.
kernel void match(global const float* own, global const float* other, int height, int width,
                  global const int* coarse, int coarse_height, int coarse_width, int slack,
                  global int* found) {
  const int x = get_global_id(0), y = get_global_id(1), view = get_global_id(2);
  if (x >= width) return;
  own += view * height * width;
  other += view * height * width;
  coarse += view * coarse_height * coarse_width;

  int low = INT_MAX, high = 0;
  for (int row = y / 2 - RADIUS; row <= y / 2 + RADIUS; ++row) {
    for (int column = x / 2 - RADIUS; column <= x / 2 + RADIUS; ++column) {
      const int guess =
          2 * coarse[clamp(row, 0, coarse_height - 1) * coarse_width + clamp(column, 0, coarse_width - 1)];
      low = min(low, guess), high = max(high, guess);
    }
  }

  float best_score = -INFINITY;
  int best = 0;
  for (int shift = max(low - slack, 0); shift <= high + slack; ++shift) {
    const float score = correlation(own, other, height, width, y, x, shift);
    if (score > best_score) best_score = score, best = shift;
  }
  found[(view * height + y) * width + x] = best;
}

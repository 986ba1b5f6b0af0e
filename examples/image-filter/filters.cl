// The mean of 2 x 2 pixels is one read at the corner that they share, so four reads blur by [1 2 1] each way.
kernel void blur(read_only image2d_t from, write_only image2d_t to, sampler_t linear) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  const float2 corner = convert_float2(at);
  const float4 total =
      read_imagef(from, linear, corner) + read_imagef(from, linear, corner + (float2)(1, 0)) +
      read_imagef(from, linear, corner + (float2)(0, 1)) + read_imagef(from, linear, corner + (float2)(1, 1));
  write_imagef(to, at, total / 4);
}

// A write to a normalized image rounds, and clamps to the range from 0 to 1.
kernel void sharpen(read_only image2d_t photo, read_only image2d_t blurred, write_only image2d_t sharp,
                    float gain) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  const float4 pixel = read_imagef(photo, at);
  write_imagef(sharp, at, pixel + gain * (pixel - read_imagef(blurred, at)));
}

#include "host/ops/fourier/lines.hpp"

#include <algorithm>
#include <tilecl/reshape.hpp>

#include "host/codegen/vendor_paths.hpp"
#include "host/core/shape.hpp"
#include "host/driver/agreement.hpp"
#include "host/driver/tuning.hpp"
#include "host/graph/inference.hpp"
#include "host/graph/views.hpp"
#include "host/ops/fourier/plans.hpp"
#include "host/ops/linalg/algebra_kernel.hpp"
#include "host/passes/box_pass.hpp"
#include "host/storage/storage.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

Array turned(const Array& x) { return transpose(x, {0, 2, 1}); }

/// A real signal goes to the library as half as many complex items.
class LineTransform {
 public:
  LineTransform(Transform transform, const Array& x, std::int64_t length)
      : engine_(engine_of(x)),
        transform_(transform),
        length_(length),
        line_{1, is_real() ? length / 2 : length, 1, promote(x.dtype(), DType::complex64),
              transform == Transform::inverse || transform == Transform::to_real} {}

  DType result_type() const {
    return transform_ == Transform::to_real ? real_part(line_.dtype) : line_.dtype;
  }
  std::int64_t result_length() const {
    return transform_ == Transform::from_real ? length_ / 2 + 1 : length_;
  }

  std::int64_t padded_length() const {
    return is_smooth(line_.length) ? line_.length : power_above(2 * line_.length);
  }

  /// As many as fit a chunk and every device's launch_ms, but at least one.
  std::int64_t lines_at_once(std::string_view function) const {
    const bool pads = !is_smooth(line_.length);
    const std::int64_t own = (line_.length + (is_real() ? 1 : 0)) * item_bytes(line_.dtype);
    const std::int64_t scratch = padded_length() * item_bytes(line_.dtype);
    const std::string work = fmt::format("{}: a line of {} items", function, length_);

    // The library's scratch, and its tables.
    check_room(*engine_, work, {own, own, is_real() ? own : 0, scratch, scratch, pads ? 2 * scratch : 0});
    const std::int64_t fitting =
        engine_->plan().chunk_items(line_.dtype) * item_bytes(line_.dtype) / std::max(own, scratch);
    return least_on_devices(*engine_, [&](const runtime::Device& device) {
      const double cycles =
          device.description().cycles_per_second() * static_cast<double>(device.limits().launch_ms) / 2e3;
      return static_cast<std::int64_t>(
          std::max(std::min(static_cast<double>(fitting), cycles / (line_.cost() * (pads ? 6 : 1))), 1.0));
    });
  }

  /// Along the middle one of three axes.
  Array of_box(const Array& x, runtime::Device& device) const {
    // Fewer would waste most of each access to memory.
    constexpr std::int64_t fewest_neighbours = 16;
    auto& plans = device.attachment<FftPlans>();
    const Shape extents{x.shape()[0], result_length(), x.shape()[2]};
    if (extents[2] >= fewest_neighbours && !is_real()) {
      if (const auto plan = plans.find(engine_, shape_of(extents[0], extents[2])))
        return run(*plan, x, extents, device);
    }
    const auto plan = plans.get(engine_, shape_of(extents[0] * extents[2], 1));
    return turned(run(*plan, turned(x), {extents[0], extents[2], extents[1]}, device));
  }

 private:
  bool is_real() const { return transform_ == Transform::from_real || transform_ == Transform::to_real; }
  FftShape shape_of(std::int64_t outer, std::int64_t inner) const {
    return {outer, line_.length, inner, line_.dtype, line_.is_inverse};
  }

  Array run(FftPlan& plan, const Array& x, const Shape& extents, runtime::Device& device) const {
    const runtime::Buffer from = whole_storage(x)->read_whole(device);
    Array result = uninitialised(engine_, extents, result_type());
    const runtime::Buffer to = whole_storage(result)->write_whole(device);
    if (!is_real()) {
      plan.run(from, to);
      return result;
    }
    const std::int64_t lines = extents[0] * extents[1];
    const runtime::Buffer halves = device.allocate(lines * line_.bytes());
    if (transform_ == Transform::from_real) {
      plan.run(from, halves);
      convert_spectra(device, halves, to, lines);
    } else {
      convert_spectra(device, from, halves, lines);
      plan.run(halves, to);
    }
    return result;
  }

  void convert_spectra(runtime::Device& device, const runtime::Buffer& from, const runtime::Buffer& to,
                       std::int64_t lines) const {
    const std::int64_t group = group_size(device, device.tuning()[tunables::map_group]);
    const std::int64_t batch = group == 1 ? 64 : 4;
    const AlgebraKernel kernel(device, "fourier/real_spectrum", line_.dtype, group,
                               {{"IS_INVERSE", line_.is_inverse ? 1 : 0}, {"BATCH", batch}});
    const std::int64_t items = (line_.length / 2 + 1) * divide_up(lines, batch);
    kernel.launch(divide_up(items, group), {from, to, Uint(lines), Uint(line_.length)},
                  8 * multiply_add_cost(line_.dtype) * static_cast<double>(items * batch),
                  2 * lines * line_.bytes());
  }

  std::shared_ptr<Engine> engine_;
  Transform transform_;
  std::int64_t length_;
  FftShape line_;
};

}  // namespace

Array transform_lines(std::string_view function, Transform transform, const Array& x, std::size_t axis,
                      std::int64_t length) {
  const LineTransform work(transform, x, length);
  const std::shared_ptr<Engine>& engine = engine_of(x);
  Shape shape = x.shape();
  shape[axis] = work.result_length();
  check_shape(function, shape);
  if (x.size() > 0 && work.padded_length() > std::int64_t{1} << 30)
    refuse("{}: a line of {} items passes the limit of 2**30, with what it is padded by", function, length);
  return inferred(engine, shape, work.result_type(), [&] {
    const std::int64_t outer = count_items({shape.begin(), shape.begin() + static_cast<int>(axis)});
    const std::int64_t extent = x.shape()[axis];
    const std::int64_t inner = x.size() / outer / extent;
    const std::int64_t lines = work.lines_at_once(function);
    const Array given = reshape(x, {outer, extent, inner});
    const auto transform_box = [&](Box box, runtime::Device& device) {
      box.extents[1] = extent;
      return work.of_box(part_of(given, box), device);
    };
    const Shape steps{std::max<std::int64_t>(lines / inner, 1), shape[axis], std::min(lines, inner)};
    return reshape(map_boxes(engine, {outer, shape[axis], inner}, work.result_type(), steps, transform_box),
                   shape);
  });
}

}  // namespace tilecl::detail

#include <algorithm>
#include <tilecl/opencl.hpp>

#include "host/context/opening.hpp"
#include "host/core/shape.hpp"
#include "host/driver/map_pass.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/execute.hpp"
#include "runtime/device/process.hpp"

namespace tilecl {
namespace detail {
namespace {

std::shared_ptr<Storage> storage_in(const std::shared_ptr<Engine>& engine, cl_mem memory, DType dtype,
                                    std::int64_t size, runtime::ForeignUse use) {
  const runtime::Buffer buffer =
      foreign_buffer(*engine->devices().front(), memory, size * size_of(dtype), use);
  return std::make_shared<Storage>(engine, dtype, size, buffer, use);
}

}  // namespace
}  // namespace detail

Context adopt(cl_command_queue queue, const ContextOptions& options) {
  if (queue == nullptr) detail::refuse("adopt: the queue is null");
  if (!options.device.empty() || options.cluster)
    detail::refuse("adopt: the queue decides the device; leave out the options `device` and `cluster`");
  return detail::Handles::context(detail::open_engine(options, queue));
}

Array borrow(const Context& context, cl_mem buffer, DType dtype, const Shape& shape) {
  using namespace detail;
  const std::shared_ptr<Engine>& engine = engine_of(context);
  check_shape("borrow", shape);
  engine->precision().required(dtype, "borrow");
  if (count_items(shape) == 0) return uninitialised(engine, shape, dtype);
  return engine->locked([&] {
    return make_array(engine, stored(shape, storage_in(engine, buffer, dtype, count_items(shape),
                                                       runtime::ForeignUse::read)));
  });
}

void copy_to(const Array& x, cl_mem buffer) {
  using namespace detail;
  if (x.size() == 0) return;
  const std::shared_ptr<Engine>& engine = engine_of(x);
  engine->locked([&] {
    const auto target = storage_in(engine, buffer, x.dtype(), x.size(), runtime::ForeignUse::write);
    Expression items = expression_of(x);
    const auto is_target = [&](const Input& input) {
      return input.storage && input.storage->chunks().may_overlap(target->chunks());
    };
    if (std::ranges::any_of(items.inputs, is_target) || turns_large_input(*engine, items))
      items = computed(engine, items);
    map_into(*engine, items, target, dense_layout(x.shape()));
    engine->devices().front()->flush();
  });
}

}  // namespace tilecl

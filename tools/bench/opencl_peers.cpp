#include <clblast.h>

#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/algorithm/detail/radix_sort.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/transform_reduce.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/functional/math.hpp>
#include <boost/compute/image/image2d.hpp>
#include <boost/compute/lambda.hpp>
#include <boost/compute/system.hpp>

#include "peers.hpp"

namespace bench {
namespace {

namespace compute = boost::compute;

constexpr const char* small_sum_source = R"(
kernel void small_sum(global const float* x, uint count, global float* out) {
  local float sums[256];
  const uint self = get_local_id(0);
  float sum = 0;
  for (uint at = self; at < count; at += get_local_size(0)) sum += x[at];
  sums[self] = sum;
  for (uint reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (self < reach) sums[self] += sums[self + reach];
  }
  if (self == 0) *out = sums[0];
})";

/// A task's data on the device.
struct Setup {
  Setup(const Task& task, const compute::device& device)
      : context(device),
        queue(context, device),
        x(task.x->begin(), task.x->end(), queue),
        y(context),
        out(task.work == Work::copy || task.work == Work::upload || task.work == Work::steps ||
                    task.work == Work::image_steps || task.work == Work::scan || task.work == Work::select
                ? x.size()
                : 1,
            context) {
    if (task.y != nullptr) y.assign(task.y->begin(), task.y->end(), queue);
  }

  Floats stored() {
    Floats items(out.size());
    queue.enqueue_read_buffer(out.get_buffer(), 0, items.size() * sizeof(float), items.data());
    return items;
  }

  compute::context context;
  compute::command_queue queue;
  compute::vector<float> x;
  compute::vector<float> y;
  compute::vector<float> out;
  Floats result{0};
};

Runner runner(const char* name, const std::shared_ptr<Setup>& setup, void (*run)(Setup&)) {
  return {name, [=] { run(*setup); }, [=] { return setup->result; }};
}

/// The least that OpenCL can do: one launch with its arguments already set, and a read into pinned memory.
Runner bare_sum(const std::shared_ptr<Setup>& setup, bool read_blocks) {
  compute::kernel kernel = compute::kernel::create_with_source(small_sum_source, "small_sum", setup->context);
  kernel.set_args(setup->x.get_buffer(), static_cast<cl_uint>(setup->x.size()), setup->out.get_buffer());
  const compute::buffer pinned(setup->context, sizeof(float), CL_MEM_ALLOC_HOST_PTR);
  auto* host = static_cast<float*>(
      setup->queue.enqueue_map_buffer(pinned, CL_MAP_READ | CL_MAP_WRITE, 0, sizeof(float)));
  const std::size_t group = (setup->queue.get_device().type() & compute::device::cpu) != 0 ? 1 : 256;
  return {read_blocks ? "bare OpenCL, blocking read" : "bare OpenCL, read and finish",
          [=, keep = pinned] {
            clEnqueueNDRangeKernel(setup->queue, kernel, 1, nullptr, &group, &group, 0, nullptr, nullptr);
            clEnqueueReadBuffer(setup->queue, setup->out.get_buffer().get(), read_blocks ? CL_TRUE : CL_FALSE,
                                0, sizeof(float), host, 0, nullptr, nullptr);
            if (!read_blocks) clFinish(setup->queue);
          },
          [=] { return Floats{*host}; }};
}

Runner pinned_upload(const std::shared_ptr<Setup>& setup, const Task& task) {
  const std::size_t piece = task.x->size() * sizeof(float);
  const compute::buffer pinned(setup->context, piece, CL_MEM_ALLOC_HOST_PTR);
  auto* host = static_cast<float*>(setup->queue.enqueue_map_buffer(pinned, CL_MAP_WRITE, 0, piece));
  std::ranges::copy(*task.x, host);
  return {"OpenCL's pinned upload",
          [=, keep = pinned, bytes = task.bytes] {
            for (std::uint64_t done = 0; done < bytes; done += piece) {
              setup->queue.enqueue_write_buffer_async(setup->out.get_buffer(), 0,
                                                      std::min(piece, bytes - done), host);
            }
            setup->queue.finish();
          },
          [=] { return setup->stored(); }};
}

/// The loop that one writes by hand: only the two buffers are set again.
Runner bare_steps(const std::shared_ptr<Setup>& setup, int steps) {
  compute::kernel kernel = compute::kernel::create_with_source(step_source, "advance", setup->context);
  const std::size_t count = setup->x.size();
  kernel.set_arg(2, static_cast<cl_int>(count));
  const compute::buffer spare(setup->context, count * sizeof(float));
  return {"bare OpenCL",
          [=] {
            constexpr std::size_t group = 256;
            std::array<cl_mem, 2> buffers{setup->out.get_buffer().get(), spare.get()};
            clEnqueueCopyBuffer(setup->queue, setup->x.get_buffer().get(), buffers.at(steps % 2), 0, 0,
                                count * sizeof(float), 0, nullptr, nullptr);
            for (int left = steps; left > 0; --left) {
              clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffers.at(left % 2));
              clSetKernelArg(kernel, 1, sizeof(cl_mem), &buffers.at(1 - left % 2));
              clEnqueueNDRangeKernel(setup->queue, kernel, 1, nullptr, &count, &group, 0, nullptr, nullptr);
            }
            setup->queue.finish();
          },
          [=] { return setup->stored(); }};
}

/// Its data is in an image from the start, and stays in one.
Runner bare_image_steps(const std::shared_ptr<Setup>& setup, int steps) {
  const auto kernel = compute::kernel::create_with_source(image_step_source, "advance", setup->context);
  const auto side = static_cast<std::size_t>(std::sqrt(setup->x.size()));
  const auto image = [&] {
    return compute::image2d(setup->context, side, side, compute::image_format(CL_R, CL_FLOAT));
  };
  std::array images{image(), image(), image()};
  const std::array<std::size_t, 3> origin{};
  const std::array<std::size_t, 3> size{side, side, 1};
  setup->queue.enqueue_copy_buffer_to_image(setup->x.get_buffer(), images[2], 0, origin.data(), size.data());
  return {"bare OpenCL",
          [=] {
            constexpr std::array<std::size_t, 2> group{16, 16};
            for (int left = steps; left > 0; --left) {
              clSetKernelArg(kernel, 0, sizeof(cl_mem), &images.at(left == steps ? 2 : left % 2).get());
              clSetKernelArg(kernel, 1, sizeof(cl_mem), &images.at(1 - left % 2).get());
              clEnqueueNDRangeKernel(setup->queue, kernel, 2, nullptr, size.data(), group.data(), 0, nullptr,
                                     nullptr);
            }
            setup->queue.finish();
          },
          [=] {
            compute::buffer out = setup->out.get_buffer();
            setup->queue.enqueue_copy_image_to_buffer(images[0], out, origin.data(), size.data(), 0);
            return setup->stored();
          }};
}

Runner word_scan(const std::shared_ptr<Setup>& setup, const Words& items) {
  const auto in = std::make_shared<compute::vector<cl_uint>>(items.begin(), items.end(), setup->queue);
  const auto out = std::make_shared<compute::vector<cl_uint>>(items.size(), setup->context);
  return {"Boost.Compute",
          [=] {
            compute::inclusive_scan(in->begin(), in->end(), out->begin(), setup->queue);
            setup->queue.finish();
          },
          [=] {
            Words sums(out->size());
            compute::copy(out->begin(), out->end(), sums.begin(), setup->queue);
            return Floats(sums.begin(), sums.end());
          }};
}

Runner scan(const std::shared_ptr<Setup>& on) {
  return {"Boost.Compute",
          [=] {
            compute::inclusive_scan(on->x.begin(), on->x.end(), on->out.begin(), on->queue);
            on->queue.finish();
          },
          [=] { return on->stored(); }};
}

Runner select(const std::shared_ptr<Setup>& on) {
  const auto kept = std::make_shared<std::size_t>();
  return {"Boost.Compute",
          [=] {
            *kept = compute::copy_if(on->x.begin(), on->x.end(), on->out.begin(), compute::lambda::_1 < 0.5F,
                                     on->queue) -
                    on->out.begin();
            on->queue.finish();
          },
          [=] {
            Floats items = on->stored();
            items.resize(*kept);
            return items;
          }};
}

/// It sorts in place, so each run first copies the keys, which takes about 1% of its time.
template <class T>
Runner sort(const compute::device& device, const std::vector<T>& keys, bool has_values) {
  const compute::context context(device);
  const auto queue = std::make_shared<compute::command_queue>(context, device);
  const auto given = std::make_shared<compute::vector<T>>(keys.begin(), keys.end(), *queue);
  const auto sorted = std::make_shared<compute::vector<T>>(keys.size(), context);
  const auto values = std::make_shared<compute::vector<T>>(has_values ? keys.size() : 1, context);
  return {"Boost.Compute",
          [=] {
            compute::copy(given->begin(), given->end(), sorted->begin(), *queue);
            has_values
                ? compute::detail::radix_sort_by_key(sorted->begin(), sorted->end(), values->begin(), *queue)
                : compute::detail::radix_sort(sorted->begin(), sorted->end(), *queue);
            queue->finish();
          },
          [=] {
            std::vector<T> items(sorted->size());
            compute::copy(sorted->begin(), sorted->end(), items.begin(), *queue);
            return low_bits(items);
          }};
}

/// Its radix sort is what it runs on a GPU.
Runners sorts(const compute::device& device, const Task& task) {
  if ((device.type() & compute::device::gpu) == 0) return {};
  if (const auto* words = std::get_if<const Words*>(&task.keys))
    return {sort(device, **words, task.work == Work::sort_pairs)};
  return {sort(device, *std::get<const std::vector<std::int64_t>*>(task.keys), false)};
}

void copy(Setup& on) {
  on.queue.enqueue_copy_buffer(on.x.get_buffer(), on.out.get_buffer(), 0, 0, on.x.size() * sizeof(float));
  on.queue.finish();
}

void sum(Setup& on) { compute::reduce(on.x.begin(), on.x.end(), on.result.data(), on.queue); }

void max(Setup& on) {
  compute::reduce(on.x.begin(), on.x.end(), on.result.data(), compute::max<float>(), on.queue);
}

void hypot_sum(Setup& on) {
  const auto length = compute::make_function_from_source<float(float, float)>(
      "length_of", "float length_of(float x, float y) { return sqrt(x * x + y * y); }");
  compute::transform_reduce(on.x.begin(), on.x.end(), on.y.begin(), on.out.begin(), length,
                            compute::plus<float>(), on.queue);
  on.result = on.stored();
}

void dot(Setup& on) {
  clblast::Dot<float>(on.x.size(), on.out.get_buffer().get(), 0, on.x.get_buffer().get(), 0, 1,
                      on.y.get_buffer().get(), 0, 1, &on.queue.get());
  on.result = on.stored();
}

}  // namespace

Runners opencl_peers(const Task& task, const std::string& device) {
  const std::vector<compute::device> devices = compute::system::devices();
  const auto found = std::ranges::find(devices, device, &compute::device::name);
  if (found == devices.end()) return {};
  const auto setup = [&] { return std::make_shared<Setup>(task, *found); };
  switch (task.work) {
    case Work::copy: {
      const auto data = setup();
      return {{"clEnqueueCopyBuffer", [=] { copy(*data); }, [=] { return data->stored(); }}};
    }
    case Work::sum:
      return {runner("Boost.Compute", setup(), sum)};
    case Work::max:
      return {runner("Boost.Compute", setup(), max)};
    case Work::hypot_sum:
      return {runner("Boost.Compute", setup(), hypot_sum)};
    case Work::dot:
      return {runner("CLBlast", setup(), dot)};
    case Work::upload:
      return {pinned_upload(setup(), task)};
    case Work::steps:
      return {bare_steps(setup(), task.steps)};
    case Work::image_steps:
      return {bare_image_steps(setup(), task.steps)};
    case Work::scan:
      return {scan(setup())};
    case Work::word_scan:
      return {word_scan(setup(), *task.words)};
    case Work::select:
      return {select(setup())};
    case Work::sort:
    case Work::sort_pairs:
      return sorts(*found, task);
    case Work::small_sum:
      return {bare_sum(setup(), true), bare_sum(setup(), false)};
    default:
      return {};
  }
}

}  // namespace bench

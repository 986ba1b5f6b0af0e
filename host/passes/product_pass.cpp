#include "host/passes/product_pass.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "host/core/shape.hpp"
#include "host/driver/scheduler.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/views.hpp"
#include "host/storage/storage.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

/// The blocks of one operand that a device holds.
class HeldBlocks {
 public:
  explicit HeldBlocks(const Array& operand) : operand_(operand), is_view_(is_matrix_view(operand)) {}

  const Binding& get(const Box& box, runtime::Device& device) {
    Binding& block = blocks_[box.first];
    if (block.buffer) return block;
    const Array part = part_of(operand_, box);
    return block = is_view_ ? fetch_view(part, device)
                            : Binding{whole_storage(part)->read_whole(device), dense_layout(box.extents)};
  }

  template <class Predicate>
  void keep_if(Predicate is_wanted) {
    std::erase_if(blocks_, [&](const auto& entry) { return !is_wanted(entry.first); });
  }

 private:
  const Array& operand_;
  bool is_view_;
  std::map<Shape, Binding> blocks_;
};

class ProductPass {
 public:
  ProductPass(const Array& left, const Array& right, const Multiply& multiply)
      : engine_(engine_of(left)),
        left_(left),
        right_(right),
        multiply_(multiply),
        whole_{left.shape()[0], left.shape()[1], right.shape()[2], left.shape()[2]},
        block_(product_block(whole_, engine_->plan().chunk_items(left.dtype()))) {
    if (block_ == whole_) return;
    // What would be computed for each of several patches is computed once.
    if (!is_matrix_view(left_) && whole_.columns > block_.columns) left_.eval();
    if (!is_matrix_view(right_) && whole_.rows > block_.rows) right_.eval();
    // Computing a block takes most of the memory.
    if (!is_matrix_view(left_) || !is_matrix_view(right_))
      block_ = product_block(whole_, engine_->plan().chunk_items(left.dtype()) / 4);
  }

  Array run() {
    return from_boxes(engine_, result_of(whole_), left_.dtype(), [this](const PutBox& put) {
      with_communicator(*engine_, [&](const Communicator& communicator) { produce(communicator, put); });
    });
  }

 private:
  struct Sum {
    Array items;
    runtime::Buffer lease;
  };

  struct Worker {
    std::size_t device;
    HeldBlocks left;
    HeldBlocks right;
    std::deque<ProductSize> patches{};
    std::deque<ProductSize> steps{};
    std::map<Shape, Sum> sums{};
    std::int64_t dealt = 0;  ///< Patches.
  };

  ProductSize size_at(const ProductSize& start) const {
    return {std::min(block_.count, whole_.count - start.count),
            std::min(block_.rows, whole_.rows - start.rows),
            std::min(block_.columns, whole_.columns - start.columns),
            std::min(block_.depth, whole_.depth - start.depth)};
  }

  static Shape left_of(const ProductSize& all) { return {all.count, all.rows, all.depth}; }
  static Shape right_of(const ProductSize& all) { return {all.count, all.depth, all.columns}; }
  static Shape result_of(const ProductSize& all) { return {all.count, all.rows, all.columns}; }

  std::vector<Worker> dealt_patches(Scheduler& scheduler) const {
    std::vector<Worker> workers;
    for (std::size_t device = 0; device < engine_->devices().size(); ++device)
      workers.push_back({device, HeldBlocks(left_), HeldBlocks(right_)});
    for (ProductSize at{0}; at.count < whole_.count; at.count += block_.count) {
      for (at.rows = 0; at.rows < whole_.rows; at.rows += patch_side * block_.rows) {
        for (at.columns = 0; at.columns < whole_.columns; at.columns += patch_side * block_.columns) {
          const Owner owner = scheduler.next_owner();
          if (!scheduler.is_own(owner)) continue;
          workers[owner.device].patches.push_back(at);
          ++workers[owner.device].dealt;
        }
      }
    }
    return workers;
  }

  /// The device that is furthest behind takes the next step, so that all stay busy.
  void produce(const Communicator& communicator, const PutBox& put) {
    Scheduler scheduler(*engine_, communicator, {});
    std::vector<Worker> workers = dealt_patches(scheduler);
    std::int64_t steps = 0;
    for (const Worker& worker : workers) {
      for (const ProductSize& patch : worker.patches) steps += std::ssize(patch_steps(whole_, block_, patch));
    }
    scheduler.expect(steps);
    for (std::int64_t step = 0; step < steps; ++step) {
      Worker& next =
          *std::ranges::max_element(workers, {}, [&](const Worker& worker) { return share_left(worker); });
      scheduler.add({.owner = {communicator.rank(), next.device}, .work = [&] { take_step(next, put); }});
    }
  }

  double share_left(const Worker& worker) const {
    const auto steps = static_cast<double>(patch_side * patch_side * divide_up(whole_.depth, block_.depth));
    return (std::ssize(worker.patches) + std::ssize(worker.steps) / steps) /
           std::max<std::int64_t>(worker.dealt, 1);
  }

  void refill(Worker& worker) const {
    if (!worker.steps.empty() || worker.patches.empty()) return;
    std::ranges::copy(patch_steps(whole_, block_, worker.patches.front()), std::back_inserter(worker.steps));
    worker.patches.pop_front();
  }

  BlockProduct fetch(Worker& worker, const ProductSize& start) const {
    runtime::Device& device = *engine_->devices()[worker.device];
    const ProductSize size = size_at(start);
    return {size,
            worker.left.get({left_of(start), left_of(size)}, device),
            worker.right.get({right_of(start), right_of(size)}, device),
            {},
            start.depth > 0,
            start.rows == start.columns && size.rows == size.columns};
  }

  void take_step(Worker& worker, const PutBox& put) {
    runtime::Device& device = *engine_->devices()[worker.device];
    refill(worker);
    const ProductSize start = worker.steps.front();
    worker.steps.pop_front();

    BlockProduct product = fetch(worker, start);
    const Box box{result_of(start), result_of(product.size)};
    if (!product.adds) {
      const Array items = uninitialised(engine_, box.extents, left_.dtype());
      worker.sums.emplace(box.first, Sum{items, whole_storage(items)->write_whole(device)});
    }
    product.result = {worker.sums.at(box.first).lease, dense_layout(box.extents)};
    multiply_(device, product);

    // The next blocks arrive during this product. Its own are still leased, or the upload would get their
    // buffers and wait for it.
    refill(worker);
    if (!worker.steps.empty()) {
      device.flush();
      fetch(worker, worker.steps.front());
    }
    drop_unwanted(worker);
    if (start.depth + product.size.depth == whole_.depth)
      put(box, worker.sums.extract(box.first).mapped().items);
  }

  static void drop_unwanted(Worker& worker) {
    const auto wanted_by = [&](Shape (*place)(const ProductSize&)) {
      const auto end = worker.steps.begin() + std::min(std::ssize(worker.steps), patch_side * patch_side - 1);
      return [&, place, end](const Shape& first) {
        return std::ranges::count(worker.steps.begin(), end, first, place) > 0;
      };
    };
    worker.left.keep_if(wanted_by(left_of));
    worker.right.keep_if(wanted_by(right_of));
  }

  std::shared_ptr<Engine> engine_;
  const Array& left_;
  const Array& right_;
  const Multiply& multiply_;
  ProductSize whole_;
  ProductSize block_;
};

}  // namespace

bool is_matrix_layout(const Layout& layout, const Shape& shape) {
  const auto runs_along = [&](std::size_t inner, std::size_t outer) {
    return (layout.strides[inner] == 1 || shape[inner] == 1) &&
           (layout.strides[outer] >= shape[inner] || shape[outer] == 1);
  };
  return layout.strides[0] >= 0 && (runs_along(2, 1) || runs_along(1, 2));
}

bool is_matrix_view(const Array& x) {
  const Expression expression = expression_of(x);
  return expression.as_view() != nullptr && is_matrix_layout(expression.as_view()->layout, x.shape());
}

Array multiply_blocks(const Array& left, const Array& right, const Multiply& multiply) {
  return ProductPass(left, right, multiply).run();
}

}  // namespace tilecl::detail

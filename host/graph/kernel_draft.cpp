#include "host/graph/kernel_draft.hpp"

#include <algorithm>

#include "host/core/shape.hpp"
#include "host/driver/map_kernel.hpp"
#include "host/driver/map_pass.hpp"
#include "host/graph/serial.hpp"
#include "host/storage/storage.hpp"

namespace tilecl::detail {
namespace {

using KernelKind = PlannedKernel::Kind;

const Expression& code_of(const PlannedKernel& kernel) {
  return kernel.fold ? kernel.fold->expression : kernel.expression;
}

/// One kernel for tasks of the same shape, in which a task may read the reductions before it row by row.
PlannedKernel assembled(std::span<const Task* const> tasks) {
  PlannedKernel kernel{.kind = KernelKind::map, .taken_in = tasks[0]->taken_in};
  Expression expression =
      tasks.size() == 1 ? tasks[0]->flat.expression : Expression{tasks[0]->flat.expression.shape};
  std::vector<StagedReducer> reducers;
  std::vector<const Storage*> placeholders;
  for (const Task* task : tasks) {
    int stage = 0;
    for (const Node* read : task->flat.reductions) {
      stage = std::max(stage,
                       reducers[std::ranges::find(kernel.reduced, read) - kernel.reduced.begin()].stage + 1);
      kernel.kind = KernelKind::rows;
    }
    const Reduction* reduction = task->reduction();
    if (tasks.size() > 1) {
      const int output = expression.include(task->flat.expression, {}, placeholders);
      expression.outputs.insert(reduction != nullptr ? expression.outputs.end()
                                                     : expression.outputs.begin() + std::ssize(kernel.stored),
                                output);
      if (reduction != nullptr) placeholders.push_back(reduction->placeholder.get());
    }
    (reduction != nullptr ? kernel.reduced : kernel.stored).push_back(task->node);
    if (reduction != nullptr) reducers.push_back({&reduction->reducer, stage});
    kernel.has_welcome = kernel.has_welcome || task->is_welcome;
  }
  if (const Reduction* first = tasks[0]->reduction()) {
    if (kernel.kind != KernelKind::rows) kernel.kind = KernelKind::fold_on_devices;
    kernel.fold.emplace(std::move(expression), first->reduced, first->order, std::move(reducers),
                        kernel.stored.size());
  } else {
    kernel.expression = std::move(expression);
  }
  return kernel;
}

/// The kernel that transposes stores one output.
bool transposes(const Expression& expression) {
  return transposed_axis(expression, map_domain(expression, dense_layout(expression.shape)), 0).has_value();
}

std::int64_t calls_in(const Expression& expression) {
  return std::ranges::count(expression.code, Instruction::Op::call, &Instruction::op);
}

/// Whether enough of a task's work is done anyway. Storing an array that nobody may read costs a write, so it
/// has to share more than its inputs.
bool shares_work(const Task& task, const Expression& before, const Expression& after) {
  const Expression& own = task.flat.expression;
  if (!task.flat.reductions.empty() || calls_in(after) < calls_in(before) + calls_in(own)) return true;
  return task.reduction() != nullptr && std::ranges::any_of(own.inputs, [&](const Input& input) {
           return input.storage && input.storage->size() > 1 && std::ranges::count(before.inputs, input) > 0;
         });
}

/// Whether every load of the reduction's result is that of the item's own row.
bool reads_own_row(const Expression& expression, const Reduction& reduction) {
  const Layout numbers = counting(expression.shape, reduction.order, reduction.reduced, false);
  return std::ranges::all_of(expression.inputs, [&](const Input& input) {
    if (input.storage != reduction.placeholder) return true;
    for (std::size_t axis = 0; axis < expression.shape.size(); ++axis) {
      if (expression.shape[axis] > 1 && input.layout.strides[axis] != numbers.strides[axis]) return false;
    }
    return input.layout.offset == 0 && input.layout.taps.empty();
  });
}

std::int64_t bytes_in_a_row(const Fold& fold) {
  Box row{Shape(fold.domain.extents.size(), 0), Shape(fold.domain.extents.size(), 1)};
  row.extents.back() = fold.domain.extents.back();
  std::int64_t bytes = 0;
  for (std::size_t operand = 0; operand < fold.expression.inputs.size() + fold.targets.size(); ++operand)
    bytes += footprint(fold.domain.layouts[operand], row) * item_bytes(fold.expression.operand_type(operand));
  return bytes;
}

}  // namespace

Task::Task(Node& of, Goal to)
    : node(&of),
      goal(to),
      flat(of.as<Reduction>() != nullptr ? flatten_as_written(*of.operands[0]) : flatten(of)) {
  if (of.as<Reduction>() == nullptr || reduction() != nullptr || !flat.is_ready()) return;
  std::optional<Expression> items = with_serial(placeholder_of(of), of, flat.expression);
  // An operand that fills a kernel leaves no room for the reduction.
  if (items) {
    flat.expression = std::move(*items);
  } else {
    Node* heaviest = heaviest_operand(*of.operands[0]);
    flat.obstacle = heaviest != nullptr ? heaviest : of.operands[0].get();
  }
}

bool Task::take_in(Node& serial, const MemoryPlan& memory) {
  // A user's function may not end on a result that is not yet there.
  if (flat.expression.serial || flat.expression.calls_user() ||
      (node->as<Reduction>() != nullptr && reduction() == nullptr))
    return false;
  const Flattened terms = flatten_as_written(*serial.operands[0]);
  std::optional<Expression> items =
      terms.is_ready() ? with_serial(flat.expression, serial, terms.expression) : std::nullopt;
  if (!items) return false;
  if (const Reduction* own = reduction()) {
    const auto fold_of = [&](const Expression& expression) {
      return Fold(expression, own->reduced, own->order, {{&own->reducer}});
    };
    // Only a map shares a window's loads. Where tiles end decides the bits of a large fold anyway.
    if (slides(*items) || own->reducer.is_ordered() ||
        (serial.size() <= memory.chunk_items(serial.dtype) &&
         !fold_of(*items).combines_like(fold_of(flat.expression))))
      return false;
  }
  flat.expression = std::move(*items);
  std::erase(flat.reductions, &serial);
  taken_in = &serial;
  return true;
}

KernelDraft::KernelDraft(const Task& seed, const PlanLimits& limits)
    : limits_(limits), tasks_{&seed}, kernel_(assembled(tasks_)) {}

bool KernelDraft::suits(const Task& task) const {
  const Expression& items = task.flat.expression;
  const Reduction* first = tasks_[0]->reduction();
  if (task.flat.obstacle != nullptr || items.shape != code_of(kernel_).shape || count_items(items.shape) == 0)
    return false;
  if (first != nullptr && (first->reducer.is_ordered() || first->reducer.is_exact())) return false;
  if (task.node->as<Reduction>() != nullptr && task.reduction() == nullptr) return false;
  // Work that joined a serial reduction without reading it would only crowd its registers.
  const std::optional<SerialReduction>& serial = code_of(kernel_).serial;
  if (serial.has_value() != items.serial.has_value() ||
      (serial && (serial->result != items.serial->result || !task.flat.is_ready())))
    return false;
  if (!task.flat.reductions.empty() && !can_follow_rows(task)) return false;
  if (const Reduction* own = task.reduction())
    return first != nullptr && !own->reducer.is_exact() && own->reduced == first->reduced &&
           own->order == first->order;
  if (task.is_welcome && task.node->size() > limits_.memory.chunk_items(task.node->dtype)) return false;
  const bool stores_in_order =
      first != nullptr ? is_c_order(first->order, items.shape) : !transposes(tasks_[0]->flat.expression);
  return stores_in_order && !transposes(items);
}

void KernelDraft::try_to_add(const Task& task) {
  if (!suits(task)) return;
  std::vector<const Task*> tasks = tasks_;
  tasks.push_back(&task);
  PlannedKernel kernel = assembled(tasks);
  if (!fits(kernel) || (task.is_welcome && !shares_work(task, code_of(kernel_), code_of(kernel)))) return;
  if (kernel.fold && !kernel.fold->combines_like(*kernel_.fold)) return;
  if (const Reduction* own = task.reduction();
      own != nullptr &&
      !kernel.fold->combines_like(Fold(task.flat.expression, own->reduced, own->order, {{&own->reducer}})))
    return;
  tasks_ = std::move(tasks);
  kernel_ = std::move(kernel);
}

bool KernelDraft::can_follow_rows(const Task& task) const {
  // Every stage asks for the whole expression, and a user's function may not end on a result that is still 0.
  // With several devices, the rows' results would travel between them for every tile.
  if (!kernel_.fold || task.flat.expression.calls_user() || !limits_.has_one_device) return false;
  return std::ranges::all_of(task.flat.reductions, [&](const Node* read) {
    return std::ranges::count(kernel_.reduced, read) > 0 &&
           reads_own_row(task.flat.expression, *read->as<Reduction>());
  });
}

bool KernelDraft::fits(const PlannedKernel& kernel) const {
  constexpr std::size_t most_outputs = 8;
  constexpr std::int64_t most_state_bytes = 128;
  // A tile's inputs may take three quarters of the memory, and a chunk takes up to a sixteenth.
  constexpr std::int64_t most_written_chunks = 3;
  const std::int64_t chunk_bytes = limits_.memory.chunk_bytes();
  std::int64_t written = 0;
  for (const auto* nodes : {&kernel.stored, &kernel.reduced}) {
    for (const Node* node : *nodes)
      written += std::min(node->size(), limits_.memory.chunk_items(node->dtype)) * item_bytes(node->dtype);
  }
  if (code_of(kernel).outputs.size() > most_outputs || !code_of(kernel).is_bounded() ||
      written > most_written_chunks * chunk_bytes)
    return false;
  if (!kernel.fold) return true;

  const Fold& fold = *kernel.fold;
  std::int64_t state_bytes = 0;
  for (const StagedReducer& staged : fold.reducers) {
    if (staged.stage >= most_stages) return false;
    state_bytes += staged.reducer->state_bytes;
  }
  // The states of all the reducers share the room of one chunk.
  if (state_bytes > most_state_bytes) return false;
  if (kernel.kind == KernelKind::rows) return fold.has_short_rows() && bytes_in_a_row(fold) <= chunk_bytes;
  return fold.has_short_rows() || kernel.reduced[0]->size() <= chunk_bytes / state_bytes / 2;
}

PlannedKernel KernelDraft::finish(bool stays_on_device) && {
  for (const Task* task : tasks_) {
    if (task->reduction() == nullptr) kernel_.imprints.push_back(task->flat.expression.imprints_of_copy());
  }
  if (kernel_.kind != KernelKind::fold_on_devices) return std::move(kernel_);
  const bool is_one_tile = std::ranges::none_of(code_of(kernel_).inputs,
                                                [](const Input& input) {
                                                  return input.storage && input.storage->chunk_count() > 1;
                                                }) &&
                           count_items(code_of(kernel_).shape) <= limits_.memory.tile_budget.items;
  if (kernel_.reduced[0]->size() <= most_host_outputs && !kernel_.fold->reducer(0).is_ordered() &&
      !(stays_on_device && is_one_tile))
    kernel_.kind = KernelKind::fold_on_host;
  return std::move(kernel_);
}

}  // namespace tilecl::detail

#include "host/codegen/cost.hpp"

#include "host/core/function.hpp"
#include "host/core/shape.hpp"

namespace tilecl::detail {
namespace {

constexpr double memory_cost = 8;
constexpr double library_cost = 64;

double cost_of(const Instruction& step) {
  if (step.op == Instruction::Op::load) return memory_cost;
  const bool is_long = step.op == Instruction::Op::call && (step.function->computes != Computes::promoted ||
                                                            kind_of(step.dtype) == Kind::complex);
  // Most graphics cards are many times slower in double precision.
  return (is_long && step.function->computes != Computes::choice ? library_cost : 1) *
         (needs_fp64(step.dtype) ? 4 : 1);
}

}  // namespace

bool is_costly(const Expression& expression) {
  double cost = 0;
  for (const Instruction& step : expression.code) cost += cost_of(step);
  return cost >= library_cost / 2 || expression.serial;
}

runtime::Grid costed(runtime::Grid grid, const Expression& expression, const Shape& extents,
                     std::span<const Binding> bindings) {
  grid.cost = memory_cost;
  for (const Instruction& step : expression.code) grid.cost += cost_of(step);
  grid.cost *= static_cast<double>(count_items(extents) * expression.passes);
  // The steps of a serial reduction share their loads, and wait for no memory.
  if (expression.serial) grid.cost *= static_cast<double>(expression.serial->length()) / 16;
  const Box box{Shape(extents.size()), extents};
  for (std::size_t operand = 0; operand < bindings.size(); ++operand) {
    if (!bindings[operand].buffer) continue;
    grid.bytes += footprint(bindings[operand].layout, box) * size_of(expression.operand_type(operand));
  }
  return grid;
}

}  // namespace tilecl::detail

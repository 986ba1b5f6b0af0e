#include "host/ops/user/kernel_parts.hpp"

#include <algorithm>
#include <tilecl/create.hpp>
#include <tilecl/reduce.hpp>

namespace tilecl::detail {
namespace {

const Part* part_in(const Argument& argument) { return std::get_if<Part>(&Handles::held(argument)); }

bool overlaps(const Part& part, const Argument& other) {
  const Array& x = part.array;
  if (const auto* place = std::get_if<Array*>(&Handles::held(other))) return *place == &x;
  const Part* second = part_in(other);
  if (second == nullptr || &second->array.get() != &x) return false;
  Array is_taken = zeros(x.context(), x.shape(), DType::boolean);
  is_taken.assign(part.index, true);
  return any(is_taken[second->index]).item<bool>();
}

}  // namespace

bool KernelParts::are_among(const std::vector<Argument>& arguments) {
  return std::ranges::any_of(arguments, part_in);
}

KernelParts::KernelParts(const std::vector<TypedParameter>& parameters, const std::vector<Argument>& given)
    : arguments_(given) {
  const auto is_written = [&](std::size_t at) {
    return at < parameters.size() && parameters[at].is_written();
  };
  for (std::size_t at = 0; at < given.size(); ++at) {
    const Part* part = part_in(given[at]);
    if (part == nullptr) continue;
    const Array items = part->array.get()[part->index];
    arguments_[at] = is_written(at) ? Argument(written_.emplace_back(part, items).second) : Argument(items);
    if (const std::optional<bool> normalized = ImageOption::normalized(given[at]))
      arguments_[at] = Argument::image(arguments_[at], *normalized);
    for (std::size_t other = 0; is_written(at) && other < given.size(); ++other) {
      const bool is_new_pair = other < at || part_in(given[other]) == nullptr;
      if (is_new_pair && is_written(other) && overlaps(*part, given[other]))
        refuse(
            "the arguments {} and {} overlap, and the kernel may write both; make one const, or pass the "
            "whole array to both",
            std::min(at, other) + 1, std::max(at, other) + 1);
    }
  }
}

void KernelParts::store() {
  for (const auto& [part, items] : written_) part->array.get().assign(part->index, items);
}

}  // namespace tilecl::detail

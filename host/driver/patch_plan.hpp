#pragma once

#include "host/codegen/parameters.hpp"

// Chooses the patches of one tile, as KernelForm::patch has them. These are pure functions, and give an empty
// patch where none would share loads. `most_items` bounds a patch's packs times their lanes.
namespace tilecl::detail {

/// For a map whose inputs have taps that step as its rows do.
std::vector<std::int64_t> window_patch(const KernelForm& form, const Shape& extents,
                                       std::span<const Binding> inputs, std::int64_t most_items,
                                       std::int64_t longest);

/// For work on all pairs of some lists: every input is still along some axis. `kept` marks the domain's axes
/// that are not reduced.
std::vector<std::int64_t> pairs_patch(const KernelForm& form, const Shape& extents,
                                      std::span<const Binding> inputs, const std::vector<bool>& kept,
                                      std::int64_t most_items);

/// The steps of a serial reduction that are straight-line code, if each is for so many items.
std::int64_t serial_unroll(const Expression& expression, std::int64_t items, const runtime::Tuning& tuning);

}  // namespace tilecl::detail

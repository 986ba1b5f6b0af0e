#pragma once

#include "host/codegen/kernel_form.hpp"
#include "host/codegen/source_text.hpp"

// The code that loads from padded and rolled arrays.
namespace tilecl::detail {

/// Writes source_N(operands, item, lane) for each extended input N. It gives the address of the stored item
/// that the extended array shows `lane` places after `item` in the same row, or -1 for a constant border.
void write_sources(Text& text, const Expression& expression, const KernelForm& form);

/// A lane's item, given the address of the pack's first one in the extended array and the lane's distance
/// from that, which is empty or starts with a plus.
std::string extended_load(const Expression& expression, const KernelForm& form, std::size_t input,
                          std::string_view pack, std::string_view distance);

}  // namespace tilecl::detail

#pragma once

#include "host/codegen/parameters.hpp"
#include "host/codegen/source_text.hpp"

// Element-wise code within a kernel that loads or computes a stack of matrices in its own way.
namespace tilecl::detail {

/// An expression of three axes, one of whose inputs is the item that the kernel has in hand.
struct FusedCode {
  const Expression* expression = nullptr;  ///< Without one, the item stays as it is.
  std::size_t own_input = 0;
  std::vector<Binding> inputs{};  ///< The own one's is not used.

  FusedCode transposed() const;
  FusedCode rows_from(std::int64_t first) const;
};

/// Whether an expression is plain and short enough to be such code.
bool suits_fused_code(const Expression& expression);

/// Becomes `to name(const Fused* fused, from item, int matrix, int row, int column)`. It casts the item to
/// the type of the code's own input, and the code's result to `to`. Those are also named name_from_t and
/// name_to_t.
struct ItemFunction {
  std::string_view name;
  DType from;
  DType to;
  const FusedCode* code;
};

/// Also writes the struct Fused, and FUSED_PARAMETERS and FUSED_ARGUMENTS, which fill it.
void write_item_functions(Text& text, std::span<const ItemFunction> functions);

/// For FUSED_PARAMETERS.
runtime::Arguments fused_arguments(std::span<const ItemFunction> functions);

}  // namespace tilecl::detail

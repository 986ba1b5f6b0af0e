#pragma once

#include <map>

#include "host/codegen/kernel_form.hpp"
#include "host/codegen/source_text.hpp"

namespace tilecl::detail {

/// Writes the code that finds a kernel's operands: the type Place and its functions, which lib/packs.cl
/// describes, and the texts of loads and stores at a `place` and a `lane`.
class PlaceWriter {
 public:
  PlaceWriter(const Expression& expression, const KernelForm& form)
      : expression_(expression), form_(form), last_axis_(form.outer.size() + form.inner.size() - 1) {}

  void write(Text& text) const;

  /// The lane's item of an input, at one of its taps.
  std::string item(std::size_t input, std::int64_t tap = 0) const;
  /// Where the pack starts in the operand's buffer.
  std::string pack_address(std::size_t operand, std::int64_t tap = 0) const;
  std::string lane_address(std::size_t operand, std::int64_t tap = 0) const;

 private:
  /// From a place's `at` to one of its loads. Each text is a sum that starts with a plus.
  struct Moves {
    std::string items;
    std::map<int, std::string> steps;  ///< Along each direction that ties name.
  };

  const Ties* ties_of(std::size_t operand) const {
    return operand < form_.ties.size() ? &form_.ties[operand] : nullptr;
  }
  Moves moves_of(std::size_t operand, std::int64_t tap) const;
  std::string along(std::size_t operand, std::size_t axis, std::string_view steps) const;
  /// The address under the operand's layout, but for the steps that an extended input takes by index.
  std::string laid_out(std::size_t operand, const Moves& moves) const;
  std::string source(std::size_t input, std::int64_t tap, bool of_lane) const;
  std::string from_memory(std::size_t input, std::int64_t tap) const;

  void write_type(Text& text) const;
  void write_indexes(Text& text, std::string_view rest, std::size_t first, std::size_t end) const;
  void write_locate(Text& text) const;
  void write_members(Text& text) const;
  void write_staging(Text& text) const;

  const Expression& expression_;
  const KernelForm& form_;
  std::size_t last_axis_;
};

}  // namespace tilecl::detail

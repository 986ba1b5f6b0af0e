#pragma once

#include "runtime/launch/launch_plan.hpp"
#include "runtime/launch/range_plan.hpp"

// Tells an enqueue of a split range about the whole. Helper functions cannot see a hidden argument, so the
// numbers travel in the enqueue's three global offsets, as one string of bits.
namespace tilecl::runtime {

inline constexpr int bits_of_offset = 30;

/// A number is its base, which is in the source, plus so many of the bits, from `at` on.
struct SplitField {
  int at = 0;
  int bits = 0;
  std::uint64_t base = 0;
  auto operator<=>(const SplitField&) const = default;
};

/// All that the source of a split build depends on. Only numbers too large for their bits have a base, so
/// ranges of usual sizes share one form.
struct SplitForm {
  using Fields = std::array<SplitField, 3>;

  std::size_t axes = 1;
  bool is_uneven = false;
  Fields first{};  ///< The enqueue's first group.
  Fields groups{};
  Fields offset{};
  Fields lack{};  ///< The work-items by which the last group is smaller.
  auto operator<=>(const SplitForm&) const = default;
};

struct SplitPiece {
  SplitForm form;
  Range range;  ///< Of the enqueue.
};

SplitPiece split_piece(const Range& whole, const GroupBox& box);

}  // namespace tilecl::runtime

#include "runtime/launch/split_piece.hpp"

#include <algorithm>
#include <vector>

namespace tilecl::runtime {

SplitPiece split_piece(const Range& whole, const GroupBox& box) {
  const Triple groups = whole.groups();
  SplitPiece piece{{whole.axes}, {.axes = 3, .local = whole.local}};
  Triple lack{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::uint64_t local = whole.local.at(axis);
    lack.at(axis) = groups.at(axis) * local - whole.global.at(axis);
    piece.range.global.at(axis) =
        std::min(box.count.at(axis) * local, whole.global.at(axis) - box.first.at(axis) * local);
  }
  SplitForm& form = piece.form;
  form.is_uneven = lack != Triple{};

  // The numbers that are all 0 take no bits, unless there are bits to spare.
  std::vector<std::pair<SplitForm::Fields*, Triple>> numbers{{&form.first, box.first},
                                                             {&form.groups, groups}};
  if (whole.offset != Triple{} || (whole.axes == 1 && !form.is_uneven))
    numbers.emplace_back(&form.offset, whole.offset);
  if (form.is_uneven) numbers.emplace_back(&form.lack, lack);

  // Each enqueue has another first group, so that must fit, or one range would take many builds.
  const int count = static_cast<int>(numbers.size());
  const int bits_of_axis = 3 * bits_of_offset / static_cast<int>(whole.axes);
  const int even_share = std::min(bits_of_axis / count, bits_of_offset);
  const int first_bits = std::ranges::max(groups) >> even_share == 0 ? even_share : bits_of_offset;
  const int other_bits = std::min((bits_of_axis - first_bits) / (count - 1), bits_of_offset);

  constexpr std::uint64_t offset_mask = (std::uint64_t{1} << bits_of_offset) - 1;
  int at = 0;
  for (const auto& [fields, values] : numbers) {
    const int bits = fields == &form.first ? first_bits : other_bits;
    for (std::size_t axis = 0; axis < whole.axes; ++axis, at += bits) {
      const std::uint64_t base = values.at(axis) >> bits << bits;
      fields->at(axis) = {at, bits, base};
      std::uint64_t carried = (values.at(axis) - base) << at % bits_of_offset;
      for (int word = at / bits_of_offset; carried != 0; ++word, carried >>= bits_of_offset)
        piece.range.offset.at(word) |= carried & offset_mask;
    }
  }
  for (std::size_t axis = whole.axes; axis < 3; ++axis) form.groups.at(axis).base = 1;
  // kernels/user/whole_range.cl counts on an offset that is never 0.
  ++piece.range.offset[0];
  return piece;
}

}  // namespace tilecl::runtime

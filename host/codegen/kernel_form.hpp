#pragma once

#include <string>
#include <vector>

#include "host/codegen/expression.hpp"
#include "runtime/device/tuning.hpp"

namespace tilecl::detail {

/// How a kernel reaches an operand along the last inner axis.
enum class Access : char {
  scalar,   ///< The one item of its storage, which the host passes as an argument.
  address,  ///< No memory: the item is its address.
  broadcast,
  contiguous,
  strided,
};

/// Where the stored items lie that one pack of an extended input shows.
enum class Locality : char {
  rows,    ///< Anywhere, as the pack may cross rows of the extended array.
  row,     ///< In one row, which has borders or a stride.
  run,     ///< Side by side.
  vector,  ///< Side by side, and aligned.
};

/// What a kernel knows of an input's strides without its arguments. Each entry is one of the three constants
/// or a direction: the place of the kernel's axis that has the same stride or, with `by_index`, an axis of
/// the input's Extension.
struct Ties {
  static constexpr int still = -1;  ///< The stride is 0.
  static constexpr int own = -2;    ///< It is an argument.
  static constexpr int unit = -3;   ///< It is 1.

  std::vector<int> axes{};  ///< For the outer axes and then the inner ones.
  std::vector<int> taps{};
  bool by_index = false;
};

/// All that a generated kernel's source depends on, besides the expression's code. It is chosen from the
/// whole domain, and holds for every tile, whether that is lent or assembled. The last three members are set
/// for one tile.
struct KernelForm {
  /// The domain's axes, in two groups that the kernel counts through separately.
  std::vector<std::size_t> outer{};
  std::vector<std::size_t> inner{};
  std::size_t targets = 0;  ///< The outputs that are stored. Their layouts follow the inputs' in the domain.
  bool follows_imprints = false;  ///< The imprints' layouts follow the targets' in the domain.
  bool has_position = false;      ///< The last input is the items' position.

  std::vector<Access> access{};        ///< For each input, then for each target.
  std::vector<Locality> localities{};  ///< For each input, if any is extended or serial.
  std::int64_t lanes = 1;
  bool aligned = false;      ///< Packs are vector loads.
  bool whole_packs = false;  ///< No row ends in a short pack.

  std::uint32_t aligned_counters =
      0;  ///< A bit for each address that counts up from a multiple of the lanes.

  /// For the outer axes and then the inner ones, the packs that a work-item takes at once. It may be empty.
  std::vector<std::int64_t> patch{};
  std::vector<Ties> ties{};  ///< For each input, or none.
  std::uint32_t staged = 0;  ///< A bit for each input that the kernel stages in local memory.

  /// The domain's axis at a place in the outer axes followed by the inner ones.
  std::size_t domain_axis(std::size_t place) const {
    return place < outer.size() ? outer[place] : inner[place - outer.size()];
  }
  std::int64_t members() const;
  bool stages(std::size_t input) const { return (staged >> input & 1) != 0; }
  /// The packs along one of those places, and the patches.
  std::int64_t length(const Shape& extents, std::size_t place) const;
  std::int64_t steps(const Shape& extents, std::size_t place) const;

  /// Of a box: the steps along the outer axes, and the items and steps along the inner ones.
  std::int64_t rows(const Shape& extents) const;
  std::int64_t row_items(const Shape& extents) const;
  std::int64_t row_packs(const Shape& extents) const;
};

struct LaneRule {
  std::int64_t most = 16;
  bool must_divide = false;  ///< The kernel cannot take short packs.
};

/// Completes a form whose axes and roles are set.
KernelForm with_lanes(KernelForm form, const Expression& expression, const Domain& domain,
                      const runtime::Tuning& tuning, const LaneRule& rule);

/// What a domain offers to the packs of any device. Two that offer the same get the same lanes.
struct PackLimits {
  std::int64_t widest_item = 0;  ///< In bytes, among the operands that differ from lane to lane.
  std::int64_t aligned_lanes = 0;
  bool operator==(const PackLimits&) const = default;
};
PackLimits pack_limits(const Expression& expression, const Domain& domain, const KernelForm& form);

/// Of one item of each staged input.
std::int64_t staged_bytes(const KernelForm& form, const Expression& expression);

/// The most steps that unroll_for() gives with these lanes, whatever the expression.
std::int64_t most_unroll(std::int64_t lanes, std::int64_t wanted, const runtime::Tuning& tuning);
/// The steps that a work-item takes at once to keep `wanted` loads in flight, within what its registers hold.
std::int64_t unroll_for(const KernelForm& form, const Expression& expression, std::int64_t wanted,
                        const runtime::Tuning& tuning);

}  // namespace tilecl::detail

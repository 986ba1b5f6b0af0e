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
enum class Spread : char {
  rows,    ///< Anywhere, as the pack may cross rows of the extended array.
  row,     ///< In one row, which has borders or a stride.
  run,     ///< Side by side.
  vector,  ///< Side by side, and aligned.
};

/// All that a generated kernel's source depends on, besides the expression's code. It is chosen from the
/// whole domain, and holds for every tile, whether that is lent or assembled.
struct KernelForm {
  /// The domain's axes, in two groups that the kernel counts through separately.
  std::vector<std::size_t> outer{};
  std::vector<std::size_t> inner{};
  std::size_t targets = 0;  ///< The outputs that are stored. Their layouts follow the inputs' in the domain.
  bool follows_imprints = false;  ///< The imprints' layouts follow the targets' in the domain.
  bool has_position = false;      ///< The last input is the items' position.

  std::vector<Access> access{};   ///< For each input, then for each target.
  std::vector<Spread> spreads{};  ///< For each input, if any is extended.
  std::int64_t lanes = 1;
  bool aligned = false;      ///< Packs are vector loads.
  bool whole_packs = false;  ///< No row ends in a short pack.

  std::uint32_t aligned_counters =
      0;  ///< A bit for each address that counts up from a multiple of the lanes.
  /// A bit for each input that is the same all along the outer axes, if the kernel loops over those.
  std::uint32_t invariants = 0;

  /// Of a box: the items along the outer axes, and the items and packs along the inner ones.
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

/// The most steps that unroll_for() gives with these lanes, whatever the expression.
std::int64_t most_unroll(std::int64_t lanes, std::int64_t wanted, const runtime::Tuning& tuning);
/// The steps that a work-item takes at once to keep `wanted` loads in flight, within what its registers hold.
std::int64_t unroll_for(const KernelForm& form, const Expression& expression, std::int64_t wanted,
                        const runtime::Tuning& tuning);

}  // namespace tilecl::detail

#include "host/ops/sort/line_selection.hpp"
#include "host/ops/elementwise/bits.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <set>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/reduce.hpp>

#include "host/graph/fuse.hpp"
#include "host/ops/group/bins.hpp"

namespace tilecl::detail {
namespace {

constexpr int digit_bits = 11;

/// Unsigned keys that rise as the items do. Those of NaNs lie beyond the infinities', at either end.
class SelectionKeys {
 public:
  explicit SelectionKeys(DType dtype)
      : dtype_(dtype),
        sign_(std::uint64_t{1} << (bits() - 1)),
        flip_(is_unsigned(dtype) || dtype == DType::boolean ? 0 : sign_) {}

  int bits() const { return static_cast<int>(8 * item_bytes(dtype_)); }

  Array of(const Array& items) const {
    const Array raw = bits_of(items);
    const Array keys = is_inexact(dtype_) ? where(raw >= sign_, ~raw, raw | sign_) : raw ^ flip_;
    return cast(keys, bits() > 32 ? DType::uint64 : DType::uint32);
  }

  /// Given the counts of the first digit. NaNs share its outermost values with the infinities and the largest
  /// numbers.
  bool may_count_nan(const std::vector<std::int64_t>& counts) const {
    if (!is_inexact(dtype_)) return false;
    const int outermost = 1 << std::max(digit_bits - 1 - traits_of(dtype_).exponent_bits, 0);
    return std::reduce(counts.begin(), counts.begin() + outermost) > 0 ||
           std::reduce(counts.end() - outermost, counts.end()) > 0;
  }

  std::uint64_t raw_item(std::uint64_t key) const {
    return is_inexact(dtype_) && key < sign_ ? ~key : key ^ flip_;
  }

 private:
  DType dtype_;
  std::uint64_t sign_;
  std::uint64_t flip_;
};

struct SoughtKey {
  std::int64_t rank = 0;  ///< Among the keys that start with the prefix.
  std::uint64_t prefix = 0;
};

/// The prefixes whose next digits are counted, in rising order. Near ones become a range, which is faster to
/// test.
std::vector<std::uint64_t> prefixes_of(const std::vector<SoughtKey>& sought) {
  constexpr std::uint64_t longest_range = 8;
  std::set<std::uint64_t> prefixes;
  for (const SoughtKey& key : sought) prefixes.insert(key.prefix);
  const std::uint64_t last = *prefixes.rbegin();
  for (std::uint64_t prefix = *prefixes.begin(); prefix < last && last - prefix < longest_range; ++prefix)
    prefixes.insert(prefix);
  return {prefixes.begin(), prefixes.end()};
}

/// Counts the next `width` bits, which lie `shift` bits up, after each of the prefixes.
std::vector<std::int64_t> digit_counts(const Array& keys, const std::vector<std::uint64_t>& prefixes,
                                       int shift, int width) {
  const Array leading = keys >> shift;
  const std::int64_t digits = std::int64_t{1} << width;
  const std::int64_t bins = std::ssize(prefixes) * digits;
  if (prefixes.back() - prefixes.front() < prefixes.size())
    return counts_by_id(leading - (prefixes.front() << width), bins).to_vector<std::int64_t>();
  const Array prefix = leading >> width;
  Array first_bins = full(keys.context(), {}, bins, keys.dtype());
  for (std::int64_t slot = 0; slot < std::ssize(prefixes); ++slot)
    first_bins = where(prefix == prefixes[slot], slot * digits, first_bins);
  return counts_by_id(first_bins | (leading & (digits - 1)), bins).to_vector<std::int64_t>();
}

}  // namespace

Array ranks_of_line(const Array& line, const std::vector<std::int64_t>& ranks) {
  const SelectionKeys order(line.dtype());
  const Array keys = order.of(line);
  std::vector<SoughtKey> sought;
  sought.reserve(ranks.size());
  for (const std::int64_t rank : ranks) sought.push_back({rank});
  for (int shift = order.bits(); shift > 0;) {
    const int width = std::min(shift, digit_bits);
    shift -= width;
    const std::vector<std::uint64_t> prefixes = prefixes_of(sought);
    const std::vector<std::int64_t> counts = digit_counts(keys, prefixes, shift, width);
    if (shift + width == order.bits() && order.may_count_nan(counts) && any(isnan(line)).item<bool>())
      return full(line.context(), {std::ssize(ranks)}, NAN, line.dtype());
    for (SoughtKey& key : sought) {
      const auto first =
          counts.begin() + ((std::ranges::find(prefixes, key.prefix) - prefixes.begin()) << width);
      auto count = first;
      for (; key.rank >= *count; ++count) key.rank -= *count;
      key.prefix = key.prefix << width | static_cast<std::uint64_t>(count - first);
    }
  }
  const std::size_t size = size_of(line.dtype());
  std::vector<std::byte> items(sought.size() * size);
  for (std::size_t at = 0; at < sought.size(); ++at) {
    const std::uint64_t raw = order.raw_item(sought[at].prefix);
    std::memcpy(&items[at * size], &raw, size);
  }
  return array(line.context(), line.dtype(), items, {std::ssize(ranks)});
}

}  // namespace tilecl::detail

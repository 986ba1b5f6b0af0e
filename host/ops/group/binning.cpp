#include "host/ops/group/binning.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "host/core/function.hpp"

namespace tilecl::detail {
namespace {

/// The keys of an integer type.
struct Integers {
  using Key = Wide;
  using Estimate = float;

  explicit Integers(DType dtype)
      : dtype(dtype),
        least(is_unsigned(dtype) ? 0 : -(Wide{1} << (8 * size_of(dtype) - 1))),
        most(least + (Wide{1} << 8 * size_of(dtype)) - 1) {}

  /// The least key that is not below the edge. It may lie beyond the type.
  static Key from(Edge edge) { return static_cast<Wide>(std::clamp(std::ceil(edge), -0x1p70L, 0x1p70L)); }
  static Key before(Key key) { return key - 1; }
  static Estimate distance(Key key, Key low) {
    return static_cast<float>(static_cast<std::uint64_t>(key - low));
  }
  Scalar scalar(Key key) const {
    Scalar result{dtype};
    std::memcpy(result.bytes.data(), &key, size_of(dtype));
    return result;
  }

  DType dtype;
  Key least;
  Key most;
};

template <class Real>
struct Reals {
  using Key = Real;
  using Estimate = Real;

  static Key from(Edge edge) {
    const auto nearest = static_cast<Real>(edge);
    return nearest < edge ? std::nextafter(nearest, most) : nearest;
  }
  static Key before(Key key) { return std::nextafter(key, least); }
  static Estimate distance(Key key, Key low) { return key - low; }
  static Scalar scalar(Key key) {
    Scalar result{dtype_of<Real>()};
    std::memcpy(result.bytes.data(), &key, sizeof key);
    return result;
  }

  static constexpr Key least = -std::numeric_limits<Real>::infinity();
  static constexpr Key most = std::numeric_limits<Real>::infinity();
};

/// Repeats the kernel's arithmetic on the least and the largest key of every bin.
template <class Keys>
void try_estimate(Binning& bins, const std::vector<typename Keys::Key>& starts, typename Keys::Key high) {
  using Estimate = typename Keys::Estimate;
  const auto scale = static_cast<Estimate>(bins.scale);
  const auto shift = static_cast<Estimate>(bins.shift);
  const auto estimate = [&](auto key) { return std::fma(Keys::distance(key, starts[0]), scale, shift); };
  bins.sure_above = -std::numeric_limits<double>::infinity();
  bins.sure_below = std::numeric_limits<double>::infinity();
  if (!(scale > 0) || !std::isfinite(estimate(starts[0])) || !std::isfinite(estimate(high))) {
    std::swap(bins.sure_above, bins.sure_below);
    bins.reach = bins.last;
    return;
  }
  for (std::int64_t bin = 0; bin <= bins.last; ++bin) {
    const Estimate lowest = estimate(starts[bin]);
    const Estimate highest =
        estimate(bin == bins.last ? high : std::max(Keys::before(starts[bin + 1]), starts[0]));
    if (bin > 0) bins.sure_below = std::min<double>(bins.sure_below, lowest - static_cast<Estimate>(bin - 1));
    if (bin < bins.last)
      bins.sure_above = std::max<double>(bins.sure_above, highest - static_cast<Estimate>(bin + 1));
    for (const Estimate end : {lowest, highest}) {
      const auto guess =
          static_cast<std::int64_t>(std::clamp<Estimate>(end, 0, static_cast<Estimate>(bins.last)));
      bins.reach = std::max(bins.reach, std::abs(guess - bin));
    }
  }
}

template <class Keys>
std::optional<Binning> by_edges(const Keys& keys, std::span<const Edge> edges, bool is_closed) {
  using Key = typename Keys::Key;
  const Key end = Keys::from(edges.back());
  const Key high =
      std::min(is_closed && static_cast<Edge>(end) == edges.back() ? end : Keys::before(end), keys.most);
  std::vector<Key> starts;
  starts.reserve(edges.size());
  for (const Edge edge : edges.first(edges.size() - 1)) {
    if (const Key start = std::max(Keys::from(edge), keys.least); start <= high) starts.push_back(start);
  }
  if (starts.empty()) return std::nullopt;

  Binning bins{keys.scalar(starts[0]), keys.scalar(high), std::ssize(starts) - 1, true};
  const std::size_t bytes = size_of(bins.low.dtype);
  bins.starts.resize(starts.size() * bytes);
  for (std::size_t bin = 0; bin < starts.size(); ++bin)
    std::memcpy(&bins.starts[bin * bytes], &starts[bin], bytes);
  bins.scale = static_cast<double>((edges.size() - 1) / (edges.back() - edges.front()));
  bins.shift = static_cast<double>(static_cast<Edge>(starts[0]) - edges.front()) * bins.scale;
  try_estimate<Keys>(bins, starts, high);
  return bins;
}

}  // namespace

std::optional<Binning> binning_by_edges(DType dtype, std::span<const Edge> edges, bool is_closed) {
  return with_type(dtype, [&]<class T>(T /*zero*/) {
    if constexpr (std::is_floating_point_v<T>) {
      return by_edges(Reals<T>{}, edges, is_closed);
    } else {
      return by_edges(Integers(dtype), edges, is_closed);
    }
  });
}

Binning binning_by_id(DType dtype, std::int64_t first, std::int64_t count) {
  const Integers keys(dtype);
  const Wide high = std::min<Wide>(first + count - 1, keys.most);
  return {keys.scalar(first), keys.scalar(high), static_cast<std::int64_t>(high - first)};
}

}  // namespace tilecl::detail

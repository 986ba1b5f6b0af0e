#include <algorithm>
#include <cmath>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/group.hpp>
#include <tilecl/reduce.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/fuse.hpp"
#include "host/ops/elementwise/wide_integers.hpp"
#include "host/ops/group/bins.hpp"
#include "host/ops/index/bad_item.hpp"

namespace tilecl {

using namespace detail;

namespace {

constexpr std::int64_t most_bins = std::int64_t{1} << 28;

Array stored_as(const Context& context, const std::vector<double>& values, DType dtype) {
  const DType stored = engine_of(context)->precision().by_default(dtype);
  std::vector<std::byte> bytes(values.size() * size_of(stored));
  convert(std::as_bytes(std::span(values)).data(), DType::float64, bytes.data(), stored, values.size());
  return array(context, stored, bytes, {std::ssize(values)});
}

struct Edges {
  std::vector<Edge> values;
  DType dtype;

  std::int64_t bins() const { return std::ssize(values) - 1; }

  Array on(const Context& context) const {
    return stored_as(context, std::vector<double>(values.begin(), values.end()), dtype);
  }

  Array widths(const Context& context) const {
    std::vector<double> gaps(bins());
    for (std::size_t bin = 0; bin < gaps.size(); ++bin)
      gaps[bin] = static_cast<double>(values[bin + 1] - values[bin]);
    return stored_as(context, gaps, DType::float64);
  }
};

Edge edge_at(std::string_view name, const Number& number) {
  if (kind_of(number) == Kind::complex) refuse("{}: the edge {} is not real", name, number_text(number));
  if (kind_of(number) == Kind::real) return as<double>(number);
  return fits(number, DType::int64) ? static_cast<Edge>(as<std::int64_t>(number)) : as<std::uint64_t>(number);
}

/// NumPy's linspace, in that type's arithmetic.
template <class Real>
std::vector<Edge> evenly_spaced(Real first, Real last, std::int64_t bins) {
  const Real step = (last - first) / static_cast<Real>(bins);
  std::vector<Edge> edges(bins + 1, last);
  for (std::int64_t edge = 0; edge < bins; ++edge) edges[edge] = static_cast<Real>(edge) * step + first;
  return edges;
}

std::pair<double, double> range_of_bins(std::string_view name, const Array& x, const Bins& bins) {
  std::pair range(0.0, 1.0);
  if (bins.range) {
    range = *bins.range;
  } else if (x.size() > 0) {
    const std::array ends{min(x), max(x)};
    range = {ends[0].item<double>(), ends[1].item<double>()};
  }
  if (!std::isfinite(range.first) || !std::isfinite(range.second) || range.first > range.second) {
    refuse("{}: the range from {} to {} has to be finite and must not fall{}", name, range.first,
           range.second, bins.range ? "" : "; give a range, outside which items are left out");
  }
  return range.first == range.second ? std::pair(range.first - 0.5, range.second + 0.5) : range;
}

/// NumPy computes edges in float32 only from the data's own ends, and its 1-D form always rounds them to the
/// data's type.
Edges edges_for(std::string_view name, const Array& x, const Bins& bins, bool rounds) {
  if (!bins.edges.empty()) {
    std::vector<Edge> given(bins.edges.size());
    std::ranges::transform(bins.edges, given.begin(),
                           [&](const Number& edge) { return edge_at(name, edge); });
    const auto falls = [](Edge edge, Edge next) { return !(edge <= next); };
    if (given.size() < 2 || std::ranges::adjacent_find(given, falls) != given.end())
      refuse("{}: there have to be at least two edges, and they must not fall", name);
    return {given, DType::float64};
  }
  if (bins.count < 1 || bins.count > most_bins)
    refuse("{}: {} bins are not between 1 and the limit of 2**28", name, bins.count);
  const auto [first, last] = range_of_bins(name, x, bins);
  const bool is_single = x.dtype() == DType::float32;
  Edges edges{is_single && !bins.range
                  ? evenly_spaced(static_cast<float>(first), static_cast<float>(last), bins.count)
                  : evenly_spaced(first, last, bins.count),
              is_single && (rounds || !bins.range) ? DType::float32 : DType::float64};
  if (edges.dtype == DType::float32) {
    for (Edge& edge : edges.values) edge = static_cast<float>(edge);
  }
  if (std::ranges::adjacent_find(edges.values, [](Edge edge, Edge next) { return !(edge < next); }) !=
      edges.values.end())
    refuse("{}: {} cannot tell {} bins from {} to {} apart; use fewer, or a wider type", name,
           name_of(edges.dtype), bins.count, first, last);
  return edges;
}

Array as_binned(std::string_view name, const Array& x) {
  check_not_complex(name, x.dtype());
  return x.dtype() == DType::boolean ? cast(x, DType::uint8) : widened_halves(x);
}

/// Sums in the widest type that serves, and then casts.
Array weighted(const Array& ids, const Array& weights, std::int64_t count, DType dtype) {
  if (rounds_as_float(weights) && is_inexact(dtype))
    return cast(float_totals(weights, [&](const Array& items) { return sums_by_id(ids, items, count); }),
                dtype);
  DType wide = is_unsigned(dtype) ? DType::uint64 : DType::int64;
  if (is_inexact(dtype))
    wide = engine_of(ids)->precision().has_fp64() ? promote(dtype, DType::float64) : widened_half(dtype);
  return cast(sums_by_id(ids, cast(weights, wide), count), dtype);
}

void check_weights(std::string_view name, const Array& x, const HistogramOptions& options) {
  if (options.weights && options.weights->shape() != x.shape())
    refuse("{}: the weights have the shape {}, not {}", name, shape_text(options.weights->shape()),
           shape_text(x.shape()));
}

}  // namespace

Histogram histogram(const Array& x, const Bins& bins, const HistogramOptions& options) {
  check_weights("histogram", x, options);
  const Array keys = as_binned("histogram", x);
  const Edges edges = edges_for("histogram", keys, bins, true);
  Histogram result{options.weights ? weighted(bins_by_edges(keys, edges.values), *options.weights,
                                              edges.bins(), widened_half(options.weights->dtype()))
                                   : counts_by_edges(keys, edges.values),
                   edges.on(x.context())};
  if (options.density) result.counts = result.counts / edges.widths(x.context()) / sum(result.counts);
  if (options.weights && !options.density)
    result.counts = rounded_to_half(result.counts, options.weights->dtype());
  return result;
}

Histogram2d histogram2d(const Array& x, const Array& y, const Bins& x_bins, const Bins& y_bins,
                        const HistogramOptions& options) {
  constexpr std::string_view name = "histogram2d";
  if (x.ndim() != 1 || x.shape() != y.shape())
    refuse("histogram2d: x and y have to be lines of one length, not {} and {}", shape_text(x.shape()),
           shape_text(y.shape()));
  check_weights(name, x, options);
  const auto count_of = [](const Bins& bins) {
    return bins.edges.empty() ? bins.count : std::ssize(bins.edges) - 1;
  };
  if (count_of(x_bins) > 0 && count_of(y_bins) > most_bins / count_of(x_bins))
    refuse("histogram2d: {} x {} bins pass the limit of 2**28; use fewer", count_of(x_bins),
           count_of(y_bins));
  // NumPy puts both into one array first.
  const DType common = promote(x.dtype(), y.dtype());
  const auto keys_of = [&](const Array& line) {
    return as_binned(name,
                     is_inexact(common) && engine_of(x)->precision().has_fp64() ? cast(line, common) : line);
  };
  const Array x_keys = keys_of(x);
  const Array y_keys = keys_of(y);
  const Edges x_edges = edges_for(name, x_keys, x_bins, false);
  const Edges y_edges = edges_for(name, y_keys, y_bins, false);
  const Array row = bins_by_edges(x_keys, x_edges.values);
  const Array column = bins_by_edges(y_keys, y_edges.values);
  const Array ids = where((row < 0) | (column < 0), -1, row * y_edges.bins() + column);
  const std::int64_t count = x_edges.bins() * y_edges.bins();
  const DType dtype = engine_of(x)->precision().by_default(DType::float64);
  const Array counts =
      options.weights ? weighted(ids, *options.weights, count, dtype) : cast(counts_by_id(ids, count), dtype);
  Histogram2d result{reshape(counts, {x_edges.bins(), y_edges.bins()}), x_edges.on(x.context()),
                     y_edges.on(x.context())};
  if (options.density)
    result.counts = result.counts / x_edges.widths(x.context())[{Slice{}, NewAxis{}}] /
                    y_edges.widths(x.context()) / sum(counts);
  return result;
}

Array bincount(const Array& ids, const BincountOptions& options) {
  if (ids.ndim() != 1 || (is_inexact(ids.dtype()) && ids.size() > 0))
    refuse("bincount: the ids have to be a line of integers, not {} with shape {}", name_of(ids.dtype()),
           shape_text(ids.shape()));
  check_shape("bincount: minlength", {options.minlength});
  const std::shared_ptr<Engine>& engine = engine_of(ids);
  const Array keys = is_inexact(ids.dtype()) ? cast(ids, DType::int64) : as_binned("bincount", ids);
  // As unsigned, a negative id is the largest, so one pass finds both.
  const DType as_unsigned =
      size_of(keys.dtype()) == 8 || is_unsigned(keys.dtype()) ? DType::uint64 : DType::uint32;
  const std::uint64_t largest = ids.size() > 0 ? max(cast(keys, as_unsigned)).item<std::uint64_t>() : 0;
  const std::int64_t most = as_unsigned == DType::uint32 ? INT32_MAX : std::int64_t{1} << 40;
  if (largest > static_cast<std::uint64_t>(most)) {
    const auto bad = first_true((keys < 0) | (keys > most)).item<std::int64_t>();
    refuse("bincount: the id {} at position {} is negative or passes the limit of 2**40",
           item_text(keys, bad), bad);
  }
  const std::int64_t count =
      std::max(options.minlength, ids.size() > 0 ? static_cast<std::int64_t>(largest) + 1 : 0);
  if (!options.weights) return astype(counts_by_id(keys, count), options.dtype.value_or(DType::int64));

  const Array& weights = *options.weights;
  if (weights.ndim() == 0 || weights.shape()[0] != ids.size())
    refuse("bincount: the weights have the shape {}, but there are {} ids", shape_text(weights.shape()),
           ids.size());
  const DType dtype = options.dtype
                          ? engine->precision().required(*options.dtype, "bincount")
                          : engine->precision().by_default(promote(weights.dtype(), DType::float64));
  if (weights.ndim() == 1) return weighted(keys, weights, count, dtype);
  // Each item of an id's row is a bin of its own.
  Shape shape = weights.shape();
  shape[0] = 1;
  const std::int64_t row = count_items(shape);
  Shape column(shape.size(), 1);
  column[0] = ids.size();
  const Array places =
      reshape(cast(keys, DType::int64), column) * row + addresses(engine, shape, dense_layout(shape));
  shape[0] = count;
  check_shape("bincount", shape);
  engine->check_capacity(count * row, dtype);
  return reshape(weighted(places, weights, count * row, dtype), shape);
}

}  // namespace tilecl

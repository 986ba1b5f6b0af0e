#include "host/graph/views.hpp"
#include "host/ops/numpy/families.hpp"

namespace tilecl::detail {
namespace {

Value call_array(const Call& call) {
  const std::int64_t least_axes = call.integer("ndmin");
  if (least_axes > std::int64_t{max_rank})
    refuse_value(call.label("ndmin"), fmt::format("at most {}", max_rank), call["ndmin"]);
  return with_leading_axes(to_array(call.context(), call["object"], call.label("object"), call.dtype()),
                           std::max<std::int64_t>(least_axes, 0));
}

Array filled_like(const Call& call, std::string_view model, const Operand& value) {
  const Array x = call.array(model);
  return full(call.context(), call.has("shape") ? call.integers("shape") : x.shape(), value,
              call.dtype().value_or(x.dtype()));
}

Array spaced(const Call& call, std::optional<DType> dtype) {
  if (!dtype && (call["start"].array() != nullptr || call["stop"].array() != nullptr)) {
    const Array end = maximum(call.operand("start"), call.operand("stop"));
    dtype = is_half(end.dtype()) ? end.dtype() : as_floats(end).dtype();
  }
  return linspace(call.context(), call.real("start"), call.real("stop"), call.integer("num"),
                  {call.truth("endpoint"), dtype});
}

Value call_linspace(const Call& call) {
  const Array points = spaced(call, call.dtype());
  if (!call.truth("retstep")) return points;
  const std::int64_t gaps = points.size() - (call.truth("endpoint") ? 1 : 0);
  return Value::tuple_of(
      {points, gaps > 0 ? (call.real("stop") - call.real("start")) / static_cast<double>(gaps) : NAN});
}

Value call_meshgrid(const Call& call) {
  std::vector<Array> grids = call.arrays("xi");
  const bool swaps = call.choice("indexing", {"xy", "ij"}) == "xy" && grids.size() > 1;
  check_shape(call.name(), Shape(grids.size()));
  Shape shape(grids.size());
  for (std::size_t at = 0; at < grids.size(); ++at) {
    const std::size_t axis = swaps && at < 2 ? 1 - at : at;
    shape[axis] = grids[at].size();
    grids[at] = along_axis(flattened(grids[at]), axis, grids.size());
  }
  for (Array& grid : grids) grid = call.truth("sparse") ? grid : full(call.context(), shape, grid);
  return tuple_of(grids);
}

Array triangle_of(const Call& call, bool is_upper) {
  const Array x = call.array("m");
  if (x.ndim() == 0) refuse_value(call.label("m"), "a matrix", call["m"]);
  const Array numbers =
      diagonal_numbers(call.context(), x.shape()[std::max(x.ndim() - 2, 0)], x.shape().back());
  return where(is_upper ? numbers >= call.integer("k") : numbers <= call.integer("k"), x, false);
}

Value call_diag(const Call& call) {
  const Array x = call.array("v");
  const std::int64_t offset = call.small_integer("k");
  if (x.ndim() == 2) return diagonal_of(x, offset);
  if (x.ndim() != 1) refuse_value(call.label("v"), "a line or a matrix", call["v"]);
  const Array columns = pad(x, {{std::max<std::int64_t>(offset, 0), std::max<std::int64_t>(-offset, 0)}});
  return where(diagonal_numbers(call.context(), columns.size(), columns.size()) == offset, columns, false);
}

}  // namespace

void add_creation(const Rows& rows) {
  rows.add(
      "np.array(object, dtype=None, *, copy=True, ~order='K', ~subok=False, ndmin=0, ~ndmax=0, ~like=None)",
      "An array from nested lists.", call_array);
  rows.repeat("array", "np.asarray(a, dtype=None, ~order=None, *, ~device=None, copy=None, ~like=None)");
  rows.repeat("array", "np.ascontiguousarray(a, dtype=None, *, ~like=None)");
  rows.add("np.copy(a, ~order='K', ~subok=False)", "The same array, since arrays are values.",
           [](const Call& call) { return call.array("a"); });
  const std::string rest = "dtype=None, ~order='C', *, ~device=None, ~like=None)";
  rows.repeat("zeros", "np.zeros(shape, " + rest);
  rows.repeat("zeros", "np.empty(shape, " + rest);
  rows.repeat("ones", "np.ones(shape, " + rest);
  rows.repeat("full", "np.full(shape, fill_value, " + rest);
  rows.repeat("eye", "np.eye(N, M=None, k=0, " + rest);
  rows.repeat("eye", "np.identity(n, dtype=None, *, ~like=None)");
  const std::string like = "dtype=None, ~order='K', ~subok=True, shape=None, *, ~device=None)";
  rows.add("np.zeros_like(a, " + like, "All 0, with the shape and type of a.",
           [](const Call& call) { return filled_like(call, "a", 0); });
  rows.repeat("np.zeros_like", "np.empty_like(prototype, " + like);
  rows.add("np.ones_like(a, " + like, "All 1, with the shape and type of a.",
           [](const Call& call) { return filled_like(call, "a", 1); });
  rows.add("np.full_like(a, fill_value, " + like, "All the same value, with the shape and type of a.",
           [](const Call& call) { return filled_like(call, "a", call.operand("fill_value")); });
  rows.repeat("arange", "np.arange(start=None, stop=None, step=1, dtype=None, *, ~device=None, ~like=None)");
  rows.add(
      "np.linspace(start, stop, num=50, endpoint=True, retstep=False, dtype=None, ~axis=0, *, ~device=None)",
      "Evenly spaced numbers, between two single ones.", call_linspace);
  rows.add("np.logspace(start, stop, num=50, endpoint=True, base=10.0, dtype=None, ~axis=0)",
           "The base to the powers that linspace gives.", [](const Call& call) {
             const Array points = power(call.real("base"), spaced(call, std::nullopt));
             return astype(points, call.dtype().value_or(points.dtype()));
           });
  rows.add("np.meshgrid(*xi, copy=True, sparse=False, indexing='xy')",
           "For each line, its coordinate over the whole grid.", call_meshgrid);
  rows.add("np.tril(m, k=0)", "0 above diagonal k.",
           [](const Call& call) { return triangle_of(call, false); });
  rows.add("np.triu(m, k=0)", "0 below diagonal k.",
           [](const Call& call) { return triangle_of(call, true); });
  rows.add("np.diag(v, k=0)", "A matrix's diagonal k, or the matrix with a line on that diagonal.",
           call_diag);
}

}  // namespace tilecl::detail

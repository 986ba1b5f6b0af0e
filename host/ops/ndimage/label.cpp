#include <algorithm>
#include <tilecl/elementwise.hpp>
#include <tilecl/ndimage.hpp>
#include <tilecl/order.hpp>
#include <tilecl/reduce.hpp>
#include <tilecl/scan.hpp>

#include "host/codegen/launch.hpp"
#include "host/core/shape.hpp"
#include "host/driver/tuning.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/inference.hpp"
#include "host/graph/views.hpp"
#include "host/graph/write.hpp"
#include "host/ops/index/gather.hpp"
#include "host/ops/ndimage/windows.hpp"
#include "host/ops/shape/axes.hpp"
#include "host/ops/shape/constants.hpp"
#include "host/passes/box_pass.hpp"
#include "host/storage/storage.hpp"
#include "runtime/base/arithmetic.hpp"

// With a margin of background after each axis, the items are one line, in which neighbours lie at fixed
// distances. A region's root is its first item in that line.

namespace tilecl {

using namespace detail;

namespace {

using Distances = std::vector<std::int64_t>;

/// How far before an item its earlier neighbours lie, the nearest last.
Distances neighbour_distances(const Array& structure, const Shape& padded) {
  if (structure.shape() != Shape(padded.size(), 3))
    refuse("label: the structure needs 3 items along each of {} axes, not the shape {}", padded.size(),
           shape_text(structure.shape()));
  const std::vector<bool> marks = structure.to_vector<bool>();
  if (!std::equal(marks.begin(), marks.end(), marks.rbegin()))
    refuse("label: the structure has to be symmetric about its centre");
  const Shape strides = dense_layout(padded).strides;
  Distances distances;
  for (std::size_t at = 0; at < marks.size() / 2; ++at) {
    std::int64_t distance = 0;
    bool exists = marks[at];
    for (std::size_t axis = padded.size(), rest = at; axis-- > 0; rest /= 3) {
      distance += (1 - static_cast<std::int64_t>(rest % 3)) * strides[axis];
      exists = exists && (rest % 3 == 1 || padded[axis] > 2);
    }
    if (exists) distances.push_back(distance);
  }
  return distances;
}

/// The roots of the regions that a piece of the line has by itself, counted from its start, and -1 for the
/// background.
Array roots_within(const Array& mask, Distances distances, runtime::Device& device) {
  const Context context = mask.context();
  const std::int64_t size = mask.size();
  const bool has_runs = std::erase(distances, 1) > 0;
  std::erase_if(distances, [&](std::int64_t distance) { return distance >= size; });
  const Array positions = arange(context, size, DType::int32);
  Array parents =
      has_runs ? cummax(where(mask, 0, positions + 1)) : where(mask, positions, positions + 1).eval();
  const std::size_t count = distances.size();
  distances.push_back(0);  // A buffer cannot be empty.
  const Array offsets = uploaded(context, distances, DType::int32);
  Array roots = uninitialised(engine_of(mask), {size}, DType::int32);

  const std::int64_t group = group_size(device, device.tuning()[tunables::map_group]);
  const std::int64_t span = group * device.tuning()[tunables::map_steps];
  const runtime::Grid grid = grid_of(divide_up(size, span), group,
                                     64.0 * static_cast<double>(size * std::ssize(distances)), 8 * size);
  const Arguments forest{Uint(size), Uint(span), own_storage(parents)->write_whole(device)};
  launch_kernel(device, {"ndimage/join_neighbours"}, grid,
                forest + Arguments{whole_storage(offsets)->read_whole(device), Uint(count), Uint(has_runs)});
  launch_kernel(device, {"ndimage/find_regions"}, grid,
                forest + Arguments{whole_storage(roots)->write_whole(device)});
  return roots;
}

/// For nodes that are numbered from 0, the least one that the edges connect each with.
Array least_connected(Array a, Array b, std::int64_t nodes) {
  Array parents = arange(a.context(), nodes).eval();
  while (a.size() > 0) {
    // Each root joins the least of its neighbours, since the last write wins. That takes few rounds.
    const auto [earlier, later] = sort_by_key(minimum(a, b), maximum(a, b), {.descending = true});
    parents.assign({later}, earlier);
    for (Array next = parents[parents]; any(next != parents).item<bool>(); next = parents[parents])
      parents = next;
    const Array of_a = parents[a];
    const Array of_b = parents[b];
    a = of_a[of_a != of_b];
    b = of_b[of_a != of_b];
  }
  return parents;
}

/// Joins the regions that touch across the ends of pieces.
Array with_pieces_joined(Array roots, const Distances& distances, std::int64_t piece) {
  const Context context = roots.context();
  const Array starts = arange(context, piece, roots.size(), piece)[{Slice{}, NewAxis{}}];
  std::array<std::vector<Array>, 2> edges;
  for (const std::int64_t distance : distances) {
    const Array items = flattened(starts + arange(context, std::min(distance, piece)));
    const Array within = items[(items >= distance) & (items < roots.size())];
    const Array own = roots[within];
    const Array other = roots[within - distance];
    const Array touch = (own >= 0) & (other >= 0);
    edges[0].push_back(own[touch]);
    edges[1].push_back(other[touch]);
  }
  const Array a = concatenate(edges[0]);
  const Array b = concatenate(edges[1]);
  const Array nodes = unique(concatenate({a, b}));
  roots.assign({nodes}, nodes[least_connected(searchsorted(nodes, a), searchsorted(nodes, b), nodes.size())]);
  return where(roots < 0, roots, gathered(whole_storage(roots), cast(maximum(roots, 0), DType::int64)))
      .eval();
}

Array roots_of(const Array& mask, const Distances& distances) {
  const std::shared_ptr<Engine>& engine = engine_of(mask);
  const DType dtype = mask.size() < INT32_MAX ? DType::int32 : DType::int64;
  const std::int64_t piece = engine->plan().chunk_items(dtype);
  const Array roots =
      map_boxes(engine, mask.shape(), dtype, {piece}, [&](const Box& box, runtime::Device& device) {
        const Array own = cast(roots_within(part_of(mask, box), distances, device), dtype);
        return box.first[0] == 0 ? own : where(own < 0, own, own + box.first[0]);
      });
  return mask.size() > piece && !distances.empty() ? with_pieces_joined(roots, distances, piece) : roots;
}

}  // namespace

Labels label(const Array& x, const std::optional<Array>& structure) {
  if (x.ndim() == 0) return {cast(x != 0, DType::int32), (x != 0).item<bool>() ? 1 : 0};
  const Array mask = pad(cast(x, DType::boolean), {{0, 1}});
  const Distances distances =
      neighbour_distances(structure.value_or(binary_structure(x.context(), x.ndim(), 1)), mask.shape());
  if (x.size() == 0) return {zeros_like(x, DType::int32), 0};
  return engine_of(x)->locked([&]() -> Labels {
    const Array roots = roots_of(flattened(mask), distances);
    // Entry r + 1 has the number of the root r, and so entry 0 has the background's.
    const Array numbers = cumsum(roots == arange(x.context(), roots.size(), roots.dtype()),
                                 {.dtype = roots.dtype(), .exclusive = true});
    const Array places = part_of(reshape(roots, mask.shape()), {Shape(x.ndim()), x.shape()});
    const Array labels = gathered(whole_storage(numbers), cast(places, DType::int64) + 1);
    return {labels, numbers[-1].item<std::int64_t>()};
  });
}

}  // namespace tilecl

#include <algorithm>
#include <numeric>
#include <tilecl/create.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/inference.hpp"
#include "host/ops/sparse/csr.hpp"
#include "host/passes/uncut_pass.hpp"
#include "host/storage/host_items.hpp"

// Reverse Cuthill-McKee. Each step of its search depends on the last, so it runs on the host, with a few
// numbers for each row in memory. The entries stay in their chunks.
namespace tilecl {
namespace {

using namespace detail;

using Nodes = std::vector<std::int64_t>;

class Graph {
 public:
  /// The matrix is symmetric and has entries.
  explicit Graph(const Csr& a)
      : starts_(a.indptr.to_vector<std::int64_t>()),
        targets_(cast(a.indices, DType::int64)),
        read_(reader_of(*whole_storage(targets_))),
        is_seen_(a.shape[0]) {}

  Nodes order() {
    Nodes by_degree(is_seen_.size());
    std::iota(by_degree.begin(), by_degree.end(), 0);
    sort_by_degree(by_degree);
    for (const std::int64_t node : by_degree) {
      if (!is_seen_[node]) add_component(node);
    }
    return {order_.rbegin(), order_.rend()};
  }

 private:
  struct Levels {
    std::int64_t count = 0;
    std::size_t last_start = 0;
  };

  std::int64_t degree(std::int64_t node) const { return starts_[node + 1] - starts_[node]; }

  void sort_by_degree(std::span<std::int64_t> nodes) const {
    std::ranges::sort(nodes, {}, [&](std::int64_t node) { return std::pair(degree(node), node); });
  }

  /// Starts again from the far end for as long as that gives more levels, and so narrower ones (George and
  /// Liu).
  void add_component(std::int64_t root) {
    const std::size_t first = order_.size();
    for (std::int64_t deepest = 0;;) {
      const Levels levels = add_levels(root);
      if (levels.count <= deepest || levels.count == std::ssize(order_) - static_cast<std::int64_t>(first))
        return;
      deepest = levels.count;
      root = std::ranges::min(std::span(order_).subspan(levels.last_start), {},
                              [&](std::int64_t node) { return degree(node); });
      for (; order_.size() > first; order_.pop_back()) is_seen_[order_.back()] = false;
    }
  }

  Levels add_levels(std::int64_t root) {
    Levels levels;
    std::size_t next = order_.size();
    add(root);
    while (next < order_.size()) {
      levels = {levels.count + 1, next};
      for (const std::size_t end = order_.size(); next < end; ++next) add_neighbours(order_[next]);
    }
    return levels;
  }

  void add_neighbours(std::int64_t node) {
    const std::size_t first = order_.size();
    neighbours_.resize(degree(node));
    read_(starts_[node] * sizeof(std::int64_t), std::as_writable_bytes(std::span(neighbours_)));
    for (const std::int64_t neighbour : neighbours_) {
      if (!is_seen_[neighbour]) add(neighbour);
    }
    sort_by_degree(std::span(order_).subspan(first));
  }

  void add(std::int64_t node) {
    is_seen_[node] = true;
    order_.push_back(node);
  }

  Nodes starts_;
  Array targets_;
  runtime::Fill read_;
  std::vector<bool> is_seen_;
  Nodes order_;
  Nodes neighbours_;
};

}  // namespace

Array rcm(const Sparse& a) {
  const Csr& csr = Csr::of(a);
  const std::int64_t side = csr.shape[0];
  if (side != csr.shape[1])
    refuse("rcm: the matrix has to be square, not of shape {}", shape_text(csr.shape));
  const std::shared_ptr<Engine>& engine = engine_of(csr.data);
  const Context context = csr.data.context();
  const DType dtype = side <= INT32_MAX ? DType::int32 : DType::int64;
  return inferred(engine, {side}, dtype, [&] {
    if (csr.data.size() == 0) return arange(context, side, dtype);
    const Array rows = csr.rows_of_entries();
    const Sparse symmetric = sparse(full(context, {}, true), concatenate({rows, csr.indices}),
                                    concatenate({csr.indices, rows}), csr.shape);
    std::vector<Array> order{rows};
    UncutPass(*engine).replace(order, [&](runtime::Device& /*device*/) {
      order[0] = array(context, Graph(Csr::of(symmetric)).order());
    });
    return cast(order[0], dtype);
  });
}

}  // namespace tilecl

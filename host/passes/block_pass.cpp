#include "host/passes/block_pass.hpp"

#include <algorithm>
#include <deque>
#include <numeric>

#include "host/core/shape.hpp"
#include "host/driver/affinity.hpp"
#include "host/driver/map_pass.hpp"
#include "host/driver/scheduler.hpp"
#include "host/graph/evaluate.hpp"
#include "host/passes/block_owners.hpp"
#include "runtime/base/arithmetic.hpp"
#include "runtime/base/text.hpp"

namespace tilecl::detail {
namespace {

Expression rows_of(const Expression& whole, std::size_t axis, std::int64_t first, std::int64_t count) {
  Shape shape = whole.shape;
  shape[axis] = count;
  return viewed(whole, std::move(shape), [&](Layout layout) {
    layout.offset += first * layout.strides[axis];
    return layout;
  });
}

/// Moves the item at `from` to `to`, and keeps the order of the others.
std::vector<std::int64_t> moved(std::vector<std::int64_t> items, std::size_t from, std::size_t to) {
  const std::int64_t item = items[from];
  items.erase(items.begin() + static_cast<std::ptrdiff_t>(from));
  items.insert(items.begin() + static_cast<std::ptrdiff_t>(to), item);
  return items;
}

Expression with_axis_moved(const Expression& expression, std::size_t from, std::size_t to) {
  return viewed(expression, moved(expression.shape, from, to), [&](Layout layout) {
    layout.strides = moved(std::move(layout.strides), from, to);
    return layout;
  });
}

std::int64_t least_extent(const std::vector<Array>& arrays, std::size_t axis) {
  std::int64_t extent = arrays[0].shape()[axis];
  for (const Array& x : arrays) extent = std::min(extent, x.shape()[axis]);
  return extent;
}

/// The cores of blocks of at most `rows` with their halos, each of which differs from the extent by a
/// multiple. Halos keep their width, so it is the number of blocks that makes the rows add up. Empty if none
/// does.
std::optional<Partition> cores_in_multiples(std::int64_t extent, std::int64_t halo, std::int64_t rows,
                                            std::int64_t multiple) {
  // Without its halos, a block has `least` rows and some multiples more.
  const std::int64_t inner = extent - 2 * halo;
  const std::int64_t least = (inner - 1) % multiple + 1;
  if (rows - 2 * halo < least) return {};
  const std::int64_t most = least + (rows - 2 * halo - least) / multiple * multiple;
  const std::int64_t count = 1 + round_up(divide_up(inner, most) - 1, multiple / std::gcd(multiple, least));
  if (count > inner / least) return {};
  const std::int64_t spare = (inner - count * least) / multiple;
  return Partition{extent, count, least + multiple * (spare / count), halo, spare % count, multiple};
}

class BlockPass {
 public:
  BlockPass(const std::vector<Array>& arrays, const BlockCut& cut)
      : arrays_(arrays),
        cut_(cut),
        engine_(engine_of(arrays[0])),
        extent_(cut.cores.extent),
        written_(arrays.size()) {
    // Only the blocks will show which arrays are written.
    for (const Array& x : arrays)
      results_.push_back(std::make_shared<Storage>(engine_, x.dtype(), x.size(), Storage::Reserved{}));
  }

  std::vector<Array> run(const BlockWork& work) {
    with_communicator_if_pure(*engine_,
                              [&](const Communicator& communicator) { run_blocks(communicator, work); });
    written_ = on_any_rank(*engine_, written_);
    std::vector<Array> after = arrays_;
    for (std::size_t at = 0; at < after.size(); ++at) {
      if (!written_[at]) continue;
      const Expression whole = stored(moved(after[at].shape(), cut_.axis, 0), results_[at]);
      after[at] = make_array(engine_, with_axis_moved(whole, 0, cut_.axis));
    }
    return after;
  }

 private:
  struct Done {
    std::int64_t block;
    std::size_t device;
    std::vector<Array> parts;
  };

  void run_blocks(const Communicator& communicator, const BlockWork& work) {
    effect_.reset();
    unstored_.clear();
    const std::vector<std::int64_t> blocks = own_blocks(communicator, arrays_[0], cut_, results_);
    // Ranks that are in step have to fetch and store at the same moments.
    const bool overlaps = !engine_->is_shared();
    Scheduler scheduler(*engine_, communicator,
                        {.streams = true, .turns_ahead = arrays_.size() > 3 ? 1U : 3U});
    scheduler.expect(std::ssize(blocks));
    Owner owner;
    for (const std::int64_t block : blocks) {
      if (!effect_ || !effect_->wrote_others) owner = scheduler.next_owner_on(communicator.rank());
      Turn turn{owner};
      // The first block runs at once, since its effect decides where the others do.
      if (overlaps && effect_) {
        turn.fetch = [this, block, owner] {
          for (const Array& x : arrays_) fetch_ahead(*engine_, part(x, block), owner.device);
        };
      }
      turn.work = [&, block, owner] {
        run_block(block, owner.device, work);
        // Neighbours share a chunk of the result, so storing a block at once would make the devices take
        // turns.
        store_until(overlaps ? engine_->devices().size() - 1 : 0);
      };
      scheduler.add(std::move(turn));
    }
    scheduler.finish();
    store_until(0);
  }

  std::int64_t start(std::int64_t block) const {
    return std::max<std::int64_t>(cut_.cores.edge(block) - cut_.halo, 0);
  }

  std::int64_t ratio(const Array& x) const { return x.shape()[cut_.axis] / extent_; }

  Expression part(const Array& x, std::int64_t block) const {
    const std::int64_t end = std::min(cut_.cores.edge(block + 1) + cut_.halo, extent_);
    return rows_of(expression_of(x), cut_.axis, ratio(x) * start(block), ratio(x) * (end - start(block)));
  }

  void run_block(std::int64_t block, std::size_t device, const BlockWork& work) {
    Done done{block, device, {}};
    for (const Array& x : arrays_) done.parts.push_back(make_array(engine_, part(x, block)));
    const BlockEffect effect = work(done.parts, start(block));
    if (!effect_) effect_ = effect;
    if (effect.written != effect_->written || effect.wrote_others != effect_->wrote_others)
      refuse("every block has to write the same arrays");
    unstored_.push_back(std::move(done));
  }

  /// A result has the cut axis first, so that a block fills a run of it and not a strip of every chunk.
  void store_until(std::size_t left) {
    for (; unstored_.size() > left; unstored_.pop_front()) {
      const Done& done = unstored_.front();
      const Affinity affinity(*engine_, done.device);
      const std::int64_t first = cut_.cores.edge(done.block);
      for (std::size_t at = 0; at < arrays_.size(); ++at) {
        if (!effect_->written[at]) continue;
        const Array& x = arrays_[at];
        if (!written_[at]) engine_->check_capacity(x.size(), x.dtype());
        written_[at] = true;
        const Expression core = with_axis_moved(
            rows_of(expression_of(done.parts[at]), cut_.axis, ratio(x) * (first - start(done.block)),
                    ratio(x) * (cut_.cores.edge(done.block + 1) - first)),
            cut_.axis, 0);
        Layout place = dense_layout(core.shape);
        place.offset = first * (x.size() / extent_);
        map_into(*engine_, core, results_[at], place);
      }
    }
  }

  const std::vector<Array>& arrays_;
  const BlockCut& cut_;
  std::shared_ptr<Engine> engine_;
  std::int64_t extent_;
  std::optional<BlockEffect> effect_;  ///< That of the first block.
  std::deque<Done> unstored_;
  std::vector<bool> written_;  ///< For each array, whether a block has written it.
  std::vector<std::shared_ptr<Storage>> results_;
};

}  // namespace

BlockCut plan_blocks(const std::vector<Array>& arrays, std::size_t axis, std::int64_t halo,
                     std::int64_t multiple, std::optional<std::int64_t> most_rows) {
  const Engine& engine = *engine_of(arrays[0]);
  const std::int64_t extent = least_extent(arrays, axis);
  if (extent == 0) return {axis, halo};
  halo = std::min(halo, extent);

  // A block should fit one chunk, and has to fit one buffer.
  std::int64_t wanted = std::min(extent, most_rows.value_or(extent));
  std::int64_t possible = wanted;
  std::int64_t row_bytes = 1;
  for (const Array& x : arrays) {
    const std::int64_t items = std::max<std::int64_t>(x.size() / extent, 1);
    wanted = std::min(wanted, engine.plan().chunk_items(x.dtype()) / items);
    possible = std::min(possible, engine.plan().alloc_bytes / (items * item_bytes(x.dtype())));
    row_bytes += items * item_bytes(x.dtype());
  }
  if (engine.is_dry()) {
    const std::int64_t rows = extent - (extent - std::max<std::int64_t>(wanted, 1)) / multiple * multiple;
    return {axis, 0, {rows}};
  }
  if (possible < extent && most_rows && *most_rows <= 2 * halo)
    refuse("a block of at most {} rows has no room between halos of {}", *most_rows, halo);
  possible = std::min(possible, engine.plan().memory_bytes / 4 * 3 / row_bytes);
  wanted = std::min(wanted, engine.plan().memory_bytes / 4 / row_bytes);
  const std::int64_t rows = std::min(std::max(wanted, 4 * halo + 1), possible);
  if (rows == extent) return {axis, halo, {extent}};
  if (rows <= 2 * halo) {
    const runtime::Limits& limits = engine.devices().back()->limits();
    refuse(
        "the smallest block, {} of the {} along axis {}, takes {}, which passes the limit alloc={} or "
        "memory={}; "
        "cut along another axis, or use a smaller halo",
        std::min(2 * halo + 1, extent), extent, axis,
        runtime::size_text(std::min(2 * halo + 1, extent) * (row_bytes - 1)),
        runtime::size_text(limits.alloc), runtime::size_text(engine.plan().memory_bytes));
  }
  // A local size that nobody has named is most likely a power of two.
  constexpr std::int64_t largest_group = 1024;
  const std::int64_t step =
      halo > 0 ? rows - 2 * halo : rows - rows % std::min(power_below(rows), largest_group);
  const bool step_fits = multiple == 1 || (halo == 0 && step % multiple == 0 && extent % multiple == 0);
  // Blocks grow beyond the size that is wanted only if no smaller ones fit the multiple.
  for (std::int64_t most = rows; !step_fits; most = std::min(2 * most, possible)) {
    if (const auto cores = cores_in_multiples(extent, halo, most, multiple)) return {axis, halo, *cores};
    if (most == possible) break;
  }
  return {axis, halo, Partition::in_steps(extent, step)};
}

std::vector<Array> map_blocks(const std::vector<Array>& arrays, const BlockCut& cut, const BlockWork& work) {
  if (!engine_of(arrays[0])->is_dry()) return BlockPass(arrays, cut).run(work);
  std::vector<Array> first;
  first.reserve(arrays.size());
  for (const Array& x : arrays) {
    const std::int64_t rows = x.shape()[cut.axis] / least_extent(arrays, cut.axis) * cut.first_rows();
    first.push_back(make_array(engine_of(x), rows_of(expression_of(x.eval()), cut.axis, 0, rows)));
  }
  work(first, 0);
  return arrays;
}

}  // namespace tilecl::detail

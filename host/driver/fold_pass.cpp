#include "host/driver/fold_pass.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "host/core/shape.hpp"
#include "host/driver/fold_kernel.hpp"
#include "host/driver/map_kernel.hpp"
#include "host/driver/row_deal.hpp"
#include "host/driver/tile.hpp"
#include "host/driver/tile_turns.hpp"
#include "host/driver/tuning.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

/// A box of outputs with all that they reduce, and where one tile stands in it.
struct Block {
  Box box;
  std::int64_t first_output = 0;
  std::int64_t outputs = 0;
  bool opens = false;
  bool closes = false;
};

class FoldTiles {
 protected:
  FoldTiles(Engine& engine, const Communicator& communicator, const Fold& fold)
      : engine(engine),
        communicator(communicator),
        fold(fold),
        domain(fold.domain),
        turns(engine, communicator, fold.expression, domain, 0),
        tiler_(tiler_for(engine, communicator, fold.expression, domain)) {
    communicator.note(fold.reducer(0).preamble);
    if (turns_streamed_input()) tiler_.ignore_chunks();
    if (engine.devices().size() == 1 && engine.ranks() == nullptr)
      tiler_.budget.buffer_bytes =
          std::min(tiler_.budget.buffer_bytes, device(0).tuning()[tunables::fold_tile_mib] << 20);
    add_targets(tiler_, fold.expression, domain, fold.targets);
    kernels.reserve(engine.devices().size());
    for (const auto& device : engine.devices())
      align_to_packs(tiler_, kernels.emplace_back(*device, fold).form());
  }

  /// Cuts the outputs into blocks, and each block's reduction into tiles.
  template <class Visit>
  void walk(std::span<const std::shared_ptr<Storage>> results, Visit visit) {
    for (std::size_t number = 0; number < fold.reducers.size(); ++number) {
      const Reducer& reducer = fold.reducer(number);
      tiler_.operands.push_back(
          {&fold.numbers(), std::max(reducer.state_bytes, item_bytes(reducer.result)),
           results.empty() ? 0 : tile_operand(*results[number], fold.numbers()).chunk_items});
    }
    // The host merges states in any order of tiles, so a rank needs to know only its own.
    if (const std::optional<Ownership> owners =
            results.empty() ? turns.deal(tiler_, nullptr, 0) : std::nullopt) {
      turns.walk_own(tiler_, *owners, [&](const Box& box) {
        visit(Block{.box = {}, .first_output = span_of(fold.numbers(), box).low}, box);
      });
      return turns.finish();
    }
    std::vector<Cut> into_blocks;
    std::vector<Cut> into_tiles;
    for (const bool reduced : domain.reduced) {
      into_blocks.push_back(reduced ? Cut::probe : Cut::split);
      into_tiles.push_back(reduced ? Cut::split : Cut::keep);
    }
    // Bands of all the columns would each read a few items from every row of a transposed input.
    Tiler across = tiler_;
    if (turns_streamed_input())
      across.budget.items = square_side(engine.plan().chunk_items(fold.expression.dtype()));
    const auto walk_block = [&](const Box& outputs) {
      Block block{outputs, span_of(fold.numbers(), outputs).low, kernels[0].outputs(outputs.extents), true};
      for (std::size_t axis = 0; axis < domain.extents.size(); ++axis) {
        if (domain.reduced[axis]) block.box.extents[axis] = domain.extents[axis];
      }
      std::int64_t items_left = count_items(block.box.extents);
      tiler_.walk(block.box, into_tiles, [&](const Box& box) {
        items_left -= count_items(box.extents);
        block.closes = items_left == 0;
        visit(block, box);
        block.opens = false;
      });
    };
    if (const std::optional<Ownership> owners = deal_rows(engine, turns, tiler_, fold, results)) {
      turns.walk_own(across, *owners, walk_block, into_blocks);
    } else {
      across.walk(domain.whole(), into_blocks, walk_block);
    }
    turns.finish();
  }

  void launch(std::size_t owner, const Box& box, const FoldGrid& grid,
              std::span<const FoldDestination> destinations, bool on_side_queue = false) {
    Tile tile(engine, device(owner));
    std::vector<Binding> bindings = tile.fetch_inputs(fold.expression, domain, box);
    tile.open_targets(bindings, fold.targets, domain, box);
    kernels[owner].launch(box.extents, grid, bindings, destinations, on_side_queue);
    tile.commit();
  }

  runtime::Device& device(std::size_t number) const { return *engine.devices()[number]; }

  Engine& engine;
  const Communicator& communicator;
  const Fold& fold;
  const Domain& domain;
  TileTurns turns;
  std::vector<FoldKernel> kernels;

 private:
  bool turns_streamed_input() const {
    return communicator.size() == 1 && !domain.reduced.back() &&
           transposed_axis(fold.expression, domain, engine.plan().memory_bytes / 2);
  }

  Tiler tiler_;
};

/// Tiles and reducers share a buffer for their states, since a read between two kernels leaves the device
/// idle.
class HostFold : FoldTiles {
 public:
  HostFold(Engine& engine, const Communicator& communicator, const Fold& fold,
           std::span<PendingStates* const> states)
      : FoldTiles(engine, communicator, fold), states_(states), outboxes_(2 * engine.devices().size()) {}

  void run() {
    walk({}, [&](const Block& block, const Box& next) {
      const Owner owner = turns.owner_by_input(next);
      const bool side = turns.takes_side_queue(owner);
      const std::size_t queue = 2 * owner.device + (side ? 1 : 0);
      turns.add(next, owner,
                [this, queue, first = block.first_output](const Box& box) { run_tile(queue, first, box); });
    });
    send();
  }

 private:
  struct Outbox {
    runtime::Buffer buffer;
    std::int64_t room = 0;  ///< In bytes, as is `used`.
    std::int64_t used = 0;
  };
  struct Unsent {
    std::size_t queue;
    std::size_t reducer;
    PendingStates::Partials partials;
  };

  void run_tile(std::size_t queue, std::int64_t first_output, const Box& box) {
    const std::size_t owner = queue / 2;
    // Small enough that the host has merged most states by the time that the last kernel ends.
    constexpr std::int64_t outbox_bytes = 16 << 10;
    const FoldGrid grid = kernels[owner].grid(box.extents, engine.plan().chunk_bytes());
    const std::int64_t outputs = kernels[owner].outputs(box.extents);
    const std::int64_t count = grid.splits * outputs;
    // Each reducer's states start at a multiple of their size.
    const auto end_after = [&](std::int64_t used) {
      for (const StagedReducer& staged : fold.reducers)
        used = round_up(used, staged.reducer->state_bytes) + count * staged.reducer->state_bytes;
      return used;
    };
    Outbox& outbox = outboxes_[queue];
    if (outbox.buffer && end_after(outbox.used) > outbox.room) send();
    if (!outbox.buffer) {
      const bool is_only_tile = box.extents == domain.extents;
      outbox.room =
          std::max(end_after(0), is_only_tile ? 0 : std::min(outbox_bytes, engine.plan().chunk_bytes()));
      outbox.buffer = device(owner).allocate(outbox.room);
    }
    std::vector<FoldDestination> destinations;
    for (std::size_t reducer = 0; reducer < states_.size(); ++reducer) {
      const std::int64_t bytes = fold.reducer(reducer).state_bytes;
      const std::int64_t first = divide_up(outbox.used, bytes);
      destinations.push_back({outbox.buffer, nullptr, first});
      unsent_.push_back({queue, reducer, {nullptr, first * bytes, grid.splits, first_output, outputs}});
      outbox.used = (first + count) * bytes;
    }
    launch(owner, box, grid, destinations, queue % 2 == 1);
  }

  void send() {
    for (std::size_t queue = 0; queue < outboxes_.size(); ++queue) {
      const Outbox outbox = std::exchange(outboxes_[queue], {});
      if (outbox.used == 0) continue;
      const auto source = device(queue / 2).read_later(outbox.buffer, outbox.used);
      for (Unsent& unsent : unsent_) {
        if (unsent.queue == queue) unsent.partials.source = source;
      }
    }
    for (std::size_t reducer = 0; reducer < states_.size(); ++reducer) {
      std::vector<PendingStates::Partials> batch;
      for (Unsent& unsent : unsent_) {
        if (unsent.reducer == reducer) batch.push_back(std::move(unsent.partials));
      }
      states_[reducer]->add(std::move(batch));
    }
    unsent_.clear();
  }

  std::span<PendingStates* const> states_;
  std::vector<Outbox> outboxes_;  ///< Two for each device: for its compute queue and its side queue.
  std::vector<Unsent> unsent_;
};

/// States from another device travel as a chunk, and are merged a few tiles later so that nobody waits.
class DeviceFold : FoldTiles {
 public:
  DeviceFold(Engine& engine, const Communicator& communicator, const Fold& fold,
             std::span<const std::shared_ptr<Storage>> results)
      : FoldTiles(engine, communicator, fold), results_(results), earlier_(results.size()) {}

  void run() {
    // Sending the states of a short reduction would cost about as much as sending its input.
    constexpr std::int64_t short_length = 256;
    const bool stays_with_result =
        results_[0]->chunk_count() > 1 && count_items(domain.extents) / results_[0]->size() < short_length;
    walk(results_, [&](const Block& block, const Box& next) {
      Owner owner = turns.owner_by_input(next);
      if (stays_with_result) owner.device = finisher(block);
      turns.add(
          next, owner, [this, device = owner.device, block](const Box& box) { run_tile(device, block, box); },
          [this, rank = owner.rank, block] { pass_states_to(rank, block); });
    });
    merge_until(0);
  }

 private:
  struct Contribution {
    Block block;
    std::size_t reducer;
    std::int64_t splits;
    std::unique_ptr<runtime::Chunk> states;
  };

  std::size_t finisher(const Block& block) {
    return turns.device_of(block.first_output / results_[0]->chunk_items());
  }

  /// Ranks keep their states until the block's last tile, unless the order of merging matters.
  void pass_states_to(int rank, const Block& block) {
    if (communicator.size() == 1) return;
    givers_.clear();
    if (block.closes || fold.reducer(0).is_ordered()) {
      keepers_.erase(rank);
      if (keepers_.contains(communicator.rank())) hand_over(rank, block);
      givers_ = std::exchange(keepers_, {});
    }
    if (!block.closes) keepers_.insert(rank);
  }

  void hand_over(int rank, const Block& block) {
    merge_until(0);
    Message states(block.outputs * fold.reducer(0).state_bytes);
    device(finisher(block))
        .download(earlier_[0], 0, states.size(),
                  [&](std::uint64_t at, std::span<const std::byte> piece) {
                    std::ranges::copy(piece, &states[at]);
                  })
        ->wait();
    earlier_[0].reset();
    communicator.messenger().hand_over(rank, std::move(states));
  }

  void take_over(Block block) {
    block.closes = false;
    for (const int giver : givers_) {
      const Message message = communicator.messenger().take_over(giver);
      auto states = std::make_unique<runtime::Chunk>(engine.host_memory(), message.size());
      states->new_home()->write(0, message);
      waiting_.push_back({block, 0, 1, std::move(states)});
    }
  }

  void run_tile(std::size_t owner, const Block& block, const Box& box) {
    const FoldGrid grid = kernels[owner].grid(box.extents, engine.plan().chunk_bytes());
    const bool merges_splits =
        grid.splits > 1 && block.closes && kernels[owner].can_finish(block.outputs, grid);
    if ((grid.splits == 1 || merges_splits) && block.opens && waiting_.empty() && owner == finisher(block)) {
      Tile tile(engine, device(owner));
      std::vector<FoldDestination> destinations;
      for (std::size_t reducer = 0; reducer < results_.size(); ++reducer) {
        FoldDestination& destination = destinations.emplace_back(advance(reducer, block, tile));
        if (merges_splits)
          destination.states =
              device(owner).allocate(grid.splits * block.outputs * fold.reducer(reducer).state_bytes);
      }
      launch(owner, box, grid, destinations);
      return tile.commit();
    }
    std::vector<Contribution> contributions = partial_states(owner, block, box, grid);
    take_over(block);
    for (Contribution& contribution : contributions) {
      if (owner != finisher(block)) contribution.states->save_ahead();
      waiting_.push_back(std::move(contribution));
    }
    merge_until(2 * (engine.devices().size() - 1) * results_.size());
  }

  std::vector<Contribution> partial_states(std::size_t owner, const Block& block, const Box& box,
                                           const FoldGrid& grid) {
    std::vector<Contribution> contributions;
    std::vector<FoldDestination> destinations;
    for (std::size_t reducer = 0; reducer < results_.size(); ++reducer) {
      auto states = std::make_unique<runtime::Chunk>(
          engine.host_memory(), grid.splits * block.outputs * fold.reducer(reducer).state_bytes);
      destinations.push_back({states->write_on(device(owner))});
      contributions.push_back({block, reducer, grid.splits, std::move(states)});
    }
    launch(owner, box, grid, destinations);
    return contributions;
  }

  void merge_until(std::size_t left) {
    for (; waiting_.size() > left; waiting_.pop_front()) {
      const auto& [block, reducer, splits, states] = waiting_.front();
      const std::size_t owner = finisher(block);
      const runtime::Buffer earlier = earlier_[reducer];
      Tile tile(engine, device(owner));
      const FoldDestination destination = advance(reducer, block, tile);
      kernels[owner].merge(reducer, block.outputs, splits, states->read_on(device(owner)), earlier,
                           destination);
      tile.commit();
    }
  }

  /// Room for the block's next states or, at its last tile, for its results, which `tile` then has to commit.
  FoldDestination advance(std::size_t reducer, const Block& block, Tile& tile) {
    runtime::Buffer& states = earlier_[reducer];
    if (!block.closes) {
      if (!states)
        states = device(finisher(block)).allocate(block.outputs * fold.reducer(reducer).state_bytes);
      return {states};
    }
    states.reset();
    const Binding results = tile.open(results_[reducer], fold.numbers(), block.box, domain.extents);
    return {nullptr, results.buffer, results.layout.offset};
  }

  std::span<const std::shared_ptr<Storage>> results_;
  std::deque<Contribution> waiting_;
  std::set<int> keepers_;                 ///< The ranks that have states of the open block.
  std::set<int> givers_;                  ///< Those that hand them to the present tile's.
  std::vector<runtime::Buffer> earlier_;  ///< Each reducer's states of the open block so far.
};

}  // namespace

void fold_on_host(Engine& engine, const Fold& fold, std::span<PendingStates* const> states) {
  if (!engine.is_shared()) {
    return with_communicator(engine, [&](const Communicator& communicator) {
      HostFold(engine, communicator, fold, states).run();
    });
  }
  // The ranks' states are merged in one order for all, so each rank's own wait apart until then.
  PendingStates own(fold.reducer(0), states[0]->outputs());
  Message merged;
  with_communicator(engine, [&](const Communicator& communicator) {
    const std::array only{&own};
    HostFold(engine, communicator, fold, only).run();
    merged = message_of(own.merged().bytes());
  });
  states[0]->merged().merge_all(
      merged_over_ranks(engine, merged, [&](Message& earlier, const Message& later) {
        own.merged().merge_all(later);
        earlier = message_of(own.merged().bytes());
      }));
}

void fold_on_devices(Engine& engine, const Fold& fold, std::span<const std::shared_ptr<Storage>> results) {
  with_communicator(engine, [&](const Communicator& communicator) {
    DeviceFold(engine, communicator, fold, results).run();
  });
}

}  // namespace tilecl::detail

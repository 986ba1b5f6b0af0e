#include "host/passes/fold_tiles.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "host/core/shape.hpp"
#include "host/driver/tile.hpp"
#include "host/driver/tile_turns.hpp"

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
  FoldTiles(Engine& engine, const Communicator& communicator, const Expression& expression,
            const Domain& domain, const Reducer& reducer)
      : engine(engine),
        communicator(communicator),
        expression(expression),
        domain(domain),
        reducer(reducer),
        turns(engine, communicator, expression, domain, 0),
        tiler_(tiler_for(engine, communicator, expression, domain)) {
    communicator.note(reducer.preamble);
    kernels.reserve(engine.devices().size());
    for (const auto& device : engine.devices())
      align_to_packs(tiler_, kernels.emplace_back(*device, expression, domain, reducer).form());
  }

  /// Cuts the outputs into blocks, and each block's reduction into tiles.
  template <class Visit>
  void walk(std::int64_t result_chunk_items, Visit visit) {
    tiler_.operands.push_back(
        {&numbers(), std::max(reducer.state_bytes, item_bytes(reducer.result)), result_chunk_items});
    std::vector<Cut> into_blocks;
    std::vector<Cut> into_tiles;
    for (const bool reduced : domain.reduced) {
      into_blocks.push_back(reduced ? Cut::probe : Cut::split);
      into_tiles.push_back(reduced ? Cut::split : Cut::keep);
    }
    tiler_.walk(domain.whole(), into_blocks, [&](const Box& outputs) {
      Block block{outputs, span_of(numbers(), outputs).low, kernels[0].outputs(outputs.extents), true};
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
    });
    turns.finish();
  }

  const Layout& numbers() const { return domain.layouts.back(); }
  runtime::Device& device(std::size_t number) const { return *engine.devices()[number]; }

  Engine& engine;
  const Communicator& communicator;
  const Expression& expression;
  const Domain& domain;
  const Reducer& reducer;
  TileTurns turns;
  std::vector<FoldKernel> kernels;

 private:
  Tiler tiler_;
};

/// Tiles share a buffer for their states, since a read between two kernels leaves the device idle.
class HostFold : FoldTiles {
 public:
  HostFold(Engine& engine, const Communicator& communicator, const Expression& expression,
           const Domain& domain, const Reducer& reducer, PendingStates& states)
      : FoldTiles(engine, communicator, expression, domain, reducer),
        states_(states),
        outboxes_(2 * engine.devices().size()) {}

  void run() {
    walk(0, [&](const Block& block, const Box& next) {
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
    std::int64_t room = 0;  ///< In states, as is `used`.
    std::int64_t used = 0;
  };

  void run_tile(std::size_t queue, std::int64_t first_output, const Box& box) {
    const std::size_t owner = queue / 2;
    // Small enough that the host has merged most states by the time that the last kernel ends.
    constexpr std::int64_t outbox_bytes = 16 << 10;
    const FoldGrid grid = kernels[owner].grid(box.extents, engine.plan().chunk_bytes());
    const std::int64_t outputs = kernels[owner].outputs(box.extents);
    const std::int64_t count = grid.splits * outputs;
    Outbox& outbox = outboxes_[queue];
    if (outbox.buffer && outbox.used + count > outbox.room) send();
    if (!outbox.buffer) {
      const bool is_only_tile = box.extents == domain.extents;
      outbox.room = std::max(
          count,
          is_only_tile ? 0 : std::min(outbox_bytes, engine.plan().chunk_bytes()) / reducer.state_bytes);
      outbox.buffer = device(owner).allocate(outbox.room * reducer.state_bytes);
    }
    Tile tile(engine, device(owner));
    kernels[owner].launch(box.extents, grid, tile.fetch_inputs(expression, domain, box),
                          {outbox.buffer, nullptr, outbox.used}, queue % 2 == 1);
    batch_.push_back({nullptr, outbox.used * reducer.state_bytes, grid.splits, first_output, outputs});
    queues_.push_back(queue);
    outbox.used += count;
  }

  void send() {
    for (std::size_t queue = 0; queue < outboxes_.size(); ++queue) {
      const Outbox outbox = std::exchange(outboxes_[queue], {});
      if (outbox.used == 0) continue;
      const auto source = device(queue / 2).read_later(outbox.buffer, outbox.used * reducer.state_bytes);
      for (std::size_t tile = 0; tile < batch_.size(); ++tile) {
        if (queues_[tile] == queue) batch_[tile].source = source;
      }
    }
    queues_.clear();
    states_.add(std::exchange(batch_, {}));
  }

  PendingStates& states_;
  std::vector<Outbox> outboxes_;  ///< Two for each device: for its compute queue and its side queue.
  std::vector<PendingStates::Partials> batch_;
  std::vector<std::size_t> queues_;  ///< Of each tile in the batch.
};

/// States from another device travel as a chunk, and are merged a few tiles later so that nobody waits.
class DeviceFold : FoldTiles {
 public:
  DeviceFold(Engine& engine, const Communicator& communicator, const Expression& expression,
             const Domain& domain, const Reducer& reducer, const std::shared_ptr<Storage>& result)
      : FoldTiles(engine, communicator, expression, domain, reducer), result_(result) {}

  void run() {
    // Sending the states of a short reduction would cost about as much as sending its input.
    constexpr std::int64_t short_length = 256;
    const bool stays_with_result =
        result_->chunk_count() > 1 && count_items(domain.extents) / result_->size() < short_length;
    walk(tile_operand(*result_, numbers()).chunk_items, [&](const Block& block, const Box& next) {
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
    std::int64_t splits;
    std::unique_ptr<runtime::Chunk> states;
  };

  std::size_t finisher(const Block& block) {
    return turns.device_of(block.first_output / result_->chunk_items());
  }

  /// Ranks keep their states until the block's last tile, unless the order of merging matters.
  void pass_states_to(int rank, const Block& block) {
    if (communicator.size() == 1) return;
    givers_.clear();
    if (block.closes || reducer.is_ordered()) {
      keepers_.erase(rank);
      if (keepers_.contains(communicator.rank())) hand_over(rank, block);
      givers_ = std::exchange(keepers_, {});
    }
    if (!block.closes) keepers_.insert(rank);
  }

  void hand_over(int rank, const Block& block) {
    merge_until(0);
    Message states(block.outputs * reducer.state_bytes);
    device(finisher(block))
        .download(earlier_, 0, states.size(),
                  [&](std::uint64_t at, std::span<const std::byte> piece) {
                    std::ranges::copy(piece, &states[at]);
                  })
        ->wait();
    earlier_.reset();
    communicator.messenger().hand_over(rank, std::move(states));
  }

  void take_over(Block block) {
    block.closes = false;
    for (const int giver : givers_) {
      const Message message = communicator.messenger().take_over(giver);
      auto states = std::make_unique<runtime::Chunk>(engine.host_memory(), message.size());
      states->new_home()->write(0, message);
      waiting_.push_back({block, 1, std::move(states)});
    }
  }

  void run_tile(std::size_t owner, const Block& block, const Box& box) {
    const FoldGrid grid = kernels[owner].grid(box.extents, engine.plan().chunk_bytes());
    const auto launch = [&](const FoldTarget& target) {
      kernels[owner].launch(box.extents, grid,
                            Tile(engine, device(owner)).fetch_inputs(expression, domain, box), target);
    };
    if (grid.splits == 1 && block.opens && waiting_.empty() && owner == finisher(block))
      return advance(block, launch);
    auto states = std::make_unique<runtime::Chunk>(engine.host_memory(),
                                                   grid.splits * block.outputs * reducer.state_bytes);
    launch({states->write_on(device(owner))});
    if (owner != finisher(block)) states->save_ahead();
    take_over(block);
    waiting_.push_back({block, grid.splits, std::move(states)});
    merge_until(2 * (engine.devices().size() - 1));
  }

  void merge_until(std::size_t left) {
    for (; waiting_.size() > left; waiting_.pop_front()) {
      const Contribution& next = waiting_.front();
      const std::size_t owner = finisher(next.block);
      advance(next.block, [&](const FoldTarget& target) {
        kernels[owner].merge(next.block.outputs, next.splits, next.states->read_on(device(owner)), earlier_,
                             target);
      });
    }
  }

  /// Lets `write` produce the block's next states or, at its last tile, its results.
  template <class Write>
  void advance(const Block& block, Write write) {
    runtime::Device& owner = device(finisher(block));
    if (!block.closes) {
      const runtime::Buffer states =
          earlier_ ? earlier_ : owner.allocate(block.outputs * reducer.state_bytes);
      write(FoldTarget{states});
      earlier_ = states;
      return;
    }
    Tile tile(engine, owner);
    const Binding results = tile.open(result_, numbers(), block.box, domain.extents);
    write(FoldTarget{nullptr, results.buffer, results.layout.offset});
    earlier_.reset();
    tile.commit();
  }

  const std::shared_ptr<Storage>& result_;
  std::deque<Contribution> waiting_;
  std::set<int> keepers_;    ///< The ranks that have states of the open block.
  std::set<int> givers_;     ///< Those that hand them to the present tile's.
  runtime::Buffer earlier_;  ///< The states of the open block so far.
};

}  // namespace

void fold_on_host(Engine& engine, const Expression& expression, const Domain& domain, const Reducer& reducer,
                  PendingStates& states) {
  // Every rank merges the states of all in the same order, so its own wait apart until then.
  std::optional<PendingStates> own;
  if (engine.is_shared()) own.emplace(reducer, states.outputs());
  Message merged;
  with_communicator(engine, [&](const Communicator& communicator) {
    HostFold(engine, communicator, expression, domain, reducer, own ? *own : states).run();
    if (own) merged = message_of(own->merged().bytes());
  });
  if (!own) return;
  for (const Message& message : from_all_ranks(engine, merged)) states.merged().merge_all(message);
}

void fold_on_devices(Engine& engine, const Expression& expression, const Domain& domain,
                     const Reducer& reducer, const std::shared_ptr<Storage>& result) {
  with_communicator(engine, [&](const Communicator& communicator) {
    DeviceFold(engine, communicator, expression, domain, reducer, result).run();
  });
}

}  // namespace tilecl::detail

#include "host/passes/scan_pass.hpp"

#include <algorithm>

#include "host/core/shape.hpp"
#include "host/graph/evaluate.hpp"
#include "host/passes/scan_plan.hpp"
#include "host/passes/tile_pass.hpp"
#include "host/storage/host_items.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

/// States lie in lines of these.
constexpr DType word_type = DType::uint64;

std::int64_t words_for(std::int64_t bytes) { return divide_up(bytes, item_bytes(word_type)); }

/// What both ways of scanning do on a tile.
struct TileScan {
  const std::shared_ptr<Engine>& engine;
  const PackWork& work;
  std::size_t axis;
  const ScanKernels& kernels;

  bool opens(const Box& box) const { return box.first[axis] == 0; }
  bool closes(const Box& box) const {
    return box.first[axis] + box.extents[axis] == work.domain.extents[axis];
  }
  std::int64_t carry_bytes(const Box& box) const {
    return count_items(box.extents) / box.extents[axis] * kernels.state_bytes;
  }

  /// Returns the carry after the tile, if that is wanted.
  std::optional<Array> operator()(PackTile& tile, const std::optional<Array>& carry, bool wants_next) const {
    const runtime::Buffer earlier = carry ? whole_storage(*carry)->read_whole(tile.device) : nullptr;
    std::optional<Array> next;
    if (wants_next) next = uninitialised(engine, {words_for(carry_bytes(tile.box))}, word_type);
    kernels.scan_tile(tile, earlier, next ? whole_storage(*next)->write_whole(tile.device) : nullptr);
    return next;
  }

  Array line_of(Message states) const {
    const std::int64_t words = words_for(std::ssize(states));
    states.resize(words * size_of(word_type));
    const auto storage = std::make_shared<Storage>(engine, word_type, words);
    receiver_of (*storage)(0, states);
    return make_array(engine, stored({words}, storage));
  }
};

Message states_in(const Array& line, std::int64_t bytes) {
  Message states(line.size() * size_of(word_type));
  line.read(word_type, states);
  states.resize(bytes);
  return states;
}

class SharedScan {
 public:
  SharedScan(const Communicator& communicator, const TileScan& scan)
      : communicator_(communicator), scan_(scan), walk_(*scan.engine, communicator, scan.work) {}

  void run() {
    ScanPlan plan = plan_scan(communicator_, walk_, scan_.work.domain.extents, scan_.axis);
    for (std::vector<Box>& tiles : plan.pieces) pieces_.push_back({std::move(tiles)});
    std::int64_t items = 0;
    for (const Piece& piece : pieces_) {
      for (const Box& box : piece.tiles) items += count_items(box.extents) * (is_last(piece) ? 1 : 2);
    }
    walk_.turns().keep_to_own(items);

    PackWork without_target = scan_.work;
    without_target.target = nullptr;
    for (Piece& piece : pieces_) {
      if (!is_last(piece)) add_turns(piece, without_target);
    }
    walk_.turns().finish();
    exchange_prefixes(plan.chains);
    for (Piece& piece : pieces_) add_turns(piece, scan_.work);
    walk_.turns().finish();
  }

 private:
  struct Piece {
    std::vector<Box> tiles{};
    std::optional<Array> carry{};
  };

  bool is_last(const Piece& piece) const { return scan_.closes(piece.tiles.back()); }

  /// With a target it scans the piece from its carry, and without one it leaves the piece's total there.
  void add_turns(Piece& piece, const PackWork& work) {
    for (const Box& next : piece.tiles) {
      const Owner owner = walk_.owner_of(next);
      const bool wants_carry = !work.target || &next != &piece.tiles.back();
      walk_.turns().add(next, owner, [this, &piece, &work, owner, wants_carry](const Box& box) {
        KernelForm form = walk_.form(owner.device);
        if (!work.target) {
          form.targets = 0;
          form.access.pop_back();
        }
        PackTile tile(*scan_.engine, *scan_.engine->devices()[owner.device], work, form, box);
        piece.carry = scan_(tile, piece.carry, wants_carry);
        tile.release();
      });
    }
  }

  void exchange_prefixes(const std::vector<Chain>& chains) {
    std::vector<Message> totals;
    for (Piece& piece : pieces_) {
      const std::optional<Array> total = std::exchange(piece.carry, std::nullopt);
      totals.push_back(total ? states_in(*total, scan_.carry_bytes(piece.tiles.back())) : Message());
    }
    // Ranks whose plans differ would wait for states that never come.
    communicator_.messenger().vote();
    const std::int64_t fan = std::clamp<std::int64_t>(
        scan_.engine->plan().chunk_bytes() / scan_.kernels.state_bytes, 2, widest_fan);
    std::ptrdiff_t done = 0;
    for (const Chain& chain : chains) {
      const auto first = totals.begin() + done;
      for (Message& prefix :
           prefixes_of(communicator_.messenger(), chain, {first, first + std::ssize(chain.own)}, fan,
                       std::bind_front(&SharedScan::scan_states, this))) {
        Piece& piece = pieces_[done++];
        if (!prefix.empty()) piece.carry = scan_.line_of(std::move(prefix));
      }
    }
  }

  void scan_states(std::vector<Message>& states) const {
    const std::int64_t bytes = std::ssize(states[0]);
    Message table;
    for (const Message& row : states) table.insert(table.end(), row.begin(), row.end());
    const Array line = scan_.line_of(table);
    runtime::Device& device = *scan_.engine->devices().front();
    scan_.kernels.scan_states(device, whole_storage(line)->write_whole(device), std::ssize(states),
                              bytes / scan_.kernels.state_bytes);
    table = states_in(line, std::ssize(table));
    for (std::int64_t row = 0; row < std::ssize(states); ++row)
      std::copy_n(table.begin() + row * bytes, bytes, states[row].begin());
  }

  const Communicator& communicator_;
  const TileScan& scan_;
  TileWalk walk_;
  std::vector<Piece> pieces_;
};

/// A rank keeps the totals of all its tiles, and a row of wide ones is a large part of its tile.
bool has_small_totals(const TileScan& scan) {
  constexpr std::int64_t least_share = 64;
  const Shape& extents = scan.work.domain.extents;
  const std::int64_t columns =
      count_items({extents.begin() + static_cast<std::ptrdiff_t>(scan.axis) + 1, extents.end()});
  const std::int64_t chunk_bytes = scan.work.target->chunk_items() * item_bytes(scan.work.target->dtype());
  return columns == 1 || columns * scan.kernels.state_bytes * least_share <= chunk_bytes;
}

}  // namespace

void scan_tiles(const std::shared_ptr<Engine>& engine, const PackWork& work, std::size_t axis,
                const ScanKernels& kernels) {
  const TileScan scan{engine, work, axis, kernels};
  if (engine->is_shared() && work.target->size() > 0 && has_small_totals(scan)) {
    return with_communicator(*engine,
                             [&](const Communicator& communicator) { SharedScan(communicator, scan).run(); });
  }
  Carry carry(engine);
  const auto scan_in_turn = [&](PackTile& tile) {
    const std::optional<Array> earlier = scan.opens(tile.box) ? std::nullopt : std::optional(carry.take());
    if (std::optional<Array> later = scan(tile, earlier, !scan.closes(tile.box)))
      carry.give(std::move(*later));
  };
  for_each_tile(*engine, work, scan_in_turn, &carry);
}

}  // namespace tilecl::detail

#include "host/passes/compaction_pass.hpp"

#include <cstring>
#include <deque>

#include "host/core/shape.hpp"
#include "host/driver/affinity.hpp"
#include "host/driver/map_pass.hpp"
#include "host/graph/execute.hpp"
#include "host/graph/inference.hpp"

namespace tilecl::detail {
namespace {

/// Each tile keeps its values in a piece that has room for all of them. The pieces are appended to the result
/// in order, so the count so far is relayed from tile to tile.
class KeptPass final : Relay {
 public:
  KeptPass(const std::shared_ptr<Engine>& engine, Expression expression, const Keep& keep)
      : Relay(engine),
        keep_(keep),
        result_(std::make_shared<Storage>(engine, expression.dtype(), count_items(expression.shape),
                                          Storage::Reserved{})),
        work_(in_c_order(std::move(expression))) {
    work_.scratch_bytes = engine->plan().chunk_bytes() / result_->chunk_items();
  }

  Array run() {
    for_each_tile(
        *engine(), work_, [this](PackTile& tile) { run_tile(tile); }, this);
    const std::int64_t count = -least_of_ranks(*engine(), -count_);
    const Expression kept = Expression::load({count}, {result_, {0, {1}}});
    // A few values should not hold on to a large buffer.
    const bool is_sparse = 4 * count < std::min(result_->size(), result_->chunk_items());
    return make_array(engine(), is_sparse ? computed(engine(), kept) : kept);
  }

 private:
  struct Piece {
    std::shared_ptr<Storage> values;
    std::shared_ptr<runtime::Readback> count;
    std::size_t device;
  };

  void run_tile(PackTile& tile) {
    const std::int64_t size = count_items(tile.box.extents);
    const auto values =
        size == result_->size() ? result_ : std::make_shared<Storage>(engine(), result_->dtype(), size);
    const runtime::Buffer count = tile.device.allocate(sizeof(std::uint32_t));
    keep_(tile, values->write_on(0, tile.device), count);
    pieces_.push_back(
        {values, tile.device.read_later(count, sizeof(std::uint32_t)), *Affinity::current(*engine())});
    tile.release();

    if (const std::optional<Message> earlier = arrival()) count_ = items_in<std::int64_t>(*earlier)[0];
    bool is_last = true;
    for (std::size_t axis = 0; axis < tile.box.first.size(); ++axis)
      is_last = is_last && tile.box.first[axis] + tile.box.extents[axis] == work_.domain.extents[axis];
    // Counts are read a tile later, so that no device waits for the host.
    append_until(is_last ? 0 : engine()->devices().size());
  }

  std::optional<Message> release() override {
    append_until(0);
    return message_of(std::array{count_});
  }

  void append_until(std::size_t left) {
    for (; pieces_.size() > left; pieces_.pop_front()) {
      const Piece& piece = pieces_.front();
      std::uint32_t kept = 0;
      std::memcpy(&kept, piece.count->bytes().data(), sizeof kept);
      if (piece.values != result_) {
        const Affinity affinity(*engine(), piece.device);
        map_into(*engine(), Expression::load({kept}, {piece.values, {0, {1}}}), result_, {count_, {1}});
      }
      count_ += kept;
    }
  }

  const Keep& keep_;
  std::shared_ptr<Storage> result_;
  PackWork work_;
  std::deque<Piece> pieces_;
  std::int64_t count_ = 0;
};

}  // namespace

Array kept_items(const std::shared_ptr<Engine>& engine, Expression expression, const Keep& keep) {
  require_values(*engine);
  return KeptPass(engine, std::move(expression), keep).run();
}

}  // namespace tilecl::detail

#include "host/passes/compaction_pass.hpp"

#include <cstring>
#include <deque>

#include "host/core/shape.hpp"
#include "host/driver/map_pass.hpp"
#include "host/graph/evaluate.hpp"
#include "host/passes/publication.hpp"

namespace tilecl::detail {
namespace {

/// Each tile keeps its values in a piece that has room for all of them, and the pieces are then joined.
class KeptPass {
 public:
  KeptPass(std::shared_ptr<Engine> engine, Expression expression, const Keep& keep)
      : engine_(std::move(engine)),
        keep_(keep),
        dtype_(expression.dtype()),
        size_(count_items(expression.shape)),
        work_(in_c_order(std::move(expression))) {
    work_.scratch_bytes = engine_->chunk_bytes() / engine_->chunk_items(dtype_);
  }

  Array run() {
    if (engine_->is_shared()) return run_on_ranks();
    for_each_tile(*engine_, work_, [this](PackTile& tile) {
      start(tile);
      // Counts are read a tile later, so that no device waits for the host.
      append_until(engine_->devices().size());
    });
    append_until(0);
    if (!result_) result_ = std::make_shared<Storage>(engine_, dtype_, 0);
    const Expression kept = Expression::load({count_}, {result_, {0, {1}}});
    // A few values should not hold on to a large buffer.
    if (4 * count_ >= std::min(result_->size(), result_->chunk_items())) return make_array(engine_, kept);
    const auto fitted = std::make_shared<Storage>(engine_, dtype_, count_);
    map_into(*engine_, kept, fitted, {0, {1}});
    return make_array(engine_, stored({count_}, fitted));
  }

 private:
  struct Piece {
    std::shared_ptr<Storage> values;
    std::shared_ptr<runtime::Readback> count;
    std::size_t device;
    Shape place;  ///< Of its tile.

    Expression kept() const {
      std::uint32_t items = 0;
      std::memcpy(&items, count->bytes().data(), sizeof items);
      return Expression::load({items}, {values, {0, {1}}});
    }
  };

  /// No piece knows its place before all the ranks have counted.
  Array run_on_ranks() {
    std::vector<Publication> own;
    for_each_tile(*engine_, work_, [&](PackTile& tile) {
      start(tile);
      own.push_back({pieces_.back().place, make_array(engine_, pieces_.back().kept())});
      whole_storage(own.back().items);
      pieces_.clear();
    });
    std::vector<Publication> all = published(engine_, std::move(own));
    for (Publication& piece : all) piece.place = {std::exchange(count_, count_ + piece.items.size())};
    result_ = std::make_shared<Storage>(engine_, dtype_, count_);
    put_together(result_, {count_}, all);
    return make_array(engine_, stored({count_}, result_));
  }

  void start(PackTile& tile) {
    const auto values = std::make_shared<Storage>(engine_, dtype_, count_items(tile.box.extents));
    const runtime::Buffer count = tile.device.allocate(sizeof(std::uint32_t));
    keep_(tile, *values, count);
    pieces_.push_back({values, tile.device.read_later(count, sizeof(std::uint32_t)),
                       *engine_->pinned_device(), tile.box.first});
    tile.release();
  }

  void append_until(std::size_t left) {
    for (; pieces_.size() > left; pieces_.pop_front()) {
      const Piece& piece = pieces_.front();
      const Expression kept = piece.kept();
      if (piece.values->size() == size_) {
        result_ = piece.values;
      } else {
        if (!result_) result_ = std::make_shared<Storage>(engine_, dtype_, size_, Storage::Reserved{});
        const Engine::Pin pin(*engine_, piece.device);
        map_into(*engine_, kept, result_, {count_, {1}});
      }
      count_ += kept.shape[0];
    }
  }

  std::shared_ptr<Engine> engine_;
  const Keep& keep_;
  DType dtype_;
  std::int64_t size_;
  PackWork work_;
  std::deque<Piece> pieces_;
  std::shared_ptr<Storage> result_;
  std::int64_t count_ = 0;
};

}  // namespace

Array kept_items(const std::shared_ptr<Engine>& engine, Expression expression, const Keep& keep) {
  return KeptPass(engine, std::move(expression), keep).run();
}

}  // namespace tilecl::detail

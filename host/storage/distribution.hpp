#pragma once

#include <optional>

#include "host/cluster/ranks.hpp"
#include "host/core/rank_map.hpp"
#include "host/core/region.hpp"
#include "host/storage/chunk_table.hpp"

namespace tilecl::detail {

/// Knows which ranks hold a storage's items, and fetches those that this rank lacks. A storage that is one
/// process's own lacks nothing.
class Distribution final : public SharedItems {
 public:
  explicit Distribution(ChunkTable& chunks) : chunks_(chunks) {}
  /// For a copy of the other's chunks.
  Distribution(ChunkTable& chunks, const Distribution& other) : chunks_(chunks), maps_(other.maps_) {}
  Distribution(const Distribution&) = delete;
  Distribution& operator=(const Distribution&) = delete;

  /// Makes a storage that is made in step known to all ranks, until withdraw().
  void share();
  void withdraw();

  /// It is null unless all ranks know the storage.
  const RankMap* holders() const { return maps_ ? &maps_->holders : nullptr; }
  /// The holders without their gaps. It is null if they have a long gap at the start. After ranks have listed
  /// their writes, the first call takes time for each tile.
  const Ownership* owners();
  /// It is null unless the holders follow one.
  const Deal* deal() const { return maps_ && maps_->owners ? maps_->owners->as_deal() : nullptr; }
  bool lacks(Interval interval) const { return maps_ && maps_->missing.has_any(interval); }
  /// This rank has each of the pieces whole, or one other rank has.
  std::vector<Piece> split_at_holders(const Region& region) const;

  /// The packed items of such pieces of other ranks.
  std::vector<Message> fetch(const std::vector<Region>& regions) const;
  /// Hands items to the host, whichever ranks hold them.
  void read(std::int64_t first, std::int64_t count, const runtime::Sink& sink) const;
  /// Keeps a copy of those items in the chunks.
  void bring(Interval interval);
  /// Brings the items, and makes this rank their holder.
  void take(Interval interval);
  /// Makes this rank the holder of items that it is going to overwrite. No other may write between them.
  void claim(const Region& region);
  /// As Ranks::expect_writes(). If the writers have only a view of the items, each is expected to write among
  /// those that it holds.
  void expect_writes(const Ownership& writers);

  std::int64_t size() const override { return chunks_.size(); }
  Message packed(const Region& region) const override;
  void pass_to(int rank, Interval interval) override;
  void pass_to(const Ownership& owners) override;
  void invalidate() override;

 private:
  struct Maps {
    std::int64_t id = 0;
    /// The last rank to have written each item, which is the same on all ranks. The other items lie with
    /// everyone, as in a file.
    RankMap holders{};
    /// Where to ask for the items that this rank has no copy of.
    RankMap missing{};
    std::optional<Ownership> owners{};
    bool are_owners_stale = false;
  };

  Ranks& ranks() const { return *chunks_.engine().ranks(); }
  void claim(Interval interval);
  void drop_missing_chunks(Interval interval);

  ChunkTable& chunks_;
  std::optional<Maps> maps_;
};

}  // namespace tilecl::detail

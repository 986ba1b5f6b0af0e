#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace tilecl::detail {

/// Items of a storage, from `begin` up to `end`.
struct Stretch {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

inline constexpr int no_rank = -1;

/// A rank for each item of a storage.
class RankMap {
 public:
  struct Entry {
    Stretch stretch;
    int rank;
  };

  void set(Stretch stretch, int rank);
  /// The longest stretch with one rank around the item.
  Entry at(std::int64_t item) const;
  /// The parts of the stretch that have a rank.
  std::vector<Entry> within(Stretch stretch) const;
  bool has_any(Stretch stretch) const;
  /// Whether some item of the stretch has no rank.
  bool has_gap(Stretch stretch) const;

 private:
  std::map<std::int64_t, int> starts_{{0, no_rank}};  ///< Neighbours differ.
};

/// Where the items of a storage lie that all ranks know.
struct Holdings {
  std::int64_t id = 0;
  /// The last to have written each item, which is the same on all ranks. The others lie with everyone, as in
  /// a file.
  RankMap holders{};
  /// Where to ask for the items that this rank has no copy of.
  RankMap missing{};
};

}  // namespace tilecl::detail

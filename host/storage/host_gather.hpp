#pragma once

#include <map>
#include <vector>

#include "host/core/region.hpp"
#include "host/storage/chunk_table.hpp"

namespace tilecl::detail {

/// Packs a region on the host, from the chunks' copies in memory or in files. This rank has to hold it.
/// It is a runtime::Fill.
class HostGather {
 public:
  HostGather(ChunkTable& chunks, Region region, const std::vector<Piece>& pieces);

  void operator()(std::uint64_t at, std::span<std::byte> packed) const;

 private:
  const runtime::Monitor& monitor_;
  Region region_;
  std::int64_t item_bytes_;
  std::int64_t chunk_items_;
  std::int64_t storage_size_;
  std::map<std::int64_t, runtime::Chunk::Home> homes_;
};

}  // namespace tilecl::detail

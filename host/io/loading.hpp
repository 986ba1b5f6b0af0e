#pragma once

#include <array>
#include <functional>
#include <mutex>
#include <tilecl/io.hpp>

#include "host/io/block_cache.hpp"
#include "host/io/input_file.hpp"
#include "host/io/items.hpp"

namespace tilecl::detail {

/// No stream of deflate grows by more than this.
inline constexpr std::uint64_t most_inflation = 1032;

/// Keeps the last few things that were costly to make, for the reads that follow. Any thread may use it.
class Recent {
 public:
  void keep(std::shared_ptr<const void> thing);

 private:
  std::mutex mutex_;
  std::array<std::shared_ptr<const void>, 4> things_;
  std::size_t next_ = 0;
};

/// Bytes of which any part costs much of the whole, unless they were read a moment ago.
class PackedBytes : public runtime::Store {
 public:
  virtual bool is_warm() const = 0;
};

/// Writes all the bytes of an array, in order.
using Decode = std::function<void(const runtime::Sink&)>;

/// What the readers of one load() share.
struct Loading {
  Engine& engine;
  const LoadOptions& options;
  bool is_stacked = false;
  bool unpacks = false;  ///< Whether NetCDF's attributes apply to the current file.
  std::shared_ptr<Recent> archives = std::make_shared<Recent>();
  std::shared_ptr<Recent> members = std::make_shared<Recent>();
  std::shared_ptr<BlockCache> blocks = std::make_shared<BlockCache>();
  mutable std::shared_ptr<PackedBytes> last_decoded{};

  /// For bytes that cannot be read in any order. Alone, they are decoded now, into host memory or a spill
  /// file; in a stack, whenever they are needed.
  std::shared_ptr<const runtime::Store> decoded(std::uint64_t bytes, Decode decode) const;

  /// Work across a stack comes back to each member for every tile. Such a member is then unpacked for good,
  /// into host memory or a spill file.
  std::shared_ptr<const runtime::Store> kept_if_revisited(std::uint64_t size,
                                                          std::shared_ptr<const PackedBytes> bytes) const;
};

using SharedFile = std::shared_ptr<const InputFile>;

// A file for each format. One with keys gives all that match.
std::vector<Items> read_npy(const SharedFile& file, const Loading& loading);
std::vector<Items> read_npz(const SharedFile& file, const Loading& loading);
std::vector<Items> read_hdf5(const SharedFile& file, const Loading& loading);
std::vector<Items> read_png(const SharedFile& file, const Loading& loading);
std::vector<Items> read_tiff(const SharedFile& file, const Loading& loading);
std::vector<Items> read_jpeg(const SharedFile& file, const Loading& loading);
std::vector<Items> read_recording(const SharedFile& file, const Loading& loading);
std::vector<Items> read_matrix_market(const SharedFile& file, const Loading& loading);
std::vector<Items> read_raw(const SharedFile& file, const Loading& loading);

/// Nothing if the Matrix Market file holds a dense matrix.
std::optional<Sparse> read_coordinates(const Context& context, const SharedFile& file,
                                       const LoadOptions& options);

std::vector<std::string> npz_keys(const SharedFile& file);
/// Nothing unless SciPy's save_npz has written the file.
std::optional<Sparse> read_sparse_npz(const Context& context, const SharedFile& file,
                                      const LoadOptions& options);

}  // namespace tilecl::detail

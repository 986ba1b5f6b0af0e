#pragma once

#include <functional>
#include <tilecl/io.hpp>

#include "runtime/base/file.hpp"

namespace tilecl::detail {

/// An array on its way into a file.
struct Saved {
  Array items;
  SaveOptions options;
  std::int64_t code_columns = INT64_MAX;  ///< How many were read with these labels, if that is known.
  std::vector<Array> columns{};           ///< Of a table, each with its own type. `items` is the first.
  std::optional<Sparse> matrix{};         ///< `items` is its data.
};

void write_npy(const Saved& saved, const runtime::File& file);
void write_raw(const Saved& saved, const runtime::File& file);
void write_png(const Saved& saved, const runtime::File& file);
void write_tiff(const Saved& saved, const runtime::File& file);
void write_wav(const Saved& saved, const runtime::File& file);
void write_json(const Saved& saved, const runtime::File& file);
void write_table(const Saved& saved, const runtime::File& file);
void write_npz(const std::vector<Saved>& arrays, const runtime::File& file);

/// Fetches the pixels, and gives what write_png() then does with them. That needs no context.
std::function<void(const runtime::File&)> png_encoder(const Saved& saved);

/// Other datasets of the file that the draft replaces are kept.
void write_hdf5(const std::vector<Saved>& datasets, const runtime::DraftFile& draft);

// These refuse an array that the format cannot hold.
void check_png(const Saved& saved);
void check_tiff(const Saved& saved);
void check_wav(const Saved& saved);
void check_table(const Saved& saved, const std::filesystem::path& path);

/// Writes the items in C order from `start` on. Each rank writes its part.
void write_items_at(const Array& x, const runtime::File& file, std::uint64_t start);

/// Hands over the items as `dtype`, in C order and in whole runs of `run` items.
void in_order(const Array& x, DType dtype, std::int64_t run,
              const std::function<void(std::span<const std::byte>)>& take);

/// Collects bytes, and writes them in large pieces.
class Appender {
 public:
  explicit Appender(const runtime::File& file) : file_(file) {}

  void add(std::string_view text) {
    pending_ += text;
    if (pending_.size() >= std::size_t{1} << 20) flush();
  }

  void flush() {
    file_.write(written_, std::as_bytes(std::span(pending_)));
    written_ += pending_.size();
    pending_.clear();
  }

 private:
  const runtime::File& file_;
  std::string pending_;
  std::uint64_t written_ = 0;
};

}  // namespace tilecl::detail

#pragma once

#include <string>

#include "host/io/input_file.hpp"

struct z_stream_s;  // NOLINT(readability-identifier-naming): the name is the library's.

namespace tilecl::detail::table {

/// Whether its name ends in .gz.
bool is_gzipped(const InputFile& file);

/// Unpacks a file of one or more gzip members, from front to back.
class Gunzip {
 public:
  explicit Gunzip(const InputFile& file);

  /// Fills `bytes`, unless the file ends first, and returns their count.
  std::size_t read(std::span<char> bytes);
  /// How much of the file it has used. That is its size only at the end.
  std::uint64_t position() const;

 private:
  void read_more();
  void pass_padding();

  const InputFile& file_;
  std::shared_ptr<z_stream_s> stream_;
  std::string packed_;
  std::uint64_t at_ = 0;
  bool has_ended_ = false;
};

}  // namespace tilecl::detail::table

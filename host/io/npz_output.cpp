#include <algorithm>
#include <cstring>
#include <deque>
#include <tilecl/reshape.hpp>

#include "host/graph/node.hpp"
#include "host/io/file_cursor.hpp"
#include "host/io/libraries/zip.hpp"
#include "host/io/npy_header.hpp"
#include "host/io/writers.hpp"

namespace tilecl::detail {
namespace {

zip_int64_t commands(std::initializer_list<zip_source_cmd_t> list) {
  zip_int64_t mask = 0;
  for (const zip_source_cmd_t command : list) mask |= zip_int64_t{1} << command;
  return mask;
}

zip_int64_t report_size(void* data, std::uint64_t size) {
  // A fixed day, early in 1980, so that equal arrays give equal files.
  constexpr std::time_t day = 315705600;
  zip_stat_t& status = *static_cast<zip_stat_t*>(data);
  status.valid |= ZIP_STAT_SIZE | ZIP_STAT_MTIME;
  status.size = size;
  status.mtime = day;
  return sizeof status;
}

zip_int64_t report_failure(void* data) {
  const std::array<int, 2> codes{ZIP_ER_INTERNAL, 0};
  std::memcpy(data, codes.data(), sizeof codes);
  return sizeof codes;
}

/// The new archive, as libzip writes it into a FileCursor.
zip_int64_t serve_archive(void* file, void* data, zip_uint64_t size, zip_source_cmd_t command) {
  FileCursor& cursor = *static_cast<FileCursor*>(file);
  switch (command) {
    case ZIP_SOURCE_SUPPORTS:
      return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_STAT:
      return report_size(data, 0);
    case ZIP_SOURCE_ERROR:
      return report_failure(data);
    case ZIP_SOURCE_WRITE:
      return cursor.write(data, static_cast<std::int64_t>(size));
    case ZIP_SOURCE_TELL_WRITE:
      return cursor.position();
    case ZIP_SOURCE_SEEK_WRITE: {
      const auto& place = *static_cast<zip_source_args_seek_t*>(data);
      return std::min<zip_int64_t>(cursor.seek(place.offset, place.whence), 0);
    }
    default:
      return 0;
  }
}

/// A .npy file that is computed piece by piece, as libzip asks for it.
class NewMember {
 public:
  NewMember(std::string key, std::string start, const std::optional<Array>& items = {})
      : entry_(std::move(key) + ".npy"), piece_(std::move(start)), size_(piece_.size()) {
    if (!items) return;
    line_ = reshape(*items, {items->size()});
    size_ += items->size() * size_of(items->dtype());
  }
  NewMember(std::string key, const Array& x)
      : NewMember(std::move(key), npy_prefix(x.dtype(), x.shape()), x) {}

  const std::string& entry() const { return entry_; }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

  static zip_int64_t serve(void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    NewMember& member = *static_cast<NewMember*>(self);
    if (command == ZIP_SOURCE_SUPPORTS)
      return commands({ZIP_SOURCE_OPEN, ZIP_SOURCE_READ, ZIP_SOURCE_CLOSE, ZIP_SOURCE_STAT, ZIP_SOURCE_ERROR,
                       ZIP_SOURCE_FREE});
    if (command == ZIP_SOURCE_STAT) return report_size(data, member.size_);
    if (command == ZIP_SOURCE_ERROR) return report_failure(data);
    try {
      return command == ZIP_SOURCE_READ ? member.read(static_cast<char*>(data), size) : 0;
    } catch (...) {
      member.error_ = std::current_exception();
      return -1;
    }
  }

 private:
  zip_int64_t read(char* bytes, std::size_t most) {
    constexpr std::int64_t step = 1 << 20;
    if (used_ == piece_.size() && line_ && next_ < line_->size()) {
      engine_of(*line_)->monitor().check();
      const Array part = (*line_)[Slice{next_, next_ + step}];
      piece_.resize(part.size() * size_of(part.dtype()));
      part.read(part.dtype(), std::as_writable_bytes(std::span(piece_)));
      next_ += step;
      used_ = 0;
    }
    const std::size_t count = piece_.copy(bytes, most, used_);
    used_ += count;
    return static_cast<zip_int64_t>(count);
  }

  std::string entry_;
  std::string piece_;
  std::uint64_t size_;
  std::size_t used_ = 0;
  std::optional<Array> line_;
  std::int64_t next_ = 0;
  std::exception_ptr error_;
};

/// As SciPy's save_npz writes a csr_array.
void add_matrix(std::deque<NewMember>& members, const Saved& saved) {
  const Sparse& matrix = *saved.matrix;
  const std::string shape(reinterpret_cast<const char*>(matrix.shape().data()), 2 * sizeof(std::int64_t));
  members.emplace_back("indices", matrix.indices());
  members.emplace_back("indptr", matrix.indptr());
  members.emplace_back("format", npy_prefix("|S3", {}) + "csr");
  members.emplace_back("shape", npy_prefix(DType::int64, {2}) + shape);
  members.emplace_back("data", saved.items);
  members.emplace_back("_is_array", npy_prefix(DType::boolean, {}) + '\1');
}

}  // namespace

void write_npz(const std::vector<Saved>& arrays, const runtime::File& file) {
  std::deque<NewMember> members;
  for (const Saved& saved : arrays) {
    if (saved.matrix && arrays.size() > 1)
      refuse("a sparse matrix cannot share {} with other outputs", file.name());
    if (saved.matrix) {
      add_matrix(members, saved);
    } else {
      members.emplace_back(saved.options.key.empty() ? "data" : saved.options.key, saved.items);
    }
  }

  FileCursor cursor(file);
  zip_source_t* target = zip_source_function_create(serve_archive, &cursor, nullptr);
  std::unique_ptr<zip_t, decltype(&::zip_discard)> zip(
      zip_open_from_source(target, ZIP_CREATE | ZIP_TRUNCATE, nullptr), zip_discard);
  if (!zip) {
    zip_source_free(target);
    throw std::bad_alloc();
  }
  const auto check = [&](bool has_succeeded) {
    if (has_succeeded) return;
    cursor.rethrow();
    for (const NewMember& member : members) member.rethrow();
    refuse("cannot write {}: {}", file.name(), zip_strerror(zip.get()));
  };
  for (NewMember& member : members) {
    zip_source_t* source = zip_source_function_create(NewMember::serve, &member, nullptr);
    const zip_int64_t index = zip_file_add(zip.get(), member.entry().c_str(), source, ZIP_FL_ENC_UTF_8);
    if (index < 0) zip_source_free(source);
    check(index >= 0 && zip_set_file_compression(zip.get(), index, ZIP_CM_STORE, 0) == 0);
  }
  check(zip_close(zip.get()) == 0);
  // Closing has freed it.
  std::ignore = zip.release();
}

}  // namespace tilecl::detail

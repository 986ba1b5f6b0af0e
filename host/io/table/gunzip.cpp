#include "host/io/table/gunzip.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "host/core/refuse.hpp"
#include "host/io/libraries/zlib.hpp"

namespace tilecl::detail::table {

bool is_gzipped(const InputFile& file) {
  return boost::iends_with(file.name(), ".gz", std::locale::classic());
}

Gunzip::Gunzip(const InputFile& file) : file_(file), has_ended_(file.size() == 0) {
  constexpr int with_gzip_header = 16;
  auto stream = std::make_unique<z_stream>();
  if (inflateInit2(stream.get(), MAX_WBITS + with_gzip_header) != Z_OK) throw std::bad_alloc();
  stream_.reset(stream.release(), [](z_stream* used) {
    inflateEnd(used);
    delete used;
  });
}

void Gunzip::read_more() {
  packed_.resize(std::min<std::uint64_t>(file_.size() - at_, 1 << 17));
  file_.read(at_, std::as_writable_bytes(std::span(packed_)));
  at_ += packed_.size();
  stream_->next_in = reinterpret_cast<Bytef*>(packed_.data());
  stream_->avail_in = packed_.size();
}

/// Zeros may follow a member.
void Gunzip::pass_padding() {
  for (;; ++stream_->next_in, --stream_->avail_in) {
    if (stream_->avail_in == 0) read_more();
    has_ended_ = stream_->avail_in == 0;
    if (has_ended_ || *stream_->next_in != 0) return;
  }
}

std::size_t Gunzip::read(std::span<char> bytes) {
  z_stream& stream = *stream_;
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_out = bytes.size();
  while (stream.avail_out > 0 && !has_ended_) {
    if (stream.avail_in == 0) read_more();
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status == Z_BUF_ERROR)
      refuse("{} is truncated: it ends within its gzip stream; copy it again", file_.name());
    if (status != Z_OK && status != Z_STREAM_END)
      refuse("{} is damaged, or not gzipped: {}; copy it again or, if it is plain text, drop the .gz",
             file_.name(), stream.msg != nullptr ? stream.msg : "it cannot be unpacked");
    if (status == Z_OK) continue;
    inflateReset(&stream);
    pass_padding();
  }
  return bytes.size() - stream.avail_out;
}

std::uint64_t Gunzip::position() const {
  return has_ended_ ? file_.size() : std::min(at_ - stream_->avail_in, file_.size() - 1);
}

}  // namespace tilecl::detail::table

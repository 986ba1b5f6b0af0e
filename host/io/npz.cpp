#include <unistd.h>
#include <algorithm>

#include "host/engine/engine.hpp"
#include "host/io/libraries/zip.hpp"
#include "host/io/loading.hpp"
#include "host/io/npy_header.hpp"
#include "host/io/patterns.hpp"

namespace tilecl::detail {
namespace {

using Zip = std::shared_ptr<zip_t>;

/// One thread at a time may use it.
class Archive {
 public:
  Archive(SharedFile file, std::shared_ptr<Recent> recent)
      : file_(std::move(file)), recent_(std::move(recent)) {}

  std::mutex& mutex() { return mutex_; }
  const InputFile& file() const { return *file_; }

  Zip open() {
    const auto file = file_->open();
    if (Zip zip = zip_.lock()) return zip;
    int code = 0;
    const int descriptor = dup(file->descriptor());
    zip_t* opened = zip_fdopen(descriptor, 0, &code);
    if (opened == nullptr) {
      close(descriptor);
      refuse("{} is truncated, or no zip archive as numpy.savez writes; copy or save it again",
             file_->name());
    }
    Zip zip(opened, zip_discard);
    zip_ = zip;
    recent_->keep(zip);
    return zip;
  }

 private:
  SharedFile file_;
  std::shared_ptr<Recent> recent_;
  std::mutex mutex_;
  std::weak_ptr<zip_t> zip_;
};

/// Reads from the front.
class Member {
 public:
  Member(Archive& archive, const std::string& entry, const LoadOptions& options)
      : lock_(archive.mutex()),
        zip_(archive.open()),
        name_(fmt::format("{} in {}", entry, archive.file().name())),
        stream_(zip_fopen(zip_.get(), entry.c_str(), 0), zip_fclose) {
    zip_stat_t status{};
    if (!stream_ || zip_stat(zip_.get(), entry.c_str(), 0, &status) != 0) damaged(zip_strerror(zip_.get()));
    const std::uint64_t growth = status.comp_method == ZIP_CM_STORE ? 1 : most_inflation;
    const std::uint64_t size =
        std::min(status.size, std::min(status.comp_size, archive.file().size()) * growth);
    header_ = read_npy_header(
        name_, size, [&](std::uint64_t /*at*/, std::span<std::byte> bytes) { read(bytes); }, options);
  }

  const NpyHeader& header() const { return header_; }

  void decode(const runtime::Sink& sink) {
    const std::uint64_t size = header_.stored_bytes;
    std::vector<std::byte> piece;
    for (std::uint64_t at = 0; at < size; at += piece.size()) {
      piece.resize(std::min<std::uint64_t>(size - at, 1 << 20));
      read(piece);
      sink(at, piece);
    }
    // The checksum is tested by the read that finds the end.
    for (piece.resize(runtime::page_bytes); read_some(piece) > 0;) continue;
  }

 private:
  [[noreturn]] void damaged(const char* cause) const { refuse("cannot read {}: {}", name_, cause); }

  std::size_t read_some(std::span<std::byte> bytes) {
    const zip_int64_t count = zip_fread(stream_.get(), bytes.data(), bytes.size());
    if (count < 0) damaged(zip_file_strerror(stream_.get()));
    return count;
  }

  void read(std::span<std::byte> bytes) {
    if (read_some(bytes) < bytes.size()) damaged("it is truncated");
  }

  std::lock_guard<std::mutex> lock_;
  Zip zip_;
  std::string name_;
  std::unique_ptr<zip_file_t, decltype(&::zip_fclose)> stream_;

  NpyHeader header_;
};

constexpr std::string_view ending = ".npy";

std::vector<std::string> keys_in(const Zip& zip) {
  std::vector<std::string> keys;
  for (zip_int64_t index = 0; index < zip_get_num_entries(zip.get(), 0); ++index) {
    const char* name = zip_get_name(zip.get(), index, 0);
    const std::string_view entry = name != nullptr ? name : "";
    if (entry.ends_with(ending)) keys.emplace_back(entry.substr(0, entry.size() - ending.size()));
  }
  return keys;
}

}  // namespace

std::vector<std::string> npz_keys(const SharedFile& file) {
  return keys_in(Archive(file, std::make_shared<Recent>()).open());
}

std::vector<Items> read_npz(const SharedFile& file, const Loading& loading) {
  const auto archive = std::make_shared<Archive>(file, loading.archives);
  const std::vector<std::string> keys = keys_in(archive->open());
  const std::string& wanted = loading.options.key;
  std::vector<std::string> chosen = wanted.empty() && keys.size() == 1 ? keys : names_matching(wanted, keys);
  if (chosen.empty() && wanted.ends_with(ending))
    chosen = names_matching(wanted.substr(0, wanted.size() - ending.size()), keys);
  if (chosen.empty()) refuse_key(file->name(), wanted, keys);
  if (std::ranges::adjacent_find(chosen) != chosen.end())
    refuse("{} holds two members of one name", file->name());

  const auto choice = std::make_shared<LoadOptions>(loading.options);
  std::vector<Items> members;
  for (std::string& entry : chosen) {
    loading.engine.monitor().check();
    entry += ending;
    const NpyHeader header = Member(*archive, entry, loading.options).header();
    members.push_back(header.over(loading.decoded(header.stored_bytes, [=](const runtime::Sink& sink) {
      Member(*archive, entry, *choice).decode(sink);
    })));
  }
  return members;
}

}  // namespace tilecl::detail

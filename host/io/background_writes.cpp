#include "host/io/background_writes.hpp"

#include <boost/scope_exit.hpp>
#include <future>
#include <numeric>

#include "host/graph/evaluate.hpp"
#include "host/graph/execute.hpp"
#include "host/graph/fuse.hpp"
#include "host/io/endings.hpp"
#include "host/io/npy_header.hpp"
#include "host/storage/storage.hpp"
#include "runtime/device/process.hpp"

namespace tilecl::detail {
namespace {

/// A .npy has no bfloat16, and float32 holds each of its numbers.
bool is_widened(const Array& x, Format format) {
  return format == Format::npy && x.dtype() == DType::bfloat16;
}

}  // namespace

struct BackgroundWrites::Write {
  std::filesystem::path target;
  std::unique_ptr<runtime::DraftFile> draft;  ///< The thread that publishes it also closes it.
  std::int64_t bytes = 0;
  std::atomic<std::uint64_t> written = 0;
  std::atomic<bool> has_ended = false;
  // These come last, since their threads use the members above.
  runtime::Buffer buffer;
  std::unique_ptr<runtime::Transfer> transfer;
  std::future<void> encoding;
};

BackgroundWrites::BackgroundWrites(Engine& engine) : engine_(engine) {}

BackgroundWrites::~BackgroundWrites() {
  // Their threads have not followed the fork.
  if (runtime::is_forked()) runtime::abandon(new (std::nothrow) std::list<Write>(std::move(writes_)));
  while (!writes_.empty()) {
    try {
      finish_oldest();
    } catch (...) {
      // The caller is already failing for another reason.
      continue;
    }
  }
}

bool BackgroundWrites::takes(const Saved& saved, const std::filesystem::path& path) const {
  const Format format = output_format(path);
  const Array& x = saved.items;
  return (format == Format::npy || format == Format::raw || format == Format::png) &&
         engine_.ranks() == nullptr && engine_of(x).get() == &engine_ && x.size() > 0 &&
         x.size() <= engine_.plan().chunk_items(is_widened(x, format) ? DType::float32 : x.dtype());
}

void BackgroundWrites::start(const Saved& saved, std::unique_ptr<runtime::DraftFile> draft) {
  // Several files keep the disk busy, but their copies have to fit the room that tiles leave.
  constexpr std::size_t most_writes = 4;
  constexpr std::int64_t share_of_memory = 8;
  const Format format = output_format(draft->file().name());
  const Array x = is_widened(saved.items, format) ? widened_halves(saved.items) : saved.items;
  const std::int64_t bytes = x.size() * item_bytes(x.dtype());
  const auto held_bytes = [&] {
    return std::transform_reduce(writes_.begin(), writes_.end(), bytes, std::plus{},
                                 std::mem_fn(&Write::bytes));
  };
  while (!writes_.empty() &&
         (writes_.size() == most_writes || held_bytes() > engine_.plan().memory_bytes / share_of_memory))
    finish_oldest();

  Write& write = writes_.emplace_back();
  write.target = draft->target();
  write.draft = std::move(draft);
  write.bytes = bytes;
  if (format == Format::png) {
    write.encoding = std::async(std::launch::async, [&write, encode = png_encoder(saved)] {
      BOOST_SCOPE_EXIT_ALL(&) { write.has_ended = true; };
      encode(write.draft->file());
      std::exchange(write.draft, nullptr)->publish();
    });
    return;
  }
  start_download(write, x, format == Format::npy ? npy_prefix(x.dtype(), x.shape()) : "");
}

void BackgroundWrites::start_download(Write& write, const Array& x, const std::string& prefix) {
  const runtime::Sink sink = [&write, prefix](std::uint64_t at, std::span<const std::byte> piece) {
    try {
      if (at == 0) write.draft->file().write(0, std::as_bytes(std::span(prefix)));
      write.draft->file().write(prefix.size() + at, piece);
      if (std::cmp_less(write.written.fetch_add(piece.size()) + piece.size(), write.bytes)) return;
      std::exchange(write.draft, nullptr)->publish();
      write.has_ended = true;
    } catch (...) {
      write.has_ended = true;
      throw;
    }
  };
  engine_.locked([&] {
    // The array itself stays with its one owner and off the host, so that a loop can go on writing it in
    // place.
    const Expression copy = computed(engine_of(x), expression_of(x));
    runtime::Chunk& chunk = copy.inputs[0].storage->chunk(0);
    const auto& devices = engine_.devices();
    const auto holder =
        std::ranges::find_if(devices, [&](const auto& device) { return chunk.is_on(*device); });
    runtime::Device& device = holder != devices.end() ? **holder : *devices.front();
    write.buffer = chunk.read_on(device);
    write.transfer = device.download(write.buffer, 0, write.bytes, sink, runtime::Awaited::late);
  });
}

void BackgroundWrites::finish_oldest() {
  std::list<Write> oldest;
  oldest.splice(oldest.end(), writes_, writes_.begin());
  Write& write = oldest.front();
  if (write.encoding.valid()) return guarded([&] { write.encoding.get(); });
  engine_.locked([&] {
    BOOST_SCOPE_EXIT_ALL(&) { oldest.clear(); };
    if (write.transfer) write.transfer->wait();
  });
}

void BackgroundWrites::finish(const std::filesystem::path& target) {
  while (std::ranges::any_of(writes_, [&](const Write& write) { return write.target == target; }))
    finish_oldest();
}

void BackgroundWrites::finish() {
  while (!writes_.empty()) finish_oldest();
}

void BackgroundWrites::collect() {
  while (!writes_.empty() && writes_.front().has_ended) finish_oldest();
}

}  // namespace tilecl::detail

#include <algorithm>

#include "runtime/base/error.hpp"
#include "runtime/chunk.hpp"
#include "runtime/device/choice.hpp"
#include "runtime/device/discovery.hpp"
#include "tests/support/driver.hpp"
#include "tests/support/support.hpp"

using namespace tilecl::runtime;

namespace {

constexpr std::size_t chunk_bytes = 4096;

/// A device with room for four chunks.
struct Small {
  static Description description() {
    Description device = choose(discover().devices, "").front();
    device.limits = lowered(device.limits, "memory=16KiB");
    return device;
  }

  std::unique_ptr<Chunk> written(int value) {
    auto chunk = std::make_unique<Chunk>(host, chunk_bytes);
    device
        .upload(
            chunk->write_on(device), 0, chunk_bytes,
            [&](std::uint64_t, std::span<std::byte> piece) { std::ranges::fill(piece, std::byte(value)); })
        ->wait();
    return chunk;
  }

  static Tuning tuning() {
    std::vector<std::string> ignored;
    return Tuning(description(), "", ignored);
  }

  Monitor monitor;
  HostMemory host{3 * chunk_bytes, monitor};
  Device device{description(), tuning(), monitor};
};

bool holds(Chunk& chunk, int value) {
  std::atomic<std::size_t> count = 0;
  chunk.read(0, chunk_bytes, [&](std::uint64_t, std::span<const std::byte> piece) {
    count += std::ranges::count(piece, std::byte(value));
  });
  return count == chunk_bytes;
}

}  // namespace

TEST_CASE("the least recently used chunk is evicted, and comes back whole") {
  for (const bool staged : {false, true}) {
    support::Driver driver;
    driver.has_own_memory = staged;
    Small small;
    std::vector<std::unique_ptr<Chunk>> chunks(10);
    for (int value = 0; value < 10; ++value) {
      chunks[value] = small.written(value);
      chunks[0]->read_on(small.device);
    }
    CHECK(chunks[0]->is_on(small.device));
    CHECK_FALSE(chunks[1]->is_on(small.device));
    for (int value = 0; value < 10; ++value) {
      chunks[value]->write_on(small.device);
      CHECK(holds(*chunks[value], value));
    }
    CHECK(small.device.counters().peak_bytes <= 4 * chunk_bytes);
  }
}

TEST_CASE("a lease forbids eviction, and what cannot fit is an error") {
  Small small;
  const auto chunk = small.written(1);
  const Buffer lease = chunk->read_on(small.device);
  Buffer rest = small.device.allocate(3 * chunk_bytes);
  CHECK_THROWS_AS(small.device.allocate(chunk_bytes), Error);
  CHECK(chunk->is_on(small.device));
  rest.reset();
  CHECK(small.device.allocate(chunk_bytes) != nullptr);
}

TEST_CASE("a released buffer is used again") {
  Small small;
  const Block* first = small.device.allocate(3000).get();
  CHECK(small.device.allocate(3001).get() == first);
}

TEST_CASE("memory that another process has taken is answered by eviction") {
  support::Driver driver;
  driver.has_own_memory = true;
  Small small;
  driver.memory->free_bytes = 2 * chunk_bytes;
  std::vector<std::unique_ptr<Chunk>> chunks(6);
  for (int value = 0; value < 6; ++value) chunks[value] = small.written(value);
  for (int value = 0; value < 6; ++value) CHECK(holds(*chunks[value], value));
}

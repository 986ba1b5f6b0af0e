#include "tests/fuzz/targets.hpp"
#include "tests/support/support.hpp"

namespace {

/// Cuts, repeats or overwrites a few stretches.
std::string mutated(std::string bytes, support::Random& random) {
  for (std::int64_t left = random.between(1, 4); left > 0 && !bytes.empty(); --left) {
    const auto place = [&] { return random.between(0, std::ssize(bytes) - 1); };
    const std::string replacement = random.one_in(3)
                                        ? std::string(1, static_cast<char>(random.between(0, 255)))
                                        : bytes.substr(place(), random.between(0, 8));
    bytes.replace(place(), random.between(0, 3), replacement);
  }
  return bytes;
}

}  // namespace

TEST_CASE("each parser takes its seeds, and takes or refuses whatever is made of them") {
  support::Random random(1);
  for (const fuzz::Target& target : fuzz::targets()) {
    CAPTURE(target.name);
    if (is_left_out(target)) {
      MESSAGE("skipped, as this build lacks the library");
      continue;
    }
    int refused = 0;
    for (const std::string& seed : target.seeds) {
      CAPTURE(seed);
      CHECK_NOTHROW(target.parse(seed));
      for (int round = 0; round < 2000; ++round) {
        const std::string bytes = mutated(seed, random);
        CAPTURE(bytes);
        CHECK_NOTHROW(refused += accepts(target, bytes) ? 0 : 1);
      }
    }
    CHECK(refused > 0);
  }
}

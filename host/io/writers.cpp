#include "host/io/writers.hpp"

#include <algorithm>
#include <tilecl/reshape.hpp>

#include "host/graph/evaluate.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {

void write_items_at(const Array& x, const runtime::File& file, std::uint64_t start) {
  read_own_items(x,
                 [&](std::uint64_t at, std::span<const std::byte> piece) { file.write(start + at, piece); });
}

void in_order(const Array& x, DType dtype, std::int64_t run,
              const std::function<void(std::span<const std::byte>)>& take) {
  const std::int64_t step = round_up<std::int64_t>(1 << 20, std::max<std::int64_t>(run, 1));
  const Array line = reshape(x, {x.size()});
  Engine& engine = *engine_of(x);
  engine.locked([&] {
    ProgressReporter::Pass progress(engine.progress(), x.size());
    std::vector<std::byte> bytes;
    for (std::int64_t first = 0; first < x.size(); first += step) {
      const Array part = line[Slice{first, first + step}];
      progress.start_tile(part.size());
      bytes.resize(part.size() * size_of(dtype));
      part.read(dtype, bytes);
      take(bytes);
    }
  });
}

}  // namespace tilecl::detail

#include "host/driver/tile.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "host/driver/communicator.hpp"
#include "host/driver/map_kernel.hpp"
#include "host/storage/host_gather.hpp"

namespace tilecl::detail {
namespace {

Shape extents_of(const std::vector<Axis>& axes) {
  Shape extents;
  for (const Axis& axis : axes) extents.push_back(axis.extent);
  return extents;
}

Layout in_chunk(const Piece& piece) {
  Layout layout{piece.region.offset};
  for (const Axis& axis : piece.region.axes) layout.strides.push_back(axis.stride);
  return layout;
}

Layout in_packed_copy(const Piece& piece) {
  Layout layout = dense_layout(extents_of(piece.region.axes));
  layout.offset = piece.packed;
  return layout;
}

/// The chunk that holds all that the box reads, if there is one.
std::optional<std::int64_t> only_chunk(const Storage& storage, const Layout& layout, const Box& box) {
  const Span span = span_of(layout, box);
  const std::int64_t chunk = span.low / storage.chunk_items();
  return chunk == span.high / storage.chunk_items() ? std::optional(chunk) : std::nullopt;
}

bool lacks(const Storage& storage, const Layout& layout, const Box& box) {
  if (storage.distribution().holders() == nullptr) return false;
  const Span span = span_of(layout, box);
  return storage.distribution().lacks({span.low, span.high + 1});
}

/// Other tiles write between the rows of a box that is cut along an inner axis, so each of those is claimed
/// apart.
void claim(Storage& storage, const Layout& layout, Box box, const Shape& whole) {
  std::optional<std::size_t> rows;
  for (std::size_t axis = 0; axis < whole.size(); ++axis) {
    if (layout.strides[axis] == 0) continue;
    if (rows && box.extents[axis] < whole[axis]) {
      for (std::int64_t left = std::exchange(box.extents[*rows], 1); left > 0; --left, ++box.first[*rows])
        claim(storage, layout, box, whole);
      return;
    }
    if (!rows && box.extents[axis] > 1) rows = axis;
  }
  storage.distribution().claim(pack(layout, box).region);
}

Binding lent(runtime::Buffer buffer, const Storage& storage, std::int64_t chunk, const Layout& layout,
             const Box& box) {
  return {std::move(buffer), within_buffer(layout, box, chunk * storage.chunk_items())};
}

/// Whether a chunk is on the device or should move there for good, although little of it is read now.
bool belongs_on(const runtime::Device& device, const Engine& engine, const Storage& storage,
                std::int64_t index) {
  const runtime::Chunk& chunk = storage.chunks().at(index);
  const bool fits = storage.size() * item_bytes(storage.dtype()) <= engine.plan().memory_bytes / 2;
  return chunk.is_on(device) || (fits && !chunk.is_only_in_file());
}

/// A device that shares the host's memory keeps a large file only from the second pass on, since most have
/// one.
bool waits_for_second_pass(const runtime::Device& device, const Storage& storage,
                           const runtime::Chunk& chunk) {
  constexpr std::int64_t large_bytes = std::int64_t{1} << 29;
  return device.description().shares_host_memory && chunk.is_only_in_file() &&
         storage.size() * item_bytes(storage.dtype()) > large_bytes && !chunk.has_been_read_through();
}

}  // namespace

Scalar only_item(const Storage& storage) {
  Scalar item{storage.dtype()};
  const runtime::Chunk::Home& home = storage.chunk(0).home();
  home.store->read(home.at, {item.bytes.data(), size_of(item.dtype)});
  return item;
}

std::optional<std::int64_t> Tile::lendable(const Storage& storage, const Layout& layout, const Box& box,
                                           std::int64_t most_bytes) {
  constexpr std::int64_t least_share = 32;
  const std::optional<std::int64_t> index = only_chunk(storage, layout, box);
  if (!index) return std::nullopt;
  const runtime::Chunk& chunk = storage.chunks().at(*index);
  if (std::ranges::count(lent_, &chunk) > 0) return index;
  const auto bytes = static_cast<std::int64_t>(chunk.bytes());
  const std::int64_t read = footprint(layout, box) * item_bytes(storage.dtype());
  if (read < bytes && waits_for_second_pass(device_, storage, chunk)) return std::nullopt;
  const bool pays = belongs_on(device_, engine_, storage, *index) || read * least_share >= bytes;
  if (!pays || lent_bytes_ + bytes > most_bytes) return std::nullopt;
  lent_.push_back(&chunk);
  lent_bytes_ += bytes;
  return index;
}

Binding Tile::fetch(const std::shared_ptr<Storage>& storage, const Layout& layout, const Box& box) {
  // A small array is likely to be wanted again, as when it is broadcast.
  if (storage->chunk_count() == 1 && lacks(*storage, layout, box))
    storage->distribution().bring({0, storage->size()});
  if (lacks(*storage, layout, box)) return assemble_from_ranks(storage, layout, box);
  const std::optional<std::int64_t> index = lendable(*storage, layout, box, engine_.plan().memory_bytes / 2);
  if (!index) return assemble(storage, layout, box);
  return lent(storage->chunks().at(*index).read_on(device_), *storage, *index, layout, box);
}

void Tile::fetch_ahead(const Expression& expression, const Domain& domain, const Box& box) {
  for (std::size_t input = 0; input < expression.inputs.size(); ++input) {
    const Storage* storage = expression.inputs[input].storage.get();
    if (storage == nullptr || storage->is_host_scalar() || expression.inputs[input].extension ||
        lacks(*storage, domain.layouts[input], box))
      continue;
    const std::optional<std::int64_t> index =
        lendable(*storage, domain.layouts[input], box, engine_.plan().memory_bytes / 4);
    if (index) storage->chunks().at(*index).load_ahead(device_);
  }
}

std::vector<Binding> Tile::fetch_inputs(const Expression& expression, const Domain& domain, const Box& box) {
  std::vector<Binding> bindings;
  bindings.reserve(expression.inputs.size() + 1);
  // An extended input has no other way than to be lent, so it has the first claim on the room.
  for (const Input& input : expression.inputs) {
    if (input.extension) lent_bytes_ += input.storage->size() * item_bytes(input.storage->dtype());
  }
  for (const Input& input : expression.inputs) {
    const Layout& layout = domain.layouts[bindings.size()];
    if (!input.storage) {
      bindings.push_back({.layout = moved_to(layout, box)});
    } else if (input.extension) {
      bindings.push_back({input.storage->read_whole(device_), within_buffer(layout, box, 0)});
    } else if (input.storage->is_host_scalar()) {
      bindings.push_back({.scalar = only_item(*input.storage)});
    } else {
      bindings.push_back(fetch(input.storage, layout, box));
    }
  }
  return bindings;
}

Binding Tile::assemble(const std::shared_ptr<Storage>& storage, const Layout& layout, const Box& box) {
  Packing packing = pack(layout, box);
  const std::vector<Piece> pieces = split_at_chunks(packing.region, storage->chunk_items());
  const std::int64_t bytes = packing.region.size() * item_bytes(storage->dtype());
  const runtime::Buffer packed = device_.allocate(bytes);
  const auto is_at_hand = [&](const Piece& piece) {
    return belongs_on(device_, engine_, *storage, piece.chunk);
  };
  if (std::ranges::all_of(pieces, is_at_hand)) {
    for (const Piece& piece : pieces) {
      copy(storage, piece.region.axes, {storage->chunks().at(piece.chunk).read_on(device_), in_chunk(piece)},
           {packed, in_packed_copy(piece)});
    }
  } else {
    device_.upload(packed, 0, bytes, HostGather(storage->chunks(), packing.region, pieces))->wait();
    for (const Piece& piece : pieces)
      storage->chunks().at(piece.chunk).note_read(piece.region.size() * item_bytes(storage->dtype()));
  }
  return {packed, std::move(packing.layout)};
}

Binding Tile::assemble_from_ranks(const std::shared_ptr<Storage>& storage, const Layout& layout,
                                  const Box& box) {
  Packing packing = pack(layout, box);
  const std::int64_t bytes = item_bytes(storage->dtype());
  const runtime::Buffer packed = device_.allocate(packing.region.size() * bytes);
  const std::vector<Piece> pieces = storage->distribution().split_at_holders(packing.region);
  const auto is_lacking = [&](const Region& region) {
    return storage->distribution().lacks({region.offset, region.offset + 1});
  };
  std::vector<Region> lacking;
  for (const Piece& piece : pieces) {
    if (Region region = piece.in_storage(storage->chunk_items()); is_lacking(region))
      lacking.push_back(std::move(region));
  }
  const std::vector<Message> answers = storage->distribution().fetch(lacking);
  auto answer = answers.begin();
  for (const Piece& piece : pieces) {
    const Region region = piece.in_storage(storage->chunk_items());
    const auto upload = [&](runtime::Fill fill) {
      device_.upload(packed, piece.packed * bytes, region.size() * bytes, std::move(fill))->wait();
    };
    if (is_lacking(region)) {
      upload([&items = *answer++](std::uint64_t at, std::span<std::byte> part) {
        std::memcpy(part.data(), &items[at], part.size());
      });
    } else if (belongs_on(device_, engine_, *storage, piece.chunk)) {
      copy(storage, region.axes, {storage->chunks().at(piece.chunk).read_on(device_), in_chunk(piece)},
           {packed, in_packed_copy(piece)});
    } else {
      upload(HostGather(storage->chunks(), region, {piece}));
    }
  }
  return {packed, std::move(packing.layout)};
}

Binding Tile::open(const std::shared_ptr<Storage>& storage, const Layout& layout, const Box& box,
                   const Shape& whole) {
  if (storage->distribution().holders() != nullptr) claim(*storage, layout, box, whole);
  if (const auto index = only_chunk(*storage, layout, box)) {
    // A tile's targets have room beyond what its inputs may take.
    return lent(storage->chunks().write_on(*index, device_), *storage, *index, layout, box);
  }
  Packing packing = pack(layout, box);
  const runtime::Buffer packed = device_.allocate(packing.region.size() * size_of(storage->dtype()));
  scatters_.push_back({storage, std::move(packing.region), packed});
  return {packed, std::move(packing.layout)};
}

void Tile::open_targets(std::vector<Binding>& bindings, std::span<const std::shared_ptr<Storage>> targets,
                        const Domain& domain, const Box& box) {
  for (const std::shared_ptr<Storage>& target : targets)
    bindings.push_back(open(target, domain.layouts[bindings.size()], box, domain.extents));
}

void Tile::commit() {
  for (const auto& [storage, region, packed] : std::exchange(scatters_, {})) {
    for (const Piece& piece : split_at_chunks(region, storage->chunk_items())) {
      copy(storage, piece.region.axes, {packed, in_packed_copy(piece)},
           {storage->chunks().write_on(piece.chunk, device_), in_chunk(piece)});
    }
  }
}

void Tile::copy(const std::shared_ptr<Storage>& like, const std::vector<Axis>& axes, Binding from,
                Binding to) {
  const Domain domain = collapse(extents_of(axes), {from.layout, to.layout});
  from.layout = domain.layouts[0];
  to.layout = domain.layouts[1];
  if (is_dense(from.layout, domain.extents) && is_dense(to.layout, domain.extents)) {
    const std::int64_t bytes = item_bytes(like->dtype());
    return device_.copy(from.buffer, from.layout.offset * bytes, to.buffer, to.layout.offset * bytes,
                        domain.extents[0] * bytes);
  }
  const Expression load = Expression::load(domain.extents, {like, from.layout});
  MapKernel(device_, load, domain).launch(domain.extents, std::array{std::move(from), std::move(to)});
}

Tiler tiler_for(const Engine& engine, const Communicator& communicator, const Expression& expression,
                const Domain& domain) {
  Tiler tiler{{}, engine.plan().tile_budget, domain.extents.size() - 1};
  // Ranks have to cut alike, whatever packs their devices take.
  if (communicator.size() > 1) tiler.lanes = LaneRule{}.most;
  for (std::size_t input = 0; input < expression.inputs.size(); ++input) {
    if (const auto& storage = expression.inputs[input].storage) {
      tiler.operands.push_back(tile_operand(*storage, domain.layouts[input]));
    }
  }
  return tiler;
}

void add_targets(Tiler& tiler, const Expression& expression, const Domain& domain,
                 std::span<const std::shared_ptr<Storage>> targets) {
  for (std::size_t target = 0; target < targets.size(); ++target)
    tiler.operands.push_back(
        tile_operand(*targets[target], domain.layouts[expression.inputs.size() + target]));
}

void align_to_packs(Tiler& tiler, const KernelForm& form) {
  tiler.lane_axis = form.inner.back();
  const bool transposes = form.targets > 0 && !form.outer.empty() && form.outer.back() > tiler.lane_axis;
  tiler.lanes = transposes ? form.lanes : std::max(tiler.lanes, form.lanes);
}

}  // namespace tilecl::detail

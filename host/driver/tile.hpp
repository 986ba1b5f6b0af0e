#pragma once

#include <optional>
#include <vector>

#include "host/codegen/parameters.hpp"
#include "host/core/region.hpp"
#include "host/storage/storage.hpp"

namespace tilecl::detail {

class Communicator;

/// The buffers of one tile on one device. Each operand is lent if it lies in one chunk and assembled
/// otherwise; the kernel cannot tell. The bindings are the leases.
class Tile {
 public:
  Tile(const Engine& engine, runtime::Device& device) : engine_(engine), device_(device) {}

  /// Makes what the box reads available on the device.
  Binding fetch(const std::shared_ptr<Storage>& storage, const Layout& layout, const Box& box);
  /// One binding for each of the expression's inputs, which are the domain's first layouts.
  std::vector<Binding> fetch_inputs(const Expression& expression, const Domain& domain, const Box& box);

  /// Starts bringing the chunks that fetch_inputs() is going to lend.
  void fetch_ahead(const Expression& expression, const Domain& domain, const Box& box);

  /// Room for what the box writes. Once the kernel is enqueued, commit() puts it in its place.
  /// `whole` is the extents of all the pass's boxes together.
  Binding open(const std::shared_ptr<Storage>& storage, const Layout& layout, const Box& box,
               const Shape& whole);
  /// Opens the targets, whose layouts follow the inputs' in the domain, and appends them to the inputs'
  /// bindings.
  void open_targets(std::vector<Binding>& bindings, std::span<const std::shared_ptr<Storage>> targets,
                    const Domain& domain, const Box& box);
  void commit();

 private:
  struct Scatter {
    std::shared_ptr<Storage> storage;
    Region region;
    runtime::Buffer packed;
  };

  std::optional<std::int64_t> lendable(const Storage& storage, const Layout& layout, const Box& box,
                                       std::int64_t most_bytes);
  Binding assemble(const std::shared_ptr<Storage>& storage, const Layout& layout, const Box& box);
  Binding assemble_from_ranks(const std::shared_ptr<Storage>& storage, const Layout& layout, const Box& box);
  void copy(const std::shared_ptr<Storage>& like, const std::vector<Axis>& axes, Binding from, Binding to);

  const Engine& engine_;
  runtime::Device& device_;
  std::vector<const runtime::Chunk*> lent_;
  std::int64_t lent_bytes_ = 0;
  std::vector<Scatter> scatters_;
};

/// A tiler for the expression's inputs, to which the caller adds what it writes.
Tiler tiler_for(const Engine& engine, const Communicator& communicator, const Expression& expression,
                const Domain& domain);
/// Adds the targets, whose layouts follow the inputs' in the domain.
void add_targets(Tiler& tiler, const Expression& expression, const Domain& domain,
                 std::span<const std::shared_ptr<Storage>> targets);
/// Makes the tiler cut only between the form's packs.
void align_to_packs(Tiler& tiler, const KernelForm& form);

/// The item of a storage that is a host scalar.
Scalar only_item(const Storage& storage);

}  // namespace tilecl::detail

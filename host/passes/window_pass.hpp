#pragma once

#include "host/passes/tile_pass.hpp"

// The pass for a table that may pass one buffer, and that kernels therefore take a window at a time. Where
// many keys would each meet many windows, routing_pass.hpp brings them to their own. Call it under the
// engine's lock.
namespace tilecl::detail {

/// Neighbouring items of a table.
struct Window {
  std::int64_t first = 0;
  std::int64_t size = 0;
};

/// A range of a table, cut into windows of `items`, a power of two.
struct Windows {
  Window range;
  std::int64_t items = 0;

  /// Those of all of a storage, each of which lies in one buffer.
  static Windows of(const Storage& table, std::int64_t most_items = INT64_MAX);

  std::int64_t count() const { return (range.size + items - 1) / items; }
  Window operator[](std::int64_t number) const {
    return {range.first + number * items, std::min(items, range.size - number * items)};
  }
  /// Those that lie in a part of the range, which starts where one does.
  Windows within(Window part) const { return {part, items}; }
};

// These lease one of the windows of a storage.
Binding read_window(const Storage& table, Window window, runtime::Device& device);
Binding write_window(Storage& table, Window window, runtime::Device& device);

/// Visits each tile with each window in which one of its keys may lie. The keys are addresses within the
/// range, which starts at 0 unless it is a single window.
void for_each_tile_and_window(Engine& engine, const PackWork& work, const Windows& windows,
                              const std::function<void(PackTile&, Window)>& visit);

/// For a turn that needs the `wanted` rows of a stored matrix. It brings each window of `height` rows that
/// holds some of them to the device.
void for_each_window_of_rows(const Array& table, std::int64_t height, Interval wanted,
                             runtime::Device& device,
                             const std::function<void(Window rows, const Binding& items)>& visit);

/// Whether there is room for routing, and it would cost less than bringing every tile of the keys to every
/// window. `reread_bytes` is the size of what that would read over and over.
bool could_gain_by_routing(const Array& keys, const Windows& windows, std::int64_t reread_bytes);
/// The same for for_each_tile_and_window(), which skips windows. It takes a pass over the addresses to tell.
bool gains_by_routing(const Array& addresses, const Windows& windows, std::int64_t table_bytes);

}  // namespace tilecl::detail

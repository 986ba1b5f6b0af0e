#include <algorithm>

#include "host/core/shape.hpp"
#include "host/graph/node.hpp"
#include "host/io/item_text.hpp"
#include "host/io/writers.hpp"

namespace tilecl::detail {

void write_json(const Saved& saved, const runtime::File& file) {
  const Array& x = saved.items;
  // In an empty array, the lists of the first empty axis stand where items would.
  const Shape lists(x.shape().begin(), std::ranges::find(x.shape(), 0));
  Shape index(lists.size());
  Appender out(file);
  const auto add = [&](std::string_view item) {
    out.add(item);
    std::size_t closed = 0;
    for (std::size_t axis = lists.size(); axis-- > 0 && ++index[axis] == lists[axis]; ++closed)
      index[axis] = 0;
    out.add(std::string(closed, ']'));
    out.add(closed == lists.size() ? "\n" : closed == 0 ? ", " : ",\n" + std::string(closed, '['));
  };

  out.add(std::string(lists.size(), '['));
  for (std::int64_t left = x.size() == 0 ? count_items(lists) : 0; left > 0; --left) {
    engine_of(x)->monitor().check();
    add("[]");
  }
  in_order(x, x.dtype(), 1, [&](std::span<const std::byte> bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += size_of(x.dtype()))
      add(item_text(&bytes[at], x.dtype(), Style::json));
  });
  out.flush();
}

}  // namespace tilecl::detail

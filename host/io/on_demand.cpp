#include <tilecl/io.hpp>

#include "host/core/shape.hpp"
#include "host/io/items.hpp"

namespace tilecl {
namespace {

class ReadByCaller : public runtime::Store {
 public:
  ReadByCaller(ItemReader read, std::size_t item_bytes) : read_(std::move(read)), item_bytes_(item_bytes) {}

  void read(std::uint64_t at, std::span<std::byte> bytes) const override {
    if (!bytes.empty()) read_(static_cast<std::int64_t>(at / item_bytes_), bytes);
  }

 private:
  ItemReader read_;
  std::size_t item_bytes_;
};

}  // namespace

Array on_demand(const Context& context, DType dtype, const Shape& shape, ItemReader read) {
  detail::check_shape("on_demand", shape);
  const auto bytes = std::make_shared<ReadByCaller>(std::move(read), size_of(dtype));
  return detail::array_of(context, {.name = "on_demand", .format = {dtype}, .shape = shape, .bytes = bytes},
                          dtype);
}

}  // namespace tilecl

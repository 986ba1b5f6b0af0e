#include "host/io/file_items.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "host/array/node.hpp"
#include "host/array/shape.hpp"
#include "host/array/storage.hpp"

namespace tilecl::detail {
namespace {

static_assert(std::endian::native == std::endian::little);

float half_to_float(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const auto fraction = static_cast<float>(bits & 1023);
  const float size = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                     : exponent == 0 ? std::ldexp(fraction, -24)
                                     : std::ldexp(fraction + 1024, exponent - 25);
  return bits >> 15 != 0 ? -size : size;
}

class FileItems : public runtime::Store {
 public:
  FileItems(runtime::File file, std::uint64_t start, const ItemFormat& format, DType dtype)
      : file_(std::move(file)), modified_(file_.modified()), start_(start), format_(format), dtype_(dtype) {}

  void read(std::uint64_t at, std::span<std::byte> bytes) const override {
    const std::size_t count = bytes.size() / size_of(dtype_);
    const bool keeps_type = format_.dtype == dtype_ && !format_.is_half;
    std::vector<std::byte> room(keeps_type ? 0 : count * format_.bytes());
    const std::span<std::byte> raw = keeps_type ? bytes : room;
    file_.read(start_ + at / size_of(dtype_) * format_.bytes(), raw);
    if (file_.modified() != modified_) {
      refuse(
          "{} was changed while it was in use; load it again, and replace files rather than rewriting them",
          file_.name());
    }
    if (format_.is_big_endian) swap_bytes(raw);
    if (format_.is_half) return widen_halves(raw, bytes);
    if (!keeps_type || dtype_ == DType::boolean)
      convert(raw.data(), format_.dtype, bytes.data(), dtype_, count);
  }

 private:
  void swap_bytes(std::span<std::byte> raw) const {
    const std::size_t word = format_.bytes() / (kind_of(format_.dtype) == Kind::complex ? 2 : 1);
    for (std::size_t at = 0; at < raw.size(); at += word) std::ranges::reverse(raw.subspan(at, word));
  }

  void widen_halves(std::span<const std::byte> raw, std::span<std::byte> bytes) const {
    std::vector<float> singles(raw.size() / 2);
    for (std::size_t item = 0; item < singles.size(); ++item) {
      std::uint16_t bits = 0;
      std::memcpy(&bits, &raw[2 * item], 2);
      singles[item] = half_to_float(bits);
    }
    convert(std::as_bytes(std::span(singles)).data(), DType::float32, bytes.data(), dtype_, singles.size());
  }

  runtime::File file_;
  std::int64_t modified_;
  std::uint64_t start_;
  ItemFormat format_;
  DType dtype_;
};

}  // namespace

Array file_items(const Context& context, runtime::File file, std::uint64_t start, const ItemFormat& format,
                 const Shape& shape, std::optional<DType> dtype) {
  const std::shared_ptr<Engine>& engine = engine_of(context);
  const std::uint64_t needed = start + count_items(shape) * format.bytes();
  if (file.size() < needed) {
    refuse("{} is truncated: its shape {} needs {} bytes, but it has {}; copy or save it again", file.name(),
           shape_text(shape), needed, file.size());
  }
  if (format.is_half && !dtype)
    engine->notice(fmt::format("{} holds float16, which is read as float32", file.name()));
  const DType type = engine->required(dtype.value_or(format.dtype), file.name());
  return engine->locked([&] {
    const auto items = std::make_shared<FileItems>(std::move(file), start, format, type);
    return make_array(engine,
                      stored(shape, std::make_shared<Storage>(engine, type, count_items(shape), items)));
  });
}

}  // namespace tilecl::detail

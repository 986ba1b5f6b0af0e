#include "host/io/items.hpp"

#include <algorithm>
#include <bit>
#include <boost/endian/conversion.hpp>
#include <cstring>
#include <mutex>
#include <numeric>
#include <set>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/graph/evaluate.hpp"
#include "host/io/conversion_watch.hpp"
#include "host/storage/storage.hpp"

namespace tilecl::detail {
namespace {

static_assert(std::endian::native == std::endian::little);

using Bytes = std::shared_ptr<const runtime::Store>;

template <class Word>
void reverse_words(std::span<std::byte> bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(Word)) {
    Word word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    word = boost::endian::endian_reverse(word);
    std::memcpy(&bytes[at], &word, sizeof word);
  }
}

class Converted : public runtime::Store {
 public:
  Converted(const Items& items, std::shared_ptr<ConversionWatch> watch)
      : name_(items.name),
        source_(items.bytes),
        format_(items.format),
        dtype_(watch->dtype()),
        watch_(std::move(watch)) {}

  void read(std::uint64_t at, std::span<std::byte> bytes) const override {
    const std::size_t count = bytes.size() / size_of(dtype_);
    if (format_.dtype == dtype_ && dtype_ != DType::boolean) {
      source_->read(at, bytes);
      return format_.to_host_order(bytes);
    }
    std::vector<std::byte> raw(count * format_.bytes());
    source_->read(at / size_of(dtype_) * format_.bytes(), raw);
    format_.to_host_order(raw);
    watch_->check(name_, raw, format_.dtype);
    convert(raw.data(), format_.dtype, bytes.data(), dtype_, count);
  }

 private:
  std::string name_;
  Bytes source_;
  ItemFormat format_;
  DType dtype_;
  std::shared_ptr<ConversionWatch> watch_;
};

class Stacked : public runtime::Store {
 public:
  Stacked(std::vector<Bytes> members, std::uint64_t member_bytes, bool reads_alone)
      : members_(std::move(members)), member_bytes_(member_bytes), reads_alone_(reads_alone) {}

  void read(std::uint64_t at, std::span<std::byte> bytes) const override {
    // Taking turns for each small member would cost more than reading it.
    const auto turn = reads_alone_ ? std::unique_lock(mutex_) : std::unique_lock<std::mutex>();
    while (!bytes.empty()) {
      const std::size_t count = std::min(bytes.size(), member_bytes_ - at % member_bytes_);
      members_[at / member_bytes_]->read(at % member_bytes_, bytes.first(count));
      bytes = bytes.subspan(count);
      at += count;
    }
  }

 private:
  std::vector<Bytes> members_;
  std::uint64_t member_bytes_;
  bool reads_alone_;
  mutable std::mutex mutex_;
};

/// A bool's byte may hold anything, and so is always converted.
Bytes bytes_as(const Items& items, const std::shared_ptr<ConversionWatch>& watch) {
  const DType dtype = watch->dtype();
  const ItemFormat& format = items.format;
  const bool is_ready = format.dtype == dtype && !format.is_big_endian && dtype != DType::boolean;
  return is_ready ? items.bytes : std::make_shared<Converted>(items, watch);
}

DType type_for(Engine& engine, const Items& first, DType own, std::optional<DType> wanted) {
  if (first.format.dtype == DType::float16 && !wanted)
    engine.notice(fmt::format(R"({} holds float16, which is read as float32; "dtype": "float16" keeps it)",
                              first.name));
  return engine.precision().required(wanted.value_or(own), first.name);
}

/// No format names bfloat16, so the caller has to.
void check_is_named(const Items& items, std::optional<DType> wanted) {
  if (items.format.dtype == DType::bfloat16 && wanted != DType::bfloat16)
    refuse(R"({} holds items of 2 bytes without a type; if they are bfloat16, give that as the "dtype")",
           items.name);
}

/// With `fortran_order`, the axes after the first `outer` lie reversed.
Array array_over(const Context& context, const Bytes& bytes, DType dtype, Shape shape, bool fortran_order,
                 int outer) {
  std::vector<int> axes(shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  if (fortran_order) {
    std::reverse(shape.begin() + outer, shape.end());
    std::reverse(axes.begin() + outer, axes.end());
  }
  const std::shared_ptr<Engine>& engine = engine_of(context);
  const Array items = engine->locked([&] {
    return make_array(engine,
                      stored(shape, std::make_shared<Storage>(engine, dtype, count_items(shape), bytes)));
  });
  return fortran_order ? transpose(items, axes) : items;
}

/// A copy in the other order, for a member that differs from its stack.
Bytes reordered(const Context& context, const Items& items, const std::shared_ptr<ConversionWatch>& watch) {
  Engine& engine = *engine_of(context);
  Bytes bytes = bytes_as(items, watch);
  if (engine.is_dry() || items.shape.size() < 2 || count_items(items.shape) == 0) return bytes;
  const DType dtype = watch->dtype();
  const Array x = array_over(context, bytes, dtype, items.shape, items.fortran_order, 0);
  const auto copy = engine.locked([&] { return engine.host_memory().allocate(x.size() * size_of(dtype)); });
  read_items(items.fortran_order ? x : transpose(x),
             [&](std::uint64_t at, std::span<const std::byte> piece) { copy->write(at, piece); });
  return copy;
}

}  // namespace

void ItemFormat::to_host_order(std::span<std::byte> items) const {
  const std::size_t word = is_big_endian ? bytes() / (kind_of(dtype) == Kind::complex ? 2 : 1) : 1;
  if (word == 2) reverse_words<std::uint16_t>(items);
  if (word == 4) reverse_words<std::uint32_t>(items);
  if (word == 8) reverse_words<std::uint64_t>(items);
}

std::uint64_t Items::byte_count() const { return count_items(shape) * format.bytes(); }

void Items::check_room(std::uint64_t room, std::uint64_t stored_bytes) const {
  if (stored_bytes > room) {
    refuse("{} is truncated: its shape {} needs {} bytes, but it has room for {}; copy or save it again",
           name, shape_text(shape), stored_bytes, room);
  }
}

Array array_of(const Context& context, const Items& items, std::optional<DType> dtype) {
  Engine& engine = *engine_of(context);
  check_is_named(items, dtype);
  const DType type = type_for(engine, items, widened_half(items.format.dtype), dtype);
  if (!items.notice.empty()) engine.notice(items.notice);
  return array_over(context, bytes_as(items, std::make_shared<ConversionWatch>(engine, type)), type,
                    items.shape, items.fortran_order, 0);
}

Array stack_of(const Context& context, const std::vector<Items>& members, std::optional<DType> dtype) {
  const Items& first = members.front();
  const std::set<std::string_view> first_names(first.column_names.begin(), first.column_names.end());
  DType common = DType::boolean;
  for (const Items& member : members) {
    if (member.shape != first.shape) {
      refuse("cannot stack {} of shape {} on {} of shape {}; narrow the pattern", member.name,
             shape_text(member.shape), first.name, shape_text(first.shape));
    }
    for (std::size_t at = 0; at < member.column_names.size(); ++at) {
      const std::string& name = member.column_names[at];
      if (!name.empty() && first_names.contains(name) && first.column_names.at(at) != name)
        refuse("{} has columns of {} in another order; name them in \"columns\"", member.name, first.name);
    }
    check_is_named(member, dtype);
    common = promote(common, widened_half(member.format.dtype));
  }
  Shape shape = first.shape;
  shape.insert(shape.begin(), std::ssize(members));
  check_shape(first.name, shape);

  Engine& engine = *engine_of(context);
  const DType type = type_for(engine, first, common, dtype);
  const auto noticed =
      std::ranges::find_if(members, [](const Items& member) { return !member.notice.empty(); });
  if (noticed != members.end()) engine.notice(noticed->notice);
  const auto watch = std::make_shared<ConversionWatch>(engine, type);
  std::vector<Bytes> parts;
  parts.reserve(members.size());
  for (const Items& member : members)
    parts.push_back(member.fortran_order == first.fortran_order ? bytes_as(member, watch)
                                                                : reordered(context, member, watch));
  const auto bytes = std::make_shared<Stacked>(std::move(parts), count_items(first.shape) * size_of(type),
                                               first.reads_alone);
  return array_over(context, bytes, type, shape, first.fortran_order, 1);
}

}  // namespace tilecl::detail

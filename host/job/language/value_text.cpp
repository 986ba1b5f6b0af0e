#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <tilecl/reshape.hpp>
#include <tilecl/value.hpp>

#include "host/core/convert.hpp"
#include "host/core/refuse.hpp"
#include "host/core/shape.hpp"
#include "host/io/item_text.hpp"
#include "host/ops/call/category.hpp"
#include "host/ops/index/indexing.hpp"
#include "runtime/base/machine.hpp"
#include "runtime/base/text.hpp"

namespace tilecl {
namespace {

using namespace detail;

/// A larger array is shown to people by its ends.
constexpr std::int64_t most_shown_items = 1000;

std::string json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

class ArrayPrinter {
 public:
  ArrayPrinter(Array x, Style style, const Category* category)
      : style_(style), category_(category), dtype_(x.dtype()), shortened_(x.shape().size()) {
    const bool is_large = style == Style::text && x.size() > most_shown_items;
    for (std::size_t axis = 0; is_large && axis < shortened_.size(); ++axis) {
      shortened_[axis] = x.shape()[axis] > 2 * edge;
    }
    constexpr std::int64_t most_written = std::int64_t{1} << 28;
    x = ends(x, 0);
    std::int64_t written = 1;
    for (const std::int64_t extent : x.shape()) written *= std::max<std::int64_t>(extent, 1);
    if (written > most_written) {
      refuse("an array of shape {} passes the limit of 2**28 printed items; save it in a file",
             shape_text(x.shape()));
    }
    shape_ = x.shape();
    items_.resize(x.size() * size_of(dtype_));
    x.read(dtype_, items_);
  }

  std::string print() {
    if (items_.empty() && style_ == Style::text) return "[] of shape " + shape_text(shape_);
    write(0);
    return std::move(text_);
  }

 private:
  static constexpr std::int64_t edge = 3;

  /// Slices every axis before anything is joined, so that only the corners are computed.
  Array ends(const Array& x, std::size_t axis) const {
    if (axis == shortened_.size()) return x;
    if (!shortened_[axis]) return ends(x, axis + 1);
    return concatenate(
        {ends(x[along(axis, Slice{0, edge})], axis + 1), ends(x[along(axis, Slice{-edge})], axis + 1)},
        static_cast<int>(axis));
  }

  std::string text_of(std::size_t place) const {
    const std::byte* item = &items_[place * size_of(dtype_)];
    const bool is_label = category_ != nullptr && dtype_ == DType::int32 &&
                          (category_->form == Category::Form::labels ||
                           (category_->form == Category::Form::ragged && place % 2 == 1));
    std::int32_t code = -1;
    if (is_label) std::memcpy(&code, item, sizeof code);
    if (code < 0 || code >= std::ssize(category_->dictionary->labels)) return item_text(item, dtype_, style_);
    const std::string& label = category_->dictionary->labels[code];
    if (style_ == Style::text && shape_.empty()) return label;
    const bool is_plain =
        std::ranges::none_of(label, [](unsigned char letter) { return letter < ' ' || letter == '\''; });
    return style_ == Style::text && is_plain ? '\'' + label + '\'' : json_string(label);
  }

  void write(std::size_t axis) {
    if (axis == shape_.size()) {
      text_ += text_of(next_++);
      return;
    }
    const bool breaks_lines = style_ == Style::text && axis + 1 < shape_.size();
    const std::string separator = breaks_lines ? ",\n" + std::string(axis + 1, ' ') : ", ";
    text_ += '[';
    for (std::int64_t at = 0; at < shape_[axis]; ++at) {
      if (at > 0) text_ += separator;
      if (at == edge && shortened_[axis]) text_ += "..." + separator;
      write(axis + 1);
    }
    text_ += ']';
  }

  Style style_;
  const Category* category_;
  DType dtype_;
  std::vector<bool> shortened_;
  Shape shape_;
  std::vector<std::byte> items_;
  std::size_t next_ = 0;
  std::string text_;
};

std::string sparse_text(const Sparse& a, Style style) {
  if (style == Style::text)
    return fmt::format("a sparse matrix of {} with shape {} and {} entries", name_of(a.dtype()),
                       shape_text(a.shape()), a.data().size());
  return fmt::format(R"({{"shape": [{}], "data": {}, "indices": {}, "indptr": {}}})",
                     fmt::join(a.shape(), ", "), to_json(a.data()), to_json(a.indices()),
                     to_json(a.indptr()));
}

std::string value_text(const Value& value, Style style) {
  if (const Sparse* matrix = value.sparse()) return sparse_text(*matrix, style);
  if (const Number* number = value.number()) {
    return std::visit([&](auto held) { return item_text(held, style); }, number->value());
  }
  if (const Array* array = value.array()) return ArrayPrinter(*array, style, Category::of(value)).print();
  if (const std::string* text = value.text()) return style == Style::json ? json_string(*text) : *text;
  if (value.is_none()) return style == Style::json ? "null" : "None";
  std::vector<std::string> items;
  for (const Value& item : *value.tuple()) items.push_back(value_text(item, style));
  if (style == Style::json || value.is_list()) return fmt::format("[{}]", fmt::join(items, ", "));
  return fmt::format("({}{})", fmt::join(items, ", "), items.size() == 1 ? "," : "");
}

/// Its text will not be shorter. `known` has the tuples seen so far, which may occur many times over.
double least_length(const Value& value, Style style, std::map<const void*, double>& known) {
  if (const std::string* text = value.text()) return static_cast<double>(text->size());
  if (value.sparse() != nullptr && style == Style::json)
    return least_length(value.sparse()->data(), style, known);
  if (const Array* x = value.array(); x != nullptr && (style == Style::json || x->size() <= most_shown_items))
    return 3 * static_cast<double>(x->size());
  if (value.tuple() == nullptr) return 1;
  const auto [entry, is_new] = known.try_emplace(value.tuple(), 0);
  if (!is_new) return entry->second;
  for (const Value& item : *value.tuple()) entry->second += 2 + least_length(item, style, known);
  return entry->second;
}

std::string checked_text(const Value& value, Style style) {
  constexpr double surely_small = 1 << 24;
  std::map<const void*, double> known;
  const double length = value.tuple() != nullptr ? least_length(value, style, known) : 0;
  if (length > surely_small && length > static_cast<double>(runtime::machine_memory())) {
    refuse(
        "the text of this tuple passes the limit of {} of memory; print less of it, or save its arrays in "
        "files",
        runtime::size_text(runtime::machine_memory()));
  }
  return value_text(value, style);
}

}  // namespace

std::string to_text(const Value& value) { return checked_text(value, Style::text); }

std::string to_json(const Value& value) { return checked_text(value, Style::json); }

}  // namespace tilecl

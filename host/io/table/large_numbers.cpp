#include "host/io/table/large_numbers.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "host/core/convert.hpp"
#include "host/core/types.hpp"

namespace tilecl::detail::table {
namespace {

constexpr std::size_t most_changed_columns = 10;

/// Without the sign, the point, the exponent and the zeros at either end.
std::string significant_digits(std::string_view number) {
  std::string digits(number.substr(0, number.find('e')));
  std::erase_if(digits, [](char letter) { return letter == '-' || letter == '.'; });
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits.erase(0, digits.find_first_not_of('0'));
}

template <class T>
bool is_held_by(std::string_view text, Notation notation) {
  T number{};
  return read_cell(text, notation, number) == Cell::number && std::isfinite(number);
}

bool is_rounded_whole_number(std::string_view text, Notation notation, double value) {
  constexpr auto none = std::string_view::npos;
  const std::size_t mark = text.find(notation.decimal);
  // From here on, a number with an exponent is a measured size rather than a count.
  const bool has_exponent = text.find_first_of("eEdD") != none;
  if (has_exponent
          ? std::abs(value) >= exact_below(DType::float64) || !is_held_by<std::int64_t>(text, notation)
          : mark != none && text.find_first_not_of('0', mark + 1) != none)
    return false;
  const std::optional<std::string> plain = plainly_spelt(text, notation);
  if (!plain) return false;
  const std::string digits = significant_digits(*plain);
  if (mark == none && !has_exponent) return digits != significant_digits(fmt::format("{:.0f}", value));
  // The zeros that end a float's text may stand for digits that its writer has left out.
  return digits != significant_digits(fmt::format("{:.{}e}", value, digits.size() - 1));
}

}  // namespace

double real_part_at(const std::byte* item, DType dtype) {
  double value = 0;
  convert(item, dtype, reinterpret_cast<std::byte*>(&value), DType::float64, 1);
  return value;
}

std::string_view dtype_for(Need need) {
  constexpr std::array names{"int64", "uint64", "float64", "category"};
  return names.at(static_cast<std::size_t>(need));
}

std::optional<Need> need_of(std::string_view text, Notation notation, DType dtype, double value) {
  if (std::abs(value) < exact_below(dtype)) return std::nullopt;
  if (std::isinf(value)) {
    if (text.find_first_of("iI") != std::string_view::npos) return std::nullopt;
    return is_held_by<double>(text, notation) ? Need::float64 : Need::text;
  }
  if (!is_rounded_whole_number(trimmed(text), notation, value)) return std::nullopt;
  return is_held_by<std::int64_t>(text, notation)    ? Need::int64
         : is_held_by<std::uint64_t>(text, notation) ? Need::uint64
                                                     : Need::text;
}

std::string loss_text(std::string_view text, DType dtype, double value) {
  return std::isinf(value) ? fmt::format("{} turns {:.40} into {}", name_of(dtype), text, value)
                           : fmt::format("{} rounds the whole number {:.40}", name_of(dtype), text);
}

void ChangedCells::check(std::size_t column, std::int64_t line, std::string_view text, Notation notation,
                         double value) {
  // A column of such numbers has to read as quickly as any other.
  if (const auto known = changes_.find(column); known != changes_.end()) {
    const Need need = known->second.need;
    if (need >= Need::float64 || std::abs(value) < (need == Need::int64 ? 0x1p63 : 0x1p64)) return;
  }
  if (!has_room_for(column)) return;
  if (const std::optional<Need> need = need_of(text, notation, dtype_, value))
    keep(column, {*need, line, loss_text(text, dtype_, value)});
}

void ChangedCells::add(const ChangedCells& later) {
  for (const auto& [column, change] : later.changes_) {
    if (has_room_for(column)) keep(column, change);
  }
}

/// One more than is shown tells that there are others.
bool ChangedCells::has_room_for(std::size_t column) const {
  return changes_.size() <= most_changed_columns || changes_.contains(column);
}

void ChangedCells::keep(std::size_t column, const Change& change) {
  Change& kept = changes_.try_emplace(column, change).first->second;
  if (change.need > kept.need) kept = change;
}

std::vector<std::string> ChangedCells::notices(const std::string& file, const Layout& layout,
                                               bool is_ragged) const {
  std::vector<std::string> all;
  for (const auto& [column, change] : changes_) {
    if (all.size() == most_changed_columns) {
      all.push_back(fmt::format("{}: {} changes numbers in further columns too", file, name_of(dtype_)));
      break;
    }
    all.push_back(fmt::format(R"({}, line {}{}: {}; to keep it, read {} with "dtype": "{}")", file,
                              change.line, is_ragged ? "" : ", column " + layout.title(column), change.loss,
                              is_ragged ? "the lines" : "that column", dtype_for(change.need)));
  }
  return all;
}

}  // namespace tilecl::detail::table

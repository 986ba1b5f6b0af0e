#include "host/io/table/cells.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "host/core/halves.hpp"
#include "host/core/types.hpp"

namespace tilecl::detail::table {
namespace {

constexpr std::string_view no_break_space = "\u00A0";

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool take(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

/// The words are in lower case.
bool is_among(std::string_view text, std::initializer_list<std::string_view> words) {
  const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; };
  return std::ranges::any_of(
      words, [&](std::string_view word) { return std::ranges::equal(text, word, {}, lower); });
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, std::ranges::find_if_not(text, is_digit) - text.begin());
  text.remove_prefix(digits.size());
  return digits;
}

bool take_thousands_mark(std::string_view& text, Notation notation) {
  return (notation.is_settled && take(text, notation.decimal == '.' ? "," : ".")) ||
         take(text, no_break_space) ||
         (notation.decimal == ',' && text.find(',') != std::string_view::npos && take(text, " ")) ||
         take(text, "\u202F") || take(text, "'") || take(text, "\u2019");
}

template <class T>
bool parse_all(std::string_view text, char decimal, T& value) {
  const char* end = text.data() + text.size();
  if constexpr (std::is_integral_v<T>) {
    const auto result = std::from_chars(text.data(), end, value);
    return result.ptr == end && result.ec == std::errc{};
  } else {
    const fast_float::parse_options options(fast_float::chars_format::general, decimal);
    return !text.empty() && fast_float::from_chars_advanced(text.data(), end, value, options).ptr == end &&
           text.back() != ',';
  }
}

template <class T>
Cell read_whole_number(const std::string& plain, T& value) {
  if (parse_all(plain, '.', value)) return Cell::number;
  double real = 0;
  if (!parse_all(plain, '.', real)) return Cell::word;
  if (real != std::trunc(real) || std::abs(real) >= exact_below(DType::float64) ||
      !std::in_range<T>(static_cast<std::int64_t>(real)))
    return Cell::unfit;
  value = static_cast<T>(real);
  return Cell::number;
}

template <class T>
Cell read_unusual(std::string_view text, Notation notation, T& value) {
  value = std::numeric_limits<T>::quiet_NaN();
  text = trimmed(text);
  if (text.empty()) return Cell::empty;
  if (text == "NA" || text == "na" || is_among(text, {"n/a", "nan", "null", "none", "#n/a", "<na>"}))
    return Cell::missing;
  const std::optional<std::string> plain = plainly_spelt(text, notation);
  if (!plain) return Cell::word;
  if constexpr (std::is_integral_v<T>) return read_whole_number(*plain, value);
  return parse_all(*plain, '.', value) ? Cell::number : Cell::word;
}

template <class T>
Cell read_number(std::string_view text, Notation notation, T& value) {
  if (!parse_all(text, notation.decimal, value)) return read_unusual(text, notation, value);
  return std::isnan(value) ? Cell::missing : Cell::number;
}

Cell read_number(std::string_view text, Notation notation, bool& value) {
  value = is_among(trimmed(text), {"true"});
  if (value || is_among(trimmed(text), {"false"})) return Cell::number;
  std::uint8_t bit = 0;
  const Cell cell = read_number(text, notation, bit);
  value = bit == 1;
  return cell == Cell::number && bit > 1 ? Cell::unfit : cell;
}

/// As Python writes it, with j or i.
template <class Real>
Cell read_number(std::string_view text, Notation notation, std::complex<Real>& value) {
  Real real = 0;
  Real imaginary = 0;
  text = trimmed(text);
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  if (!text.ends_with('j') && !text.ends_with('i')) {
    const Cell cell = read_number(text, notation, real);
    value = real;
    return cell;
  }
  text.remove_suffix(1);
  std::size_t sign = text.find_last_of("+-");
  if (sign != std::string_view::npos && sign > 1 && (text[sign - 1] == 'e' || text[sign - 1] == 'E'))
    sign = text.find_last_of("+-", sign - 1);
  if (sign == std::string_view::npos) sign = 0;
  const auto is_part = [&](std::string_view part, Real& number) {
    take(part, "+");
    return parse_all(part, notation.decimal, number);
  };
  if ((sign > 0 && !is_part(text.substr(0, sign), real)) || !is_part(text.substr(sign), imaginary))
    return Cell::word;
  value = {real, imaginary};
  return Cell::number;
}

template <DType half>
Cell read_half(std::string_view text, Notation notation, std::byte* item) {
  double value = 0;
  const Cell cell = read_number(text, notation, value);
  const std::uint16_t bits = half_bits(value, half);
  std::memcpy(item, &bits, sizeof bits);
  return cell;
}

/// Reads up to 8 characters of digits around a point, which is what most tables hold, in half of fast_float's
/// time. Both the digits and the power of ten are exact, so their quotient is rounded correctly.
template <class Real>
const char* read_short_decimal(const char* at, const char* end, Real& value) {
  static constexpr std::array<Real, 8> powers{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};
  constexpr std::uint64_t ones = 0x0101010101010101;
  if (end - at < 10) return nullptr;
  const bool is_negative = *at == '-';
  at += is_negative ? 1 : 0;
  std::uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  word ^= '0' * ones;
  const std::uint64_t others = ((word + 0x76 * ones) | word) & 0x80 * ones;
  const int point = std::countr_zero(others) / 8;
  const int length = std::countr_zero(others & (others - 1)) / 8;
  if (point == 8 || at[point] != '.' || length < 2 || is_digit(at[length]) || (at[length] | ' ') == 'e')
    return nullptr;

  const std::uint64_t whole = (std::uint64_t{1} << 8 * point) - 1;
  const std::uint64_t digits = ((word & whole) | (word >> 8 & ~whole)) << 8 * (9 - length);
  const auto size = static_cast<Real>(fast_float::parse_eight_digits_unrolled(digits + '0' * ones));
  value = std::copysign(size / powers[length - point - 1], static_cast<Real>(is_negative ? -1 : 1));
  return at + length;
}

template <class Real>
[[gnu::flatten]] std::size_t read_plain_reals(std::string_view text, char delimiter,
                                              std::span<std::byte> items, const OnLarge& on_large) {
  const auto large = static_cast<Real>(exact_below(dtype_of<Real>()));
  const char* const end = text.data() + text.size();
  const char* at = text.data();
  for (std::size_t place = 0; place < items.size(); place += sizeof(Real)) {
    if (place > 0 && *at++ != delimiter) return 0;
    Real value = 0;
    const char* next = read_short_decimal(at, end, value);
    if (next == nullptr) {
      next = fast_float::from_chars(at, end, value).ptr;
      if (next == at || std::isnan(value)) return 0;
      if (std::abs(value) >= large && (*next == delimiter || *next == '\n'))
        on_large(place / sizeof(Real), {at, next}, value);
    }
    at = next;
    std::memcpy(&items[place], &value, sizeof value);
  }
  return *at == '\n' ? at + 1 - text.data() : 0;
}

}  // namespace

std::optional<std::string> plainly_spelt(std::string_view text, Notation notation) {
  std::string plain = take(text, "-") || take(text, "\u2212") ? "-" : "";
  if (plain.empty()) take(text, "+");
  if (is_among(text, {"inf", "infinity"})) return plain + "inf";

  const std::string_view lead = take_digits(text);
  plain += lead;
  while (!lead.empty() && lead.size() <= 3 && lead[0] != '0' && take_thousands_mark(text, notation)) {
    const std::string_view group = take_digits(text);
    if (group.size() != 3) return std::nullopt;
    plain += group;
  }
  if (take(text, {&notation.decimal, 1})) {
    const std::string_view fraction = take_digits(text);
    if (fraction.empty() && (lead.empty() || notation.decimal == ',')) return std::nullopt;
    if (lead.empty()) plain += '0';
    if (fraction.find_first_not_of('0') != std::string_view::npos) (plain += '.') += fraction;
  } else if (lead.empty()) {
    return std::nullopt;
  }
  // Fortran's exponent has a sign, unlike the seat 12D3.
  const bool is_fortran = text.size() > 1 && (text[0] == 'D' || text[0] == 'd') && !is_digit(text[1]);
  if (is_fortran || text.starts_with('e') || text.starts_with('E')) return (plain += 'e') += text.substr(1);
  return text.empty() ? std::optional(plain) : std::nullopt;
}

std::size_t read_plain_line(std::string_view text, char delimiter, DType dtype, std::span<std::byte> items,
                            const OnLarge& on_large) {
  if (dtype == DType::float64) return read_plain_reals<double>(text, delimiter, items, on_large);
  return dtype == DType::float32 ? read_plain_reals<float>(text, delimiter, items, on_large) : 0;
}

CellReader reader_for(DType dtype) {
  if (dtype == DType::float16) return read_half<DType::float16>;
  if (dtype == DType::bfloat16) return read_half<DType::bfloat16>;
  return with_type(dtype, []<class T>(T /*zero*/) -> CellReader {
    return [](std::string_view text, Notation notation, std::byte* item) {
      T value{};
      const Cell cell = read_number(text, notation, value);
      std::memcpy(item, &value, sizeof value);
      return cell;
    };
  });
}

std::string_view trimmed(std::string_view text) {
  while (take(text, " ") || take(text, "\t") || take(text, no_break_space)) continue;
  while (text.ends_with(' ') || text.ends_with('\t') || text.ends_with(no_break_space))
    text.remove_suffix(text.ends_with(no_break_space) ? no_break_space.size() : 1);
  return text;
}

bool is_spreadsheet_error(std::string_view text) {
  const bool is_shouted = text.find_first_of(" abcdefghijklmnopqrstuvwxyz") == std::string_view::npos;
  return text.starts_with('#') && is_shouted && text.size() > 3 &&
         (text.ends_with('!') || text.ends_with('?') || text == "#N/A");
}

}  // namespace tilecl::detail::table

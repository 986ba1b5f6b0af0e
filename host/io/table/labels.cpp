#include "host/io/table/labels.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/endian/conversion.hpp>
#include <cstring>

#include "host/core/refuse.hpp"

namespace tilecl::detail::table {
namespace {

class Recoded : public runtime::Store {
 public:
  Recoded(std::shared_ptr<const runtime::Store> items, std::shared_ptr<const std::vector<std::int32_t>> codes,
          std::size_t stride)
      : items_(std::move(items)), codes_(std::move(codes)), step_(stride * sizeof(std::int32_t)) {}

  void read(std::uint64_t at, std::span<std::byte> bytes) const override {
    items_->read(at, bytes);
    std::int32_t code = 0;
    for (std::size_t place = step_ - sizeof code - at % step_; place < bytes.size(); place += step_) {
      std::memcpy(&code, &bytes[place], sizeof code);
      std::memcpy(&bytes[place], &(*codes_)[code], sizeof code);
    }
  }

 private:
  std::shared_ptr<const runtime::Store> items_;
  std::shared_ptr<const std::vector<std::int32_t>> codes_;
  std::size_t step_;
};

/// Whether all its words could belong to a number, a date or a time.
bool has_only_numeric_words(std::string_view lower) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";
  constexpr std::string_view months =
      " january february march april may june july august september october november december";
  for (std::size_t start = lower.find_first_of(letters); start != std::string_view::npos;) {
    const std::string word(lower.substr(start, lower.find_first_not_of(letters, start) - start));
    const bool is_month = word.size() >= 3 && months.find(' ' + word) != std::string_view::npos;
    if (!is_month && !(start > 0 && (word == "e" || word == "am" || word == "pm"))) return false;
    start = lower.find_first_of(letters, start + word.size());
  }
  return true;
}

bool needs_apostrophe(std::string_view label) {
  constexpr std::size_t exact_digits = 11;
  constexpr std::string_view digits = "0123456789";
  constexpr auto none = std::string_view::npos;
  label.remove_prefix(std::min(label.find_first_not_of("' "), label.size()));
  if (label.find_first_of("=+-@\t\r") == 0) return true;
  if (label.find_first_not_of(digits) == none)
    return label.size() > exact_digits || (label.size() > 1 && label[0] == '0');
  const std::string lower = boost::to_lower_copy(std::string(label), std::locale::classic());
  if (label.find_first_of(digits) == none) return lower == "true" || lower == "false";
  return lower.find_first_not_of("0123456789.,+-/:%$() abcdefghijklmnopqrstuvwxyz") == none &&
         has_only_numeric_words(lower);
}

/// Orders most labels as their bytes do, without a visit to them.
std::uint64_t leading_bytes(std::string_view label) {
  std::uint64_t start = 0;
  label.copy(reinterpret_cast<char*>(&start), sizeof start);
  return boost::endian::big_to_native(start);
}

}  // namespace

std::int32_t Dictionary::code_of(std::string_view label) {
  if (const auto known = codes_.find(label); known != codes_.end()) return known->second;
  if (labels_.size() == INT32_MAX) refuse("the labels pass the limit of 2**31");
  const auto code = static_cast<std::int32_t>(labels_.size());
  codes_.emplace(labels_.emplace_back(label), code);
  return code;
}

std::shared_ptr<const runtime::Store> Dictionary::recoded(std::shared_ptr<const runtime::Store> items,
                                                          std::size_t stride) const {
  return std::make_shared<Recoded>(std::move(items), final_codes_, stride);
}

std::vector<std::string> Dictionary::finish() {
  codes_ = {};
  std::vector<std::pair<std::uint64_t, std::int32_t>> order;
  order.reserve(labels_.size());
  for (const std::string& label : labels_) order.emplace_back(leading_bytes(label), order.size());
  std::ranges::sort(order, [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : labels_[a.second] < labels_[b.second];
  });
  std::vector<std::string> sorted;
  sorted.reserve(order.size());
  final_codes_->resize(order.size());
  for (const auto& [start, code] : order) {
    (*final_codes_)[code] = static_cast<std::int32_t>(sorted.size());
    sorted.push_back(std::move(labels_[code]));
  }
  labels_ = {};
  return sorted;
}

std::string as_written(const std::string& label) { return needs_apostrophe(label) ? '\'' + label : label; }

std::string_view as_read(std::string_view cell) {
  return cell.starts_with('\'') && needs_apostrophe(cell) ? cell.substr(1) : cell;
}

}  // namespace tilecl::detail::table

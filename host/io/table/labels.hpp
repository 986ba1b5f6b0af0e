#pragma once

#include <tsl/robin_map.h>

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "runtime/memory/store.hpp"

namespace tilecl::detail::table {

/// Numbers labels as they come, and at the end in their byte order.
class Dictionary {
 public:
  Dictionary() = default;
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): moving a deque allocates.
  Dictionary(Dictionary&&) = default;
  Dictionary& operator=(Dictionary&&) = default;

  std::int32_t code_of(std::string_view label);

  /// By their codes.
  const std::deque<std::string>& labels() const { return labels_; }

  /// The int32 items with their final codes, once finish() has been called. With a `stride` of 2, only the
  /// second item of each pair is a code.
  std::shared_ptr<const runtime::Store> recoded(std::shared_ptr<const runtime::Store> items,
                                                std::size_t stride) const;

  /// Gives the labels away, sorted.
  std::vector<std::string> finish();

 private:
  // With the hashes stored, neither a probe nor a rehash has to fetch other labels.
  using Codes = tsl::robin_map<std::string_view, std::int32_t, std::hash<std::string_view>, std::equal_to<>,
                               std::allocator<std::pair<std::string_view, std::int32_t>>, true>;

  std::deque<std::string> labels_;
  Codes codes_;  ///< Its keys lie in `labels_`.
  std::shared_ptr<std::vector<std::int32_t>> final_codes_ = std::make_shared<std::vector<std::int32_t>>();
};

// A spreadsheet would run =1+2, and turn 007 or 3-4 into something else, so such a label is written after an
// apostrophe. Reading takes exactly those away again.
std::string as_written(const std::string& label);
std::string_view as_read(std::string_view cell);

}  // namespace tilecl::detail::table

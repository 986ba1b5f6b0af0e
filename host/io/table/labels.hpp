#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/store.hpp"

namespace tilecl::detail::table {

/// Numbers labels as they come, and at the end in their byte order.
class Dictionary {
 public:
  std::int32_t code_of(std::string_view label);

  /// By their codes.
  const std::vector<const std::string*>& labels() const { return labels_; }

  /// The int32 items with their final codes, once finish() has been called. With a `stride` of 2, only the
  /// second item of each pair is a code.
  std::shared_ptr<const runtime::Store> recoded(std::shared_ptr<const runtime::Store> items,
                                                std::size_t stride) const;

  /// Returns the sorted labels.
  std::vector<std::string> finish();

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::unordered_map<std::string, std::int32_t, Hash, std::equal_to<>> codes_;
  std::vector<const std::string*> labels_;
  std::shared_ptr<std::vector<std::int32_t>> final_codes_ = std::make_shared<std::vector<std::int32_t>>();
};

// A spreadsheet would run =1+2, and turn 007 or 3-4 into something else, so such a label is written after an
// apostrophe. Reading takes exactly those away again.
std::string as_written(const std::string& label);
std::string_view as_read(std::string_view cell);

}  // namespace tilecl::detail::table

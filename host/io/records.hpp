#pragma once

#include <tilecl/io.hpp>

#include "host/io/items.hpp"

// Structured items, of which the options "field" and "records" choose what is read.

namespace tilecl::detail {

/// The bytes that are wanted of each stored item.
struct RecordPart {
  std::uint64_t record_bytes = 0;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;

  /// They may be read from any byte on, although `records` is read in whole ones.
  std::shared_ptr<const runtime::Store> of(std::shared_ptr<const runtime::Store> records) const;
};

inline constexpr std::uint64_t largest_record = std::uint64_t{1} << 30;

/// Refuses a "field" that is not among them, or the lack of one.
[[noreturn]] void refuse_field(const std::string& name, const std::string& field,
                               const std::vector<std::string>& fields);
/// For items that have no fields.
void check_wants_no_fields(const std::string& name, const LoadOptions& options);

std::string big_endian_notice(const std::string& name);
std::string long_double_notice(const std::string& name);

/// Rounds the host's long doubles to doubles.
std::shared_ptr<const runtime::Store> as_doubles(std::shared_ptr<const runtime::Store> long_doubles);

}  // namespace tilecl::detail

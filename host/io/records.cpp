#include "host/io/records.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "host/core/refuse.hpp"
#include "runtime/base/text.hpp"

namespace tilecl::detail {
namespace {

class PartsOfRecords : public runtime::Store {
 public:
  PartsOfRecords(std::shared_ptr<const runtime::Store> records, RecordPart part)
      : records_(std::move(records)), part_(part) {}

  void read(std::uint64_t at, std::span<std::byte> bytes) const override {
    const std::uint64_t most_at_once = std::max<std::uint64_t>((1 << 20) / part_.record_bytes, 1);
    std::vector<std::byte> records;
    while (!bytes.empty()) {
      const std::uint64_t count =
          std::min(most_at_once, (at % part_.bytes + bytes.size() - 1) / part_.bytes + 1);
      records.resize(count * part_.record_bytes);
      records_->read(at / part_.bytes * part_.record_bytes, records);
      for (std::uint64_t record = 0, within = at % part_.bytes; record < count; ++record, within = 0) {
        const std::size_t taken = std::min(bytes.size(), part_.bytes - within);
        std::memcpy(bytes.data(), &records[record * part_.record_bytes + part_.offset + within], taken);
        bytes = bytes.subspan(taken);
        at += taken;
      }
    }
  }

 private:
  std::shared_ptr<const runtime::Store> records_;
  RecordPart part_;
};

class RoundedToDoubles : public runtime::Store {
 public:
  explicit RoundedToDoubles(std::shared_ptr<const runtime::Store> source) : source_(std::move(source)) {}

  void read(std::uint64_t at, std::span<std::byte> bytes) const override {
    std::vector<long double> stored(bytes.size() / sizeof(double));
    source_->read(at / sizeof(double) * sizeof(long double), std::as_writable_bytes(std::span(stored)));
    const std::vector<double> rounded(stored.begin(), stored.end());
    std::ranges::copy(std::as_bytes(std::span(rounded)), bytes.begin());
  }

 private:
  std::shared_ptr<const runtime::Store> source_;
};

}  // namespace

std::shared_ptr<const runtime::Store> RecordPart::of(std::shared_ptr<const runtime::Store> records) const {
  return std::make_shared<PartsOfRecords>(std::move(records), *this);
}

void refuse_field(const std::string& name, const std::string& field, const std::vector<std::string>& fields) {
  constexpr std::size_t most_shown = 30;
  const std::string shown =
      fmt::format("{:.40}{}", fmt::join(std::span(fields).first(std::min(fields.size(), most_shown)), ", "),
                  fields.size() > most_shown ? ", ..." : "");
  if (field.empty())
    refuse(
        R"({} holds structured items; choose a "field" (it has {}), or take their bytes with "records": true)",
        name, shown);
  refuse("{} has no field '{}' (it has {}){}", name, field, shown, runtime::suggestion(field, fields));
}

void check_wants_no_fields(const std::string& name, const LoadOptions& options) {
  if (!options.field.empty() || options.records)
    refuse(R"({} holds no structured items, and so has no "field" or "records")", name);
}

std::string big_endian_notice(const std::string& name) {
  return fmt::format(R"({} has big-endian fields, and its "records" keep their bytes in that order)", name);
}

std::string long_double_notice(const std::string& name) {
  return fmt::format("{} holds long doubles, which are rounded to double precision", name);
}

std::shared_ptr<const runtime::Store> as_doubles(std::shared_ptr<const runtime::Store> long_doubles) {
  return std::make_shared<RoundedToDoubles>(std::move(long_doubles));
}

}  // namespace tilecl::detail

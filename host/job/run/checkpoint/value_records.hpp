#pragma once

#include <map>

#include "host/job/run/checkpoint/graph_writer.hpp"
#include "host/ops/call/category.hpp"

namespace tilecl::detail {

/// The arrays in a value, with those of its sparse matrices.
std::vector<Array> all_arrays_in(const Value& value);

/// Describes values in a list, in which the items of a tuple precede it. What values share is listed once.
class ValueWriter {
 public:
  /// `array_number` gives the number by which the record refers to an array.
  explicit ValueWriter(std::function<std::size_t(const Array&)> array_number)
      : array_number_(std::move(array_number)) {}

  /// Returns its place in the list.
  std::size_t add(const Value& value);
  Json record() const;

 private:
  Json value_record(const Value& value);

  std::function<std::size_t(const Array&)> array_number_;
  std::map<const void*, std::size_t> shared_;
  Numbering<const Category::Dictionary*> dictionaries_;
  Json values_ = Json::array();
};

/// The list of a ValueWriter's record, given the arrays by their numbers.
std::vector<Value> read_values(const Json& record, const std::vector<Array>& arrays);

}  // namespace tilecl::detail

#pragma once

#include "host/io/table/layout.hpp"
#include "host/io/table/sample.hpp"

namespace tilecl::detail::table {

struct Survey {
  Layout layout;  ///< Without its notation.
  std::vector<SampleRow> data;
  std::vector<std::size_t> numeric_columns;
};

/// Tells titles, comments and the header from the data.
Survey survey_of(const std::string& file, Sample sample, std::int64_t first_line, const LoadOptions& options,
                 bool as_labels);

}  // namespace tilecl::detail::table

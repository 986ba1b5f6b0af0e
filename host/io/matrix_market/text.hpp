#pragma once

#include "host/core/convert.hpp"
#include "host/io/loading.hpp"
#include "host/io/table/text_file.hpp"

namespace tilecl::detail::matrix_market {

enum class Symmetry { general, symmetric, skew, hermitian };

/// A Matrix Market file's header, and then its words that are not in comments.
class Text {
 public:
  Text(const SharedFile& file, Engine& engine, const LoadOptions& options);

  const std::string& name() const { return file_->name(); }
  bool is_sparse() const { return is_sparse_; }
  Symmetry symmetry() const { return symmetry_; }
  const Shape& shape() const { return shape_; }
  /// That a sparse file declares.
  std::int64_t entries() const { return entries_; }
  /// In which the values are read.
  DType dtype() const { return dtype_; }

  std::int64_t integer();
  /// 1 in a file that holds only a pattern.
  Scalar value();
  /// The next entry of a sparse file has to be all of a line.
  void start_line();
  void end_line();
  void end_file();

  [[noreturn]] void refuse_line(std::string_view fault) const;

 private:
  void read_banner();
  void read_size();
  bool next_line();
  /// False at the end of the line, or of the file if words may go on in the next line.
  bool find_word();
  void read(DType dtype, std::byte* item);
  void tell_of_loss(std::string_view word, double value);

  Engine& engine_;
  SharedFile file_;
  table::TextFile text_;
  std::string piece_;
  std::string_view rest_;
  std::string_view line_;
  std::int64_t line_number_ = 0;
  bool stays_in_line_ = false;
  bool has_told_of_loss_ = false;

  bool is_sparse_ = false;
  std::string field_;
  Symmetry symmetry_ = Symmetry::general;
  Shape shape_;
  std::int64_t entries_ = 0;
  DType dtype_ = DType::float64;
};

}  // namespace tilecl::detail::matrix_market

#include "host/io/matrix_market/text.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <map>
#include <sstream>
#include <utility>

#include "host/core/shape.hpp"
#include "host/engine/engine.hpp"
#include "host/io/table/large_numbers.hpp"

namespace tilecl::detail::matrix_market {
namespace {

constexpr std::string_view spaces = " \t";

}  // namespace

Text::Text(const SharedFile& file, Engine& engine, const LoadOptions& options)
    : engine_(engine), file_(file), text_(*file, options.encoding) {
  read_banner();
  read_size();

  dtype_ = options.dtype
               ? engine.precision().required(*options.dtype, name())
               : engine.precision().by_default(field_ == "complex" ? DType::complex128 : DType::float64);
  if (field_ == "complex" && kind_of(dtype_) != Kind::complex)
    refuse("{} holds complex numbers, which the dtype {} cannot; leave it out, and use real()", name(),
           name_of(dtype_));
  if (symmetry_ == Symmetry::skew && (is_unsigned(dtype_) || dtype_ == DType::boolean))
    refuse("{} is skew-symmetric, so it needs a dtype with a sign, not {}", name(), name_of(dtype_));
}

void Text::read_banner() {
  static const std::map<std::string, Symmetry> symmetries{{"general", Symmetry::general},
                                                          {"symmetric", Symmetry::symmetric},
                                                          {"skew-symmetric", Symmetry::skew},
                                                          {"hermitian", Symmetry::hermitian}};
  constexpr std::array fields{"real", "double", "integer", "unsigned-integer", "complex", "pattern"};
  next_line();
  std::istringstream banner(
      boost::to_lower_copy(std::string(std::exchange(line_, {})), std::locale::classic()));
  std::array<std::string, 4> words;
  banner >> words[0] >> words[1] >> words[2] >> field_ >> words[3];
  if ((words[0] != "%%matrixmarket" && words[0] != "%matrixmarket") || words[1] != "matrix")
    refuse("{} does not start with '%%MatrixMarket matrix'", name());
  is_sparse_ = words[2] == "coordinate";
  if ((!is_sparse_ && (words[2] != "array" || field_ == "pattern")) ||
      std::ranges::count(fields, field_) == 0 || !symmetries.contains(words[3]))
    refuse("{}: '{:.20} {:.20} {:.20}' is no kind of Matrix Market file", name(), words[2], field_, words[3]);
  symmetry_ = symmetries.at(words[3]);
}

void Text::read_size() {
  start_line();
  shape_ = {integer(), integer()};
  if (is_sparse_) entries_ = integer();
  end_line();
  if (std::min({shape_[0], shape_[1], entries_}) < 0) refuse_line("a size is negative");
  if (symmetry_ != Symmetry::general && shape_[0] != shape_[1])
    refuse("{} declares a symmetry, but is not square", name());
  if (!is_sparse_) check_shape(name(), shape_);
  // A number takes two bytes, and may stand for two items; an entry takes at least four.
  const std::int64_t unwritten = symmetry_ == Symmetry::skew ? shape_[0] : 0;
  if (is_sparse_ ? static_cast<std::uint64_t>(entries_) > file_->size() / 4
                 : static_cast<std::uint64_t>(count_items(shape_) - unwritten) > file_->size())
    refuse("{} is truncated: {} bytes cannot hold {}", name(), file_->size(),
           is_sparse_ ? fmt::format("{} entries", entries_) : "the shape " + shape_text(shape_));
}

std::int64_t Text::integer() {
  std::int64_t number = 0;
  read(DType::int64, reinterpret_cast<std::byte*>(&number));
  return number;
}

Scalar Text::value() {
  if (field_ == "pattern") return scalar_of(1, dtype_);
  Scalar item{dtype_};
  read(real_part(dtype_), item.bytes.data());
  if (field_ == "complex") read(real_part(dtype_), item.bytes.data() + size_of(dtype_) / 2);
  return item;
}

void Text::start_line() {
  find_word();
  stays_in_line_ = !line_.empty();
}

void Text::end_line() {
  if (find_word()) refuse_line("it has more numbers than the header asks for");
  stays_in_line_ = false;
}

void Text::end_file() {
  if (find_word()) refuse_line("the file has more numbers than its size asks for");
}

void Text::refuse_line(std::string_view fault) const {
  refuse("{}, line {}: {}", name(), line_number_, fault);
}

bool Text::next_line() {
  if (rest_.empty()) rest_ = piece_ = text_.next().text;
  if (rest_.empty()) return false;
  line_ = table::take_line(rest_);
  ++line_number_;
  return true;
}

bool Text::find_word() {
  for (;;) {
    line_.remove_prefix(std::min(line_.find_first_not_of(spaces), line_.size()));
    if (line_.starts_with('%')) line_ = {};
    if (!line_.empty()) return true;
    if (stays_in_line_ || !next_line()) return false;
  }
}

void Text::read(DType dtype, std::byte* item) {
  if (!find_word()) {
    if (stays_in_line_) refuse_line("it has fewer numbers than the header asks for");
    refuse("{} is truncated: it has fewer numbers than its size asks for", name());
  }
  const std::string_view word = line_.substr(0, line_.find_first_of(spaces));
  line_.remove_prefix(word.size());
  const table::Cell cell = table::reader_for(dtype)(word, {}, item);
  if (cell == table::Cell::unfit) refuse_line(fmt::format("'{:.40}' is no {}", word, name_of(dtype)));
  if (cell != table::Cell::number && !(cell == table::Cell::missing && is_inexact(dtype)))
    refuse_line(fmt::format("'{:.40}' is not the number that belongs there", word));
  if (is_inexact(dtype) && !has_told_of_loss_) tell_of_loss(word, table::real_part_at(item, dtype));
}

void Text::tell_of_loss(std::string_view word, double value) {
  const std::optional<table::Need> need = table::need_of(word, {}, dtype_, value);
  if (!need) return;
  has_told_of_loss_ = true;
  const bool has_remedy = field_ != "complex" && need != table::Need::text;
  engine_.post_notice(
      fmt::format("{}, line {}: {}{}", name(), line_number_, table::loss_text(word, dtype_, value),
                  has_remedy ? fmt::format(R"(; "dtype": "{}" keeps it)", table::dtype_for(*need)) : ""));
}

}  // namespace tilecl::detail::matrix_market

#include "host/io/table/pass.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <future>

#include "host/core/convert.hpp"

namespace tilecl::detail::table {
namespace {

class Pass {
 public:
  Pass(const InputFile& file, const std::string& encoding, const Request& request, Engine& engine,
       Dictionary* labels)
      : file_(file),
        encoding_(encoding),
        request_(request),
        engine_(engine),
        labels_(labels),
        text_(open()),
        table_(request) {}

  /// Nothing if the room was too small.
  std::optional<Table> run(bool counts_first) {
    make_room(counts_first);
    ProgressReporter::Pass progress(engine_.progress(), static_cast<std::int64_t>(file_.size()));
    while (std::optional<Work> work = take_work()) {
      progress.start_tile(work->piece->file_bytes);
      Parsed parsed = work->parsed.get();
      if (parsed.open_quote_line != 0) parsed = close_quote(*work->piece, std::move(parsed));
      if (parsed.fault.line != 0)
        refuse("{}, line {} {}", file_.name(), parsed.fault.line, parsed.fault.text);
      append(parsed);
      if (used_ > room_) return std::nullopt;
    }
    table_.items = store_;
    return std::move(table_);
  }

 private:
  struct Work {
    std::unique_ptr<Piece> piece;
    std::future<Parsed> parsed;
  };

  TextFile open() const {
    return {file_, encoding_, request_.layout.first_line - 1, request_.layout.last_line};
  }

  std::uint64_t most_items(const Piece& piece) const {
    if (request_.is_ragged) {
      const auto parts = [&](char letter) { return letter == request_.layout.delimiter || letter == '\t'; };
      return 2 * (piece.lines + std::ranges::count_if(piece.text, parts));
    }
    const bool has_short_rows = request_.pads_rows || request_.keeps_empty_rows;
    const std::uint64_t rows =
        piece.text.size() / std::max<std::size_t>(has_short_rows ? 1 : request_.layout.least_width, 1) + 1;
    return std::min<std::uint64_t>(piece.lines, rows) * request_.columns.size();
  }

  /// One store takes all, so that a CPU can use it in place. Its pages cost nothing until they are written,
  /// so a generous guess from the first piece usually saves counting.
  void make_room(bool counts) {
    constexpr double margin = 1.25;
    TextFile text = open();
    std::uint64_t items = 0;
    std::uint64_t bytes = 0;
    for (Piece piece = text.next(); piece.lines > 0 && (counts || bytes == 0); piece = text.next()) {
      engine_.monitor().check();
      items += most_items(piece);
      bytes += piece.file_bytes;
    }
    if (!counts && bytes > 0 && bytes < file_.size())
      items = static_cast<std::uint64_t>(margin * static_cast<double>(items) *
                                         static_cast<double>(file_.size()) / static_cast<double>(bytes));
    room_ = items * size_of(request_.dtype);
    if (!engine_.is_dry()) store_ = engine_.host_memory().allocate(std::max<std::uint64_t>(room_, 1));
  }

  /// Each piece is parsed ahead, on the guess that it does not start within quotes.
  std::optional<Work> take_work() {
    const std::size_t most_ahead = std::clamp(std::thread::hardware_concurrency(), 1U, 16U) + 1;
    while (ahead_.size() < most_ahead && bytes_ahead() < longest_row) {
      auto piece = std::make_unique<Piece>(text_.next());
      if (piece->lines == 0) break;
      const bool is_first = piece->first_line == request_.layout.first_line;
      auto parsed = std::async(is_first ? std::launch::deferred : std::launch::async, parse_piece,
                               std::cref(*piece), std::cref(request_));
      ahead_.push_back({std::move(piece), std::move(parsed)});
    }
    if (ahead_.empty()) return std::nullopt;
    Work work = std::move(ahead_.front());
    ahead_.pop_front();
    return work;
  }

  /// Pieces are as long as their rows.
  std::size_t bytes_ahead() const {
    std::size_t bytes = 0;
    for (const Work& work : ahead_) bytes += work.piece->text.size();
    return bytes;
  }

  /// Joins pieces until one ends outside quotes, after keeping the rows before the open one.
  Parsed close_quote(Piece piece, Parsed parsed) {
    while (parsed.open_quote_line != 0) {
      append(parsed);
      std::string_view rest = piece.text;
      for (; piece.first_line < parsed.open_quote_line; ++piece.first_line) take_line(rest);
      piece.text.erase(0, piece.text.size() - rest.size());
      const std::optional<Work> next = take_work();
      if (!next || piece.text.size() > longest_row) {
        refuse("{}, line {} {}", file_.name(), piece.first_line, bad_quote);
      }
      engine_.monitor().check();
      piece.text += next->piece->text;
      parsed = parse_piece(piece, request_);
    }
    return parsed;
  }

  void append(Parsed& parsed) {
    if (labels_ != nullptr) share_codes(parsed);
    if (request_.is_ragged) add_line_indexes(parsed);
    if (store_ && !parsed.items.empty() && used_ + parsed.items.size() <= room_)
      store_->write(used_, parsed.items);
    used_ += parsed.items.size();
    table_.add(parsed.found);
  }

  void share_codes(Parsed& parsed) const {
    const Decoder check("UTF-8");
    std::vector<std::int32_t> codes;
    for (const std::string& label : parsed.labels.labels()) {
      codes.push_back(labels_->code_of(label));
      if (std::ranges::all_of(label, [](unsigned char letter) { return letter < 128; })) continue;
      std::string bytes = label;
      std::string valid;
      if (!check.decode(bytes, valid) || !bytes.empty())
        refuse(
            "{}: the label that starts with '{:.40}' is not UTF-8; give the input an \"encoding\", such as "
            "cp1252",
            file_.name(), valid);
    }
    std::int32_t code = 0;
    for (std::size_t at = 0; at < parsed.items.size(); at += sizeof code) {
      std::memcpy(&code, &parsed.items[at], sizeof code);
      std::memcpy(&parsed.items[at], &codes[code], sizeof code);
    }
  }

  void add_line_indexes(Parsed& parsed) {
    const std::size_t bytes = size_of(request_.dtype);
    std::vector<std::byte> pairs(2 * parsed.items.size());
    std::size_t at = 0;
    for (const std::size_t length : parsed.lengths) {
      const Scalar index = cast(scalar_of(line_index_, DType::int64), request_.dtype);
      if (length > 0 && as<std::int64_t>(number_of(index)) != line_index_)
        refuse("{}: {} cannot hold the line index {}; use a wider \"dtype\"", file_.name(),
               name_of(request_.dtype), line_index_);
      for (const std::size_t end = at + length * bytes; at < end; at += bytes) {
        std::memcpy(&pairs[2 * at], index.bytes.data(), bytes);
        std::memcpy(&pairs[2 * at + bytes], &parsed.items[at], bytes);
      }
      ++line_index_;
    }
    parsed.items = std::move(pairs);
  }

  const InputFile& file_;
  const std::string& encoding_;
  const Request& request_;
  Engine& engine_;
  Dictionary* labels_;
  TextFile text_;
  std::deque<Work> ahead_;
  std::shared_ptr<runtime::WritableStore> store_;
  std::uint64_t room_ = 0;
  std::uint64_t used_ = 0;
  std::int64_t line_index_ = 0;
  Table table_;
};

}  // namespace

Table read_rows(const InputFile& file, const std::string& encoding, const Request& request, Engine& engine,
                Dictionary* labels) {
  std::optional<Table> table = Pass(file, encoding, request, engine, labels).run(false);
  if (!table) table = Pass(file, encoding, request, engine, labels).run(true);
  if (!table) refuse("{} was changed while it was being read", file.name());
  return std::move(*table);
}

}  // namespace tilecl::detail::table

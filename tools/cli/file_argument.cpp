#include "file_argument.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <tilecl/error.hpp>
#include <vector>

namespace cli {
namespace {

bool is_json_number(std::string_view word) {
  if (word.starts_with('-')) word.remove_prefix(1);
  return word.find_first_of("0123456789") == 0 &&
         word.find_first_not_of("0123456789.eE+-") == std::string_view::npos;
}

/// Turns the options into JSON. Whether they are valid is for the job to say.
class OptionParser {
 public:
  explicit OptionParser(std::string_view text) : text_(text), rest_(text) {}

  std::string json() {
    std::vector<std::string> members;
    do {
      key_ = take_until("=,");
      if (key_.empty() || !take('=')) refuse_text();
      members.push_back(fmt::format("{}: {}", tilecl::to_json(key_), take('[') ? list() : value(",")));
    } while (take(','));
    if (!rest_.empty()) refuse_text();
    return fmt::format("{{{}}}", fmt::join(members, ", "));
  }

 private:
  [[noreturn]] void refuse_text() const {
    throw tilecl::Error(
        tilecl::ErrorKind::usage,
        fmt::format("'{}' are no options; write them as in t.csv::columns=[mass,age],header=true", text_));
  }

  bool take(char mark) {
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string take_until(std::string_view marks, std::size_t from = 0) {
    const std::string_view word = rest_.substr(0, rest_.find_first_of(marks, from));
    rest_.remove_prefix(word.size());
    return std::string(word);
  }

  bool key_is(std::initializer_list<std::string_view> keys) const {
    return std::ranges::count(keys, key_) > 0;
  }

  std::string list() {
    std::vector<std::string> items;
    do {
      while (take(' ')) continue;
      items.push_back(value(",]"));
    } while (take(','));
    if (!take(']')) refuse_text();
    return fmt::format("[{}]", fmt::join(items, ", "));
  }

  std::string value(std::string_view ends) {
    if (key_is({"delimiter", "decimal"}) && (rest_.size() == 1 || rest_.find(',', 1) == 1))
      return tilecl::to_json(take_until(",", 1));
    for (const char quote : {'"', '\''}) {
      if (!take(quote)) continue;
      const std::string word = take_until({&quote, 1});
      if (!take(quote)) refuse_text();
      return tilecl::to_json(word);
    }
    std::string word = take_until(ends);
    if (key_ == "delimiter" && word == "\\t") word = "\t";
    const bool is_literal = key_ == "labels"
                                ? word == "null"
                                : !key_is({"key", "field", "missing", "encoding"}) &&
                                      (word == "true" || word == "false" || is_json_number(word));
    return is_literal ? word : tilecl::to_json(word);
  }

  std::string_view text_;
  std::string_view rest_;
  std::string key_;
};

/// The job's name would mean nothing to those who have written no job.
template <class Work>
auto without_job_name(Work work) {
  try {
    return work();
  } catch (const tilecl::Error& error) {
    constexpr std::string_view name = "the job: ";
    const std::string_view message = error.what();
    throw tilecl::Error(error.kind(),
                        std::string(message.substr(message.starts_with(name) ? name.size() : 0)),
                        error.cause());
  }
}

/// The map's names in JSON, each followed by `suffix`.
template <class Map>
std::string names_in(const Map& map, std::string_view suffix) {
  std::string text;
  for (const auto& entry : map)
    text += fmt::format("{}{}{}", text.empty() ? "" : ", ", tilecl::to_json(entry.first), suffix);
  return text;
}

}  // namespace

FileArgument::FileArgument(const std::string& text) : path(text) {
  // A file's own name may hold the mark too.
  const std::size_t mark = text.find("::");
  std::error_code ignored;
  if (mark == std::string::npos || std::filesystem::exists(text, ignored)) return;
  path = text.substr(0, mark);
  options = OptionParser(std::string_view(text).substr(mark + 2)).json();
}

void set_input(tilecl::Job& job, const std::string& name, const FileArgument& file) {
  job.set_input(name, file.path);
  if (!file.options.empty()) job.set_input_options(name, file.options);
}

void set_output(tilecl::Job& job, const std::string& name, const FileArgument& file) {
  job.set_output(name, file.path);
  if (!file.options.empty()) job.set_output_options(name, file.options);
}

tilecl::Values load_with_options(const tilecl::Context& context, const FileArguments& files) {
  return without_job_name([&] {
    tilecl::Job job =
        tilecl::Job::from_text(fmt::format(R"({{"version": 1, "inputs": {{{}}}, "print": [{}]}})",
                                           names_in(files, ": null"), names_in(files, "")));
    for (const auto& [name, file] : files) set_input(job, name, file);
    return job.run(context);
  });
}

void save_with_options(const tilecl::Context& context, const tilecl::Value& result,
                       const FileArgument& output, tilecl::Values names, const FileArguments& files) {
  std::string name = "result";
  while (names.contains(name)) name += '_';
  names.emplace(name, result);
  without_job_name([&] {
    tilecl::Job job = tilecl::Job::from_text(fmt::format(
        R"({{"version": 1, "inputs": {{{}}}, "outputs": {{"{}": {{"path": "out.npy", "key": "data"}}}}}})",
        names_in(names, ": null"), name));
    for (const auto& [input, file] : files) set_input(job, input, file);
    set_output(job, name, output);
    job.run(context, names);
  });
}

}  // namespace cli

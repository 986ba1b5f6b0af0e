#include "host/io/formats.hpp"

#include "host/core/shape.hpp"
#include "host/driver/communicator.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/node.hpp"
#include "host/io/loading.hpp"
#include "host/io/patterns.hpp"
#include "host/io/records.hpp"
#include "host/io/table/input.hpp"
#include "runtime/base/disk_space.hpp"

namespace tilecl {
namespace detail {
namespace {

using std::filesystem::path;

/// `--input` may bring another format than the job expects. Options that choose what is read must not be
/// lost.
void check_options(Format format, const path& file, const LoadOptions& options, bool as_labels) {
  if (format != Format::table && (as_labels || options.ragged || options.column || !options.columns.empty()))
    refuse(
        "{} is no .csv, .tsv, .txt or .dat table, and so has no \"columns\", \"ragged\" lines or categories",
        file.string());
  if (format != Format::raw && (options.shape || options.offset > 0))
    refuse(
        "{} is not read as raw values, and so takes no \"shape\" or \"offset\"; a raw file ends in .bin, or "
        "in .dat if it has a \"shape\"",
        file.string());
  if (options.records && !options.field.empty()) refuse(R"(give either a "field" or "records")");
  if (format != Format::npy && !has_members(format)) check_wants_no_fields(file.string(), options);
}

using OptionsGiven = std::initializer_list<std::pair<std::string_view, bool>>;

void note_ignored(Engine& engine, const path& file, OptionsGiven options) {
  for (const auto& [option, is_given] : options) {
    if (is_given)
      engine.notice(fmt::format("{}: \"{}\" means nothing in this format", file.string(), option));
  }
}

void note_ignored(Engine& engine, Format format, const path& file, const LoadOptions& options) {
  if (format != Format::table) {
    note_ignored(engine, file,
                 {{"skip_rows", options.skip_rows.has_value()},
                  {"skip_footer", options.skip_footer != 0},
                  {"missing", !options.missing.empty()},
                  {"keep_empty_rows", options.keep_empty_rows},
                  {"short_rows", options.short_rows}});
  }
  note_ignored(engine, file,
               {{"key", !options.key.empty() && !has_members(format) && format != Format::recording},
                {"unpack", options.unpack == true && format != Format::hdf5}});
}

struct Members {
  std::vector<Items> items{};
  bool is_stacked = false;

  Array on(const Context& context, std::optional<DType> dtype) const {
    return is_stacked ? stack_of(context, items, dtype) : array_of(context, items[0], dtype);
  }
};

std::vector<Items> read_file(Format format, const SharedFile& file, const Loading& loading,
                             table::Dictionary* labels) {
  switch (format) {
    case Format::npy:
      return read_npy(file, loading);
    case Format::npz:
      return read_npz(file, loading);
    case Format::hdf5:
      return read_hdf5(file, loading);
    case Format::table:
      return {table::read(*file, loading.engine, loading.options, labels)};
    case Format::matrix_market:
      return read_matrix_market(file, loading);
    case Format::png:
      return read_png(file, loading);
    case Format::tiff:
      return read_tiff(file, loading);
    case Format::jpeg:
      return read_jpeg(file, loading);
    case Format::recording:
      return read_recording(file, loading);
    default:
      return read_raw(file, loading);
  }
}

Members read_members(Engine& engine, const path& pattern, const LoadOptions& options,
                     table::Dictionary* labels) {
  std::error_code ignored;
  const bool stacks_files = is_pattern(pattern.native()) && !exists(pattern, ignored);
  Loading loading{engine, options};
  Members members;
  for (const std::string& name : stacks_files ? paths_matching(pattern) : std::vector{pattern.string()}) {
    engine.monitor().check();
    const Format format = input_format(name, options);
    const auto file = std::make_shared<InputFile>(name);
    check_options(format, name, options, labels != nullptr);
    note_ignored(engine, format, pattern, options);
    if (file->size() == 0 && format != Format::raw && format != Format::table)
      refuse("{} is empty; save it again", name);
    const bool stacks_keys = is_pattern(options.key) && has_members(format);
    members.is_stacked = loading.is_stacked = stacks_files || stacks_keys;
    loading.unpacks = options.unpack.value_or(ending_of(name) == ".nc");
    for (Items& items : read_file(format, file, loading, labels)) members.items.push_back(std::move(items));
    if (stacks_files) file->close();
  }
  return members;
}

}  // namespace

std::optional<Sparse> load_if_sparse(const Context& context, const path& path, const LoadOptions& options) {
  std::error_code ignored;
  const Format format = format_of(path);
  const bool may_be_sparse =
      format == Format::matrix_market || (format == Format::npz && options.key.empty());
  if (!may_be_sparse || !exists(path, ignored)) return std::nullopt;
  return engine_of(context)->locked([&] {
    check_options(format, path, options, false);
    const auto file = std::make_shared<InputFile>(path.string());
    if (format == Format::matrix_market) return read_coordinates(context, file, options);
    return file->size() > 0 ? read_sparse_npz(context, file, options) : std::nullopt;
  });
}

void check_output_format(const path& path) { output_format(path); }

bool has_keys(const path& path) { return has_members(format_of(path)); }

bool holds_columns(const path& path) { return format_of(path) == Format::table; }

bool holds_sparse(const path& path) { return format_of(path) == Format::npz; }

void check_output(const Saved& saved, const path& path) {
  const Format format = output_format(path);
  if (format == Format::png) check_png(saved);
  if (format == Format::tiff) check_tiff(saved);
  if (format == Format::recording) check_wav(saved);
  note_ignored(*engine_of(saved.items), path,
               {{"rate", saved.options.rate && format != Format::recording},
                {"range", saved.options.range && format != Format::png && format != Format::tiff}});
  if (format == Format::table) check_table(saved, path);
  if (format != Format::table && (saved.options.labels || !saved.options.column_labels.empty()))
    engine_of(saved.items)
        ->notice(fmt::format("{} gets the codes; only a .csv holds their labels", path.string()));
}

namespace {

/// The file will not be smaller.
std::uint64_t least_bytes(Format format, const Saved& saved) {
  const Array& x = saved.items;
  constexpr std::uint64_t best_deflation = 1032;
  // In JSON, the lists of an empty axis stand where items would.
  if (format == Format::json) return 3 * count_items({x.shape().begin(), std::ranges::find(x.shape(), 0)});
  if (format == Format::table) return x.size();
  if (format == Format::tiff && x.dtype() == DType::boolean) return x.size() / 8;
  if (format == Format::tiff && saved.options.range) return x.size();
  return format == Format::png ? x.size() / best_deflation : x.size() * size_of(x.dtype());
}

void write_format(Format format, std::vector<Saved> arrays, const runtime::DraftFile& draft) {
  for (Saved& saved : arrays) {
    // These formats have no bfloat16, and float32 holds each of its numbers.
    if ((format == Format::npy || format == Format::tiff || has_members(format)) &&
        saved.items.dtype() == DType::bfloat16)
      saved.items = widened_halves(saved.items);
  }
  std::uint64_t bytes = 0;
  for (const Saved& saved : arrays) bytes = std::min(bytes + least_bytes(format, saved), UINT64_MAX / 2);
  runtime::check_disk_space(draft.file(), bytes,
                            "an array of shape " + shape_text(arrays.back().items.shape()));
  switch (format) {
    case Format::npy:
      return write_npy(arrays[0], draft.file());
    case Format::hdf5:
      return write_hdf5(arrays, draft);
    case Format::table:
      return write_table(arrays[0], draft.file());
    case Format::png:
      return write_png(arrays[0], draft.file());
    case Format::npz:
      return write_npz(arrays, draft.file());
    case Format::tiff:
      return write_tiff(arrays[0], draft.file());
    case Format::recording:
      return write_wav(arrays[0], draft.file());
    case Format::json:
      return write_json(arrays[0], draft.file());
    default:
      return write_raw(arrays[0], draft.file());
  }
}

/// Makes the first rank's draft that of all. They may reach its folder by different paths.
void share_draft(Engine& engine, runtime::DraftFile& draft) {
  on_one_rank(engine, [&] { draft.seal(); });
  const Message name = from_all_ranks(engine, message_of(draft.hidden().filename().native()))[0];
  with_communicator(engine, [&](const Communicator& communicator) {
    if (communicator.rank() > 0)
      draft.join(draft.target().parent_path() /
                 std::string(reinterpret_cast<const char*>(name.data()), name.size()));
  });
}

}  // namespace

void write_draft(const std::vector<Saved>& arrays, runtime::DraftFile& draft) {
  const Format format = output_format(draft.file().name());
  Engine& engine = *engine_of(arrays[0].items);
  if (!engine.is_shared()) return write_format(format, arrays, draft);
  engine.locked([&] {
    if (format != Format::npy && format != Format::raw)
      return on_one_rank(engine, [&] { write_format(format, arrays, draft); });
    share_draft(engine, draft);
    write_format(format, arrays, draft);
    together(engine, [&] { draft.seal(); });
  });
}

void save_alone(const Saved& saved, const path& path) {
  Engine& engine = *engine_of(saved.items);
  const auto write = [&] {
    check_output(saved, path);
    runtime::DraftFile draft(path);
    write_draft({saved}, draft);
    on_one_rank(engine, [&] { draft.publish(); });
  };
  guarded([&] { together(engine, write); });
}

}  // namespace detail

using namespace detail;

Array load(const Context& context, const std::filesystem::path& path, const LoadOptions& options) {
  Engine& engine = *engine_of(context);
  std::optional<Array> loaded;
  engine.locked([&] {
    together(engine,
             [&] { loaded = read_members(engine, path, options, nullptr).on(context, options.dtype); });
  });
  return *loaded;
}

Sparse load_sparse(const Context& context, const std::filesystem::path& path, const LoadOptions& options) {
  if (const std::optional<Sparse> matrix = load_if_sparse(context, path, options)) return *matrix;
  refuse("{} is no .mtx file of coordinates and no sparse .npz, but an array of shape {}; use load()",
         path.string(), shape_text(load(context, path, options).shape()));
}

Categories load_categories(const Context& context, const std::vector<TableFile>& tables) {
  Engine& engine = *engine_of(context);
  return engine.locked([&] {
    table::Dictionary dictionary;
    std::vector<Members> all;
    all.reserve(tables.size());
    for (const TableFile& file : tables)
      all.push_back(read_members(engine, file.path, file.options, &dictionary));
    Categories categories{{}, dictionary.finish()};
    for (const Members& members : all) categories.codes.push_back(members.on(context, {}));
    return categories;
  });
}

void save(const Array& x, const std::filesystem::path& path, const SaveOptions& options) {
  save_alone({x, options}, path);
}

}  // namespace tilecl

#include "host/io/formats.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <map>

#include "host/core/shape.hpp"
#include "host/driver/communicator.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/node.hpp"
#include "host/io/loading.hpp"
#include "host/io/patterns.hpp"
#include "host/io/table/input.hpp"
#include "runtime/base/disk_space.hpp"

namespace tilecl {
namespace detail {
namespace {

using std::filesystem::path;

enum class Format { raw, npy, npz, hdf5, table, matrix_market, png, json };

std::string ending_of(const path& file) {
  return boost::to_lower_copy(file.extension().string(), std::locale::classic());
}

Format format_of(const path& file) {
  static const std::map<std::string, Format> formats{{".npy", Format::npy},           {".npz", Format::npz},
                                                     {".h5", Format::hdf5},           {".hdf5", Format::hdf5},
                                                     {".csv", Format::table},         {".tsv", Format::table},
                                                     {".txt", Format::table},         {".dat", Format::table},
                                                     {".mtx", Format::matrix_market}, {".png", Format::png}};
  const auto found = formats.find(ending_of(file));
  return found != formats.end() ? found->second : Format::raw;
}

bool has_members(Format format) { return format == Format::npz || format == Format::hdf5; }

Format output_format(const path& file) {
  const Format format = ending_of(file) == ".json" ? Format::json : format_of(file);
  if (format == Format::npz || format == Format::matrix_market ||
      (format == Format::raw && ending_of(file) != ".bin"))
    refuse("cannot write {}: an output's name has to end in .npy, .h5, .csv, .json, .png or .bin",
           file.string());
  return format;
}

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
    const Format format = ending_of(name) == ".dat" && options.shape ? Format::raw : format_of(name);
    const auto file = std::make_shared<InputFile>(name);
    check_options(format, name, options, labels != nullptr);
    const auto ignore = [&](std::string_view option) {
      engine.notice(fmt::format("{}: \"{}\" means nothing in this format", pattern.string(), option));
    };
    if (options.skip_rows && format != Format::table) ignore("skip_rows");
    if (!options.key.empty() && !has_members(format)) ignore("key");
    if (file->size() == 0 && format != Format::raw && format != Format::table)
      refuse("{} is empty; save it again", name);
    const bool stacks_keys = is_pattern(options.key) && has_members(format);
    members.is_stacked = loading.is_stacked = stacks_files || stacks_keys;
    for (Items& items : read_file(format, file, loading, labels)) members.items.push_back(std::move(items));
    if (stacks_files) file->close();
  }
  return members;
}

}  // namespace

std::optional<Sparse> load_if_sparse(const Context& context, const path& path, const LoadOptions& options) {
  std::error_code ignored;
  if (format_of(path) != Format::matrix_market || !exists(path, ignored)) return std::nullopt;
  return engine_of(context)->locked([&] {
    check_options(Format::matrix_market, path, options, false);
    return read_coordinates(context, std::make_shared<InputFile>(path.string()), options);
  });
}

void check_output_format(const path& path) { output_format(path); }

bool has_keys(const path& path) { return format_of(path) == Format::hdf5; }

void check_output(const Saved& saved, const path& path) {
  const Format format = output_format(path);
  if (format == Format::png) check_png(saved);
  if (format == Format::table) check_table(saved, path);
  if (format != Format::table && saved.options.labels)
    engine_of(saved.items)
        ->notice(fmt::format("{} gets the codes; only a .csv holds their labels", path.string()));
}

namespace {

/// The file will not be smaller.
std::uint64_t least_bytes(Format format, const Array& x) {
  constexpr std::uint64_t best_deflation = 1032;
  // In JSON, the lists of an empty axis stand where items would.
  if (format == Format::json) return 3 * count_items({x.shape().begin(), std::ranges::find(x.shape(), 0)});
  if (format == Format::table) return x.size();
  return format == Format::png ? x.size() / best_deflation : x.size() * size_of(x.dtype());
}

void write_format(Format format, std::vector<Saved> arrays, const runtime::DraftFile& draft) {
  for (Saved& saved : arrays) {
    // These formats have no bfloat16, and float32 holds each of its numbers.
    if ((format == Format::npy || format == Format::hdf5) && saved.items.dtype() == DType::bfloat16)
      saved.items = widened_halves(saved.items);
  }
  std::uint64_t bytes = 0;
  for (const Saved& saved : arrays)
    bytes = std::min(bytes + least_bytes(format, saved.items), UINT64_MAX / 2);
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
  refuse("{} is no .mtx file of coordinates, but an array of shape {}; use load()", path.string(),
         shape_text(load(context, path, options).shape()));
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
  Engine& engine = *engine_of(x);
  const auto write = [&] {
    const std::vector<Saved> arrays{{x, options}};
    check_output(arrays[0], path);
    runtime::DraftFile draft(path);
    write_draft(arrays, draft);
    on_one_rank(engine, [&] { draft.publish(); });
  };
  guarded([&] { together(engine, write); });
}

}  // namespace tilecl

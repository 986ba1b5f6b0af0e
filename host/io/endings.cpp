#include "host/io/endings.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <map>

#include "host/core/refuse.hpp"
#include "host/io/patterns.hpp"

namespace tilecl::detail {
namespace {

using std::filesystem::path;

struct Ending {
  Format format = Format::raw;
  bool is_written = false;
  bool may_be_raw = false;  ///< With an offset or a shape.
};

Ending ending_for(const path& file) {
  using enum Format;
  static const std::map<std::string, Ending> endings{{".bin", {raw, true}},
                                                     {".npy", {npy, true}},
                                                     {".npz", {npz, true}},
                                                     {".h5", {hdf5, true}},
                                                     {".hdf5", {hdf5, true}},
                                                     {".csv", {table, true}},
                                                     {".tsv", {table, true}},
                                                     {".txt", {table, true}},
                                                     {".dat", {table, true}},
                                                     {".mtx", {matrix_market}},
                                                     {".png", {png, true}},
                                                     {".tif", {tiff, true, true}},
                                                     {".tiff", {tiff, true, true}},
                                                     {".jpg", {jpeg, false, true}},
                                                     {".jpeg", {jpeg, false, true}},
                                                     {".wav", {recording, true, true}},
                                                     {".flac", {recording, false, true}},
                                                     {".nc", {hdf5, false, true}},
                                                     {".nxs", {hdf5, false, true}},
                                                     {".mat", {hdf5, false, true}},
                                                     {".he5", {hdf5, false, true}},
                                                     {".hdf", {hdf5, false, true}}};
  if (ending_of(file) == ".gz") {
    const bool is_table = !file.stem().has_extension() || ending_for(file.stem()).format == table;
    return {is_table ? table : raw, false, true};
  }
  const auto found = endings.find(ending_of(file));
  return found != endings.end() ? found->second : Ending{};
}

}  // namespace

std::string ending_of(const path& file) {
  return boost::to_lower_copy(file.extension().string(), std::locale::classic());
}

bool may_be_raw(const path& file) { return ending_for(file).may_be_raw; }

Format format_of(const path& file) { return ending_for(file).format; }

Format input_format(const path& file, const LoadOptions& options) {
  const bool is_raw = ending_for(file).may_be_raw ? options.shape || options.offset > 0
                                                  : options.shape && ending_of(file) == ".dat";
  return is_raw ? Format::raw : format_of(file);
}

Format output_format(const path& file) {
  std::error_code ignored;
  if (is_pattern(file.filename().native()) ||
      (is_pattern(file.parent_path().native()) && !exists(file.parent_path(), ignored))) {
    refuse(
        R"(cannot write {}: an output is one file, so its path takes no *; for a file in each pass of a loop, use a "save" step, as in {{"save": {{"u": "frames/u_{{i:04}}.npy"}}}})",
        file.string());
  }
  if (ending_of(file) == ".json") return Format::json;
  if (!ending_for(file).is_written)
    refuse(
        "cannot write {}: an output's name has to end in .npy, .npz, .h5, .csv, .json, .png, .tif, .wav or "
        ".bin",
        file.string());
  return format_of(file);
}

}  // namespace tilecl::detail

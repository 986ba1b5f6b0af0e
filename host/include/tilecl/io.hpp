#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <tilecl/array.hpp>
#include <tilecl/sparse.hpp>
#include <variant>
#include <vector>

// A path's ending chooses the format; docs/files.md describes each, and its options.

namespace tilecl {

/// A table's column, by its name or by its index from 0. Negative ones count from the end.
using Column = std::variant<std::int64_t, std::string>;

/// What is left out is recognised from the file.
struct LoadOptions {
  std::optional<DType> dtype{};  ///< Converts the items as they are read. A raw file needs it.
  std::string key{};             ///< The member of a .npz or the dataset of a .h5; a * in it stacks.

  // For tables.
  std::vector<Column> columns{};
  std::optional<Column> column{};  ///< In place of `columns`, for a 1-D result.
  bool ragged = false;             ///< Gives n x 2 items: each field's line index, and the field.
  std::optional<std::int64_t> skip_rows{};
  std::optional<char> delimiter{};  ///< A space stands for any run of spaces and tabs.
  std::optional<char> decimal{};
  std::optional<bool> header{};
  std::string encoding{};  ///< As iconv names it; UTF-8 if empty.

  // For raw files.
  std::optional<Shape> shape{};  ///< One extent may be -1.
  std::uint64_t offset = 0;      ///< Bytes before the first item.

  // For tables too.
  std::vector<std::string> missing{};  ///< Further cells that mean NaN.
  std::int64_t skip_footer = 0;        ///< Lines to leave out at the end.
  bool keep_empty_rows = false;
  bool short_rows = false;  ///< Pads them with empty cells.

  /// Applies NetCDF's scale, offset, fill value and _Unsigned. By default only a .nc is unpacked.
  std::optional<bool> unpack{};

  // For the structured items of .npy, .npz and HDF5 files.
  std::string field{};
  bool records = false;  ///< Gives each item's bytes, along a new last axis.
};

/// A * in the path stacks the matching files, in natural order, along a new first axis. Binary files are read
/// on demand, and changing one in place makes later reads fail.
TILECL_API Array load(const Context& context, const std::filesystem::path& path,
                      const LoadOptions& options = {});

/// From a Matrix Market file of coordinates, or a .npz that SciPy's save_npz has written.
TILECL_API Sparse load_sparse(const Context& context, const std::filesystem::path& path,
                              const LoadOptions& options = {});

/// Fills `items` with whole items, from the position `first` in C order on.
using ItemReader = std::function<void(std::int64_t first, std::span<std::byte> items)>;

/// An array that is read on demand, as a file is, and so may exceed memory. `read` has to give the same items
/// each time. Several threads may call it at once, and it must not call tilecl. What it throws reaches the
/// call that needed the items.
TILECL_API Array on_demand(const Context& context, DType dtype, const Shape& shape, ItemReader read);

struct TableFile {
  std::filesystem::path path;
  LoadOptions options{};
};

struct Categories {
  std::vector<Array> codes;         ///< For each table, int32 positions in `labels`.
  std::vector<std::string> labels;  ///< In byte order.
};

/// Reads the cells of tables as labels, with one dictionary for all of them.
TILECL_API Categories load_categories(const Context& context, const std::vector<TableFile>& tables);

struct SaveOptions {
  std::string key{};  ///< The dataset of a .h5 or the member of a .npz; "data" if empty.

  // For .csv files.
  std::optional<char> delimiter{};                   ///< By default a comma, or a tab in a .tsv.
  std::vector<std::string> columns{};                ///< The header, if there is to be one.
  std::optional<std::vector<std::string>> labels{};  ///< Writes codes as this text.
  bool ragged = false;                               ///< The inverse of LoadOptions::ragged.
  /// In place of `labels`, those of each column; none for a column of numbers.
  std::vector<std::optional<std::vector<std::string>>> column_labels{};

  std::optional<std::int64_t> rate{};            ///< The samples in a second, which a .wav needs.
  std::optional<std::array<double, 2>> range{};  ///< The items that an image shows as 0 and as 255.
};

/// Writes a .npy, .npz, .h5, .csv, .json, .png, .tif, .wav or .bin file, which appears whole or not at all.
TILECL_API void save(const Array& x, const std::filesystem::path& path, const SaveOptions& options = {});

}  // namespace tilecl

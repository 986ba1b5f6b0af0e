#include "tests/fuzz/targets.hpp"

#include <hdf5.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <boost/scope_exit.hpp>
#include <tilecl/io.hpp>
#include <tilecl/job.hpp>

#include "host/context/opening.hpp"
#include "host/graph/node.hpp"
#include "host/io/npy_header.hpp"
#include "host/io/table/input.hpp"
#include "host/job/language/interpreter.hpp"

namespace fuzz {
namespace {

using namespace tilecl;
using namespace std::string_literals;

const Context& dry() {
  static const Context context = detail::dry_context();
  return context;
}

void expression(std::string_view text) {
  try {
    evaluate(dry(), text, {{"n", 3}});
  } catch (const detail::ValueUnknown&) {
    // It is valid as far as can be told without a device.
  }
}

/// Only parsed, since checking it would open the paths that it names.
void job(std::string_view text) { Job::from_text(text); }

void npy_header(std::string_view bytes) {
  detail::read_npy_header("x.npy", bytes.size(), [&](std::uint64_t at, std::span<std::byte> piece) {
    if (bytes.copy(reinterpret_cast<char*>(piece.data()), piece.size(), at) < piece.size())
      throw std::logic_error("read past the end");
  });
}

/// Gives the bytes a path with that ending, for as long as it lives.
class InMemory {
 public:
  explicit InMemory(std::string_view bytes, std::string_view ending = "")
      : file_(memfd_create("input", 0), "input"),
        link_(std::filesystem::temp_directory_path() / fmt::format("tilecl-fuzz-{}{}", getpid(), ending)) {
    file_.write(0, std::as_bytes(std::span(bytes)));
    std::filesystem::remove(link_);
    std::filesystem::create_symlink(fmt::format("/proc/self/fd/{}", file_.descriptor()), link_);
  }
  InMemory(const InMemory&) = delete;
  InMemory& operator=(const InMemory&) = delete;
  ~InMemory() { unlink(link_.c_str()); }

  const std::filesystem::path& path() const { return link_; }

 private:
  runtime::File file_;
  std::filesystem::path link_;
};

/// Reads the header and, unless they are many, all the items: whole, and then from the second on.
template <auto read>
void decode_file(const std::filesystem::path& path, const LoadOptions& options) {
  constexpr std::uint64_t most_bytes = 1 << 22;
  detail::Engine& engine = *detail::engine_of(dry());
  engine.locked([&] {
    detail::Loading loading{engine, options};
    loading.unpacks = options.unpack.value_or(false);
    const detail::Items items = read(std::make_shared<detail::InputFile>(path), loading)[0];
    if (items.byte_count() == 0 || items.byte_count() > most_bytes) return;
    std::vector<std::byte> all(items.byte_count());
    items.bytes->read(0, all);
    items.bytes->read(items.format.bytes(), std::span(all).subspan(items.format.bytes()));
  });
}

template <auto read>
void decode(std::string_view bytes, const LoadOptions& options) {
  decode_file<read>(InMemory(bytes).path(), options);
}

void tiff(std::string_view bytes) { decode<detail::read_tiff>(bytes, {}); }
void jpeg(std::string_view bytes) { decode<detail::read_jpeg>(bytes, {}); }
void recording(std::string_view bytes) { decode<detail::read_recording>(bytes, {}); }

void fields(std::string_view bytes) {
  decode<detail::read_npy>(bytes, {.records = true});
  for (const char* field : {"a.w", "a.l"}) decode<detail::read_npy>(bytes, {.field = field});
}

/// The bytes describe a sound HDF5 file, since damage to its structure would only test libhdf5. The first
/// chooses the dataset's type. Then each attribute has one for its name, type and count, and 24 for its
/// items.
void netcdf(std::string_view bytes) {
  constexpr std::size_t item_bytes = 24;
  if (bytes.empty()) return;
  const hid_t text = H5Tcopy(H5T_C_S1);
  H5Tset_size(text, 4);
  const std::array types{H5T_STD_I8LE,  H5T_STD_U8LE,   H5T_STD_I16BE,  H5T_STD_U32LE, H5T_STD_I64LE,
                         H5T_STD_U64BE, H5T_IEEE_F32LE, H5T_IEEE_F64BE, text};
  const std::array names{"scale_factor", "add_offset", "_FillValue", "missing_value", "_Unsigned"};
  const auto chosen = [&](const auto& among, std::size_t at) {
    return among.at(static_cast<unsigned char>(bytes[at]) % among.size());
  };
  // libhdf5 takes only a file that has a name.
  const auto path = std::filesystem::temp_directory_path() / fmt::format("tilecl-fuzz-{}.nc", getpid());
  const hid_t file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  const std::array<hsize_t, 4> counts{0, 1, 2, 3};
  const hid_t line = H5Screate_simple(1, &counts.back(), nullptr);
  const hid_t dataset = H5Dcreate2(file, "x", chosen(types, 0), line, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  if (bytes.size() > item_bytes)
    H5Dwrite(dataset, chosen(types, 0), H5S_ALL, H5S_ALL, H5P_DEFAULT, &bytes[1]);
  for (std::size_t at = 1; at + 3 + item_bytes <= bytes.size(); at += 3 + item_bytes) {
    if (H5Aexists(dataset, chosen(names, at)) > 0) continue;
    const hsize_t count = chosen(counts, at + 2);
    const hid_t space = H5Screate_simple(1, &count, nullptr);
    const hid_t attribute =
        H5Acreate2(dataset, chosen(names, at), chosen(types, at + 1), space, H5P_DEFAULT, H5P_DEFAULT);
    H5Awrite(attribute, chosen(types, at + 1), &bytes[at + 3]);
    H5Aclose(attribute);
    H5Sclose(space);
  }
  H5Dclose(dataset);
  H5Sclose(line);
  H5Tclose(text);
  H5Fclose(file);
  BOOST_SCOPE_EXIT_ALL(&) { unlink(path.c_str()); };
  decode_file<detail::read_hdf5>(path, {.unpack = true});
}

void sparse_npz(std::string_view bytes) { load_value(dry(), InMemory(bytes, ".npz").path()); }
void gzip(std::string_view bytes) { load(dry(), InMemory(bytes, ".csv.gz").path()); }

/// The first byte chooses the options.
void padded_table(std::string_view bytes) {
  if (bytes.empty()) return;
  load(dry(), InMemory(bytes.substr(1), ".txt").path(),
       {.missing = {"?", "-9"},
        .skip_footer = bytes[0] & 3,
        .keep_empty_rows = (bytes[0] & 4) != 0,
        .short_rows = (bytes[0] & 8) != 0});
}

Target with_seed_files(const std::string& name, void (*parse)(std::string_view)) {
  Target target{name, parse, {}};
  for (const auto& entry : std::filesystem::directory_iterator(SOURCE_FOLDER "/tests/fuzz/seeds")) {
    if (entry.path().filename().string().starts_with(name + '-'))
      target.seeds.push_back(runtime::File::open(entry.path()).text());
  }
  std::ranges::sort(target.seeds);
  return target;
}

/// The first byte chooses the options.
void table(std::string_view bytes) {
  if (bytes.empty()) return;
  const auto is_set = [&](int bit) { return (bytes[0] >> bit & 1) != 0; };
  LoadOptions options{.ragged = is_set(0)};
  if (is_set(2)) options.dtype = is_set(3) ? DType::complex64 : DType::int16;
  if (is_set(3) && !is_set(2)) options.columns = {"a", -1};
  if (is_set(4)) options.header = is_set(5);
  if (is_set(6)) options.skip_rows = 1;
  if (is_set(7)) options.encoding = "utf-8";

  const runtime::File file(memfd_create("table", 0), "table");
  file.write(0, std::as_bytes(std::span(bytes.substr(1))));
  detail::table::Dictionary labels;
  detail::Engine& engine = *detail::engine_of(dry());
  engine.locked([&] {
    const detail::InputFile input(fmt::format("/proc/self/fd/{}", file.descriptor()));
    detail::table::read(input, engine, options, is_set(1) ? &labels : nullptr);
  });
}

}  // namespace

const std::vector<Target>& targets() {
  static const std::vector<Target> all{
      {"expression",
       expression,
       {"sum(ones((n, 4))[1:, ::-2].T ** 2, axis=0) if 1 < n <= 3 and not False else 'no'",
        "reshape(arange(0x10, 1e2, dtype=float32), [-1, 2])[..., None].shape, ~n // -2 % 5 << 1, 2.5j"}},
      {"job",
       job,
       {R"json({"version": 1, "params": {"n": [1, 2]}, /* note */ "print": ["y"],
          "inputs": {"x": {"path": "x.csv", "columns": ["a", 0], "labels": "w"},
                     "y": {"default": "ones(n)", "shape": [-1], "delimiter": ";"}},
          "outputs": {"x": {"path": "o.csv", "labels": "w"}}})json",
        R"json({"version": 1, "functions": {"source": "f.cl", "names": ["f"]}, "steps": ["a, b = 1, 2",
          {"for": "i", "range": [0, "b"], "steps": [{"while": "a < 2", "steps": ["a[i] = f(b)"]}]},
          {"if": "a", "steps": [], "else": ["assert b, 'no'"]},
          {"kernel": "k", "source": ["k.cl"], "args": ["a", {"local": 4}], "global": [1],
           "blocks": {"arrays": ["a"], "halo": 1}}]})json"}},
      {"npy",
       npy_header,
       {"\x93NUMPY\1\0\x3B\0{'descr': '<i2', 'fortran_order': False, 'shape': (2, 1), }\1\0\2\0"s}},
      {"table",
       table,
       {"\0Title\n\n# note\na;b;c\r\n1,5;\"x\n\"\"y\";NA\r\n1.234,5;z;-2e3\r\n;;\r\n"s,
        "\10sep=,\na,b,\n1.5,2,\n#N/A,4,\n", "\3fig pear\n\n'=x \"a b\"\n", "\14 a  b\n(1+2j) -3.5D+01\n"}},
      {"padded", padded_table, {"\15Title\na,b,c\n1,?\n,,\n-9.0\n4,5,6\nTotal\n\n"}},
      {"netcdf",
       netcdf,
       {"\2\0\6\1"s + std::string(24, '?') + "\2\2\1" + std::string(24, '\1') + "\4\10\1true" +
        std::string(20, ' ')}},
      with_seed_files("tiff", tiff),
      with_seed_files("jpeg", jpeg),
      with_seed_files("recording", recording),
      with_seed_files("fields", fields),
      with_seed_files("sparse", sparse_npz),
      with_seed_files("gzip", gzip),
  };
  return all;
}

bool is_left_out(const Target& target) {
  try {
    target.parse(target.seeds.at(0));
    return false;
  } catch (const Error& error) {
    return std::string_view(error.what()).find("was built without") != std::string_view::npos;
  }
}

bool accepts(const Target& target, std::string_view bytes) {
  try {
    target.parse(bytes);
    return true;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::usage) throw;
    return false;
  }
}

}  // namespace fuzz

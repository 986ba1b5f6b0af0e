#include "tests/io/notices.hpp"

#include <fmt/format.h>

// Whatever a file loses on its way in or out is told, and a clean file passes in silence.

using namespace tilecl;
using support::check_error;
using support::Folder;
using support::Listener;

namespace {

/// Gives the table as JSON, after checking its notice.
std::string told(Listener& listener, const std::string& content, const std::vector<std::string>& words,
                 const LoadOptions& options = {}, const char* name = "t.txt") {
  CAPTURE(content.substr(0, 100));
  const Folder folder;
  const Array table = load(listener.context(), folder.write(name, content), options);
  listener.check(words);
  return table.size() < 100 ? to_json(table) : "";
}

/// Enough rows for several pieces.
std::string many_rows(const std::string& row) {
  std::string rows;
  while (rows.size() < 1200000) rows += row;
  return rows;
}

}  // namespace

TEST_CASE("a row of empty cells is skipped with a notice") {
  Listener on;
  const std::string both = "[[1.0, 2.0], [5.0, 6.0]]";
  CHECK(told(on, "a,b\n1,2\n,\n5,6\n,\n", {"t.txt", "line 3", "empty", "NA"}) == both);
  CHECK(told(on, "1\t2\n5\t6\n\t\n", {"line 3"}) == both);
  CHECK(told(on, "a;b\n\"\";\"\"\n1;2\n5;6\n", {"line 2"}) == both);
  CHECK(told(on, ",\n1,2\n5,6\n", {"line 1"}) == both);
  CHECK(told(on, "Report,\n,\na,b\n1,2\n\n# note\n5,6\n\n", {}) == both);
  CHECK(told(on, "x\n1\n\n5\n", {"line 3", "blank"}) == "[[1.0], [5.0]]");
  CHECK(told(on, "x\n1\n5\n\n\n", {}) == "[[1.0], [5.0]]");
  CHECK(told(on, "a,b\nNA,\n", {}) == R"([["nan", "nan"]])");
  told(on, many_rows("1,2\n") + ",\n1,2\n", {"line 300001"});
  told(on, many_rows("100\n") + "\n1\n", {"line 300001"});
  told(on, many_rows("100\n") + "\n", {});
}

TEST_CASE("a comma that may part cells or mark decimals") {
  Listener on;
  const std::string content = "a,b\n1,5\n3\n4\n5\n";
  CHECK(told(on, content, {"line 2", "line 3", "\"delimiter\""}) == "[[1.5], [3.0], [4.0], [5.0]]");
  told(on, content, {}, {.decimal = ','});
  check_error([&] { told(on, content, {}, {.delimiter = ','}); }, {"line 3 has 1 cells"});
}

TEST_CASE("R's row names are no data") {
  Listener on;
  const std::string data = "[[0.5, 1.5], [2.5, 3.5]]";
  for (const std::string content : {
           "\"a\" \"b\"\n\"1\" 0.5 1.5\n\"2\" 2.5 3.5\n",
           "\"a\"\t\"b\"\n\"7\"\t0.5\t1.5\n\"3\"\t2.5\t3.5\n",
           "\"a\",\"b\"\n\"1\",0.5,1.5\n\"2\",2.5,3.5\n",
           "\"\",\"a\",\"b\"\n\"1\",0.5,1.5\n\"1.1\",2.5,3.5\n",
           "\"\";\"a\";\"b\"\n\"1\";0,5;1,5\n\"2\";2,5;3,5\n",
           "\"\",\"2020\",\"2021\"\n\"1\",0.5,1.5\n\"2\",2.5,3.5\n",
           "a,b\n1,0.5,1.5\n2,2.5,3.5\n",
           "a b\n1 0.5 1.5\n2 2.5 3.5\n",
       })
    CHECK(told(on, content, {"row names", "left out"}) == data);
  CHECK(told(on, "\"x\"\n\"1\" 0.5\n\"2\" 2.5\n", {"row names"}) == "[[0.5], [2.5]]");
  const std::string with_text = "\"n\" \"s\" \"t\"\n\"4\" 0.5 \"x\" \"y\"\n\"9\" 2.5 \"z\" \"w\"\n";
  CHECK(told(on, with_text, {}, {.columns = {0, "n"}}) == "[[4.0, 0.5], [9.0, 2.5]]");

  CHECK(told(on, ",a\n0,0.5\n1,2.5\n", {"index", "read as data"}) == "[[0.0, 0.5], [1.0, 2.5]]");
  CHECK(told(on, "\"1\" 0.5\n\"2\" 2.5\n", {"row names", "read as data"}) == "[[1.0, 0.5], [2.0, 2.5]]");
  CHECK(told(on, "My data\n1 2 3\n4 5 6\n", {"read as data"}) == "[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]");
  CHECK(told(on, "\"id\",\"a\"\n\"1\",0.5\n\"2\",2.5\n", {}) == "[[1.0, 0.5], [2.0, 2.5]]");
  CHECK(told(on, ",a\n\"0,5\",2\n\"2,5\",4\n", {}) == "[[0.5, 2.0], [2.5, 4.0]]");
}

TEST_CASE("whole numbers that a table's type rounds") {
  if (support::skips_without_fp64()) return;
  Listener on;
  CHECK(
      told(on, "n,t\n1,9007199254740992\n2,9007199254740993\n", {"line 3", "'t'", "float64", "\"int64\""}) ==
      "[[1.0, 9007199254740992.0], [2.0, 9007199254740992.0]]");
  told(on, "n;t\n1,5;-9.007.199.254.740.993\n", {"line 2", "'t'", "\"int64\""});
  told(on, "t\n9223372036854775807\n", {"\"int64\""});
  told(on, "t\n9007199254740993\n9223372036854775809\n", {"line 3", "\"uint64\""});
  told(on, "t\n89014103211118510720\n", {"\"category\""});
  told(on, "1 2\n9007199254740993\n", {"line 2", "\"int64\""}, {.ragged = true});
  told(on, many_rows("1,2\n") + "1,9007199254740993\n", {"line 300001", "column 1"});
  told(on, "a,b\n9007199254740994,6.02214076e23\n-1152921504606846976,9007199254740993.5\ninf,-Infinity\n",
       {});
  told(on, "a,b\n1,-1e400\n", {"'b'", "-1e400 into -inf"});
  told(on, "a,b\n1,9007199254740993\n", {}, {.column = "a"});
  told(on, "t\n9007199254740993\n", {}, {DType::int64});
}

TEST_CASE("whole numbers that float32 rounds") {
  Listener on("fp64=off");
  told(on, "t,v\n1700000001,0.1\n", {"line 2", "'t'", "float32", "1700000001", "\"int64\""});
  told(on, "t\n1700000001.0\n", {"'t'"});
  told(on, "t\n1700000100\n", {"'t'"});
  told(on, "t\n16777217\n", {"complex64"}, {DType::complex64});
  told(on, "t\n16777216\n16777218\n1700000001.5\n", {});
  told(on, "1.700000001000000000e+09\n", {"line 1", "\"int64\""});
  told(on, "2.1e11\n1.70000013e+09\n1.700000128000000000e+09\n6.02214076e23\n1.7000000015e9\n", {});
  told(on, "m\n1\n2e40\n", {"line 3", "'m'", "2e40 into inf", "\"float64\""});

  const Folder folder;
  save(array(on.context(), std::vector{1700000128.0F}), folder / "own.csv");
  told(on, folder.read("own.csv"), {});

  const std::string banner = "%%MatrixMarket matrix ";
  told(on, banner + "array integer general\n2 1\n5\n16777217\n", {"line 4", "\"int64\""}, {}, "m.mtx");
  told(on, banner + "array real general\n2 1\n2.1e11\n16777217.5\n", {}, {}, "m.mtx");
  told(on, banner + "array complex general\n1 1\n0 1e39\n", {"1e39 into inf"}, {}, "m.mtx");
  const auto path = folder.write("m.mtx", banner + "coordinate integer general\n1 1 1\n1 1 16777217\n");
  load_sparse(on.context(), path);
  on.check({"m.mtx", "line 3", "float32"});
  CHECK(to_json(load_sparse(on.context(), path, {DType::int64}).data()) == "[16777217]");
  on.check({});
}

TEST_CASE("numbers that a dtype changes") {
  Listener on;
  const auto convert = [&]<class T>(const std::vector<T>& items, DType dtype,
                                    const std::vector<std::string>& words) {
    const Folder folder;
    save(array(on.context(), items), folder / "1.npy");
    save(array(on.context(), items), folder / "2.npy");
    for (const char* name : {"2.npy", "*.npy"}) {
      load(on.context(), folder / name, {dtype}).template to_vector<double>();
      on.check(words);
    }
  };
  convert(std::vector{1, 16777217}, DType::float32, {".npy", "float32", "16777217", "\"int32\""});
  convert(std::vector{-16777216, 16777215, 1 << 30, INT32_MIN}, DType::float32, {});
  convert(std::vector{0, 256}, DType::uint8, {"uint8", "256"});
  convert(std::vector{-1}, DType::uint64, {"-1"});
  convert(std::vector{-128, 127}, DType::int8, {});
  convert(std::vector{UINT64_MAX}, DType::int64, {"\"uint64\""});
  convert(std::vector{0.5F, -128.5F, 127.5F}, DType::int8, {});
  convert(std::vector{0.5F, 128.0F}, DType::int8, {"int8", "128.0", "\"float32\""});
  convert(std::vector{-0.5F, -1.0F}, DType::uint8, {"-1.0"});
  convert(std::vector{std::complex(1.0F, 0.0F)}, DType::float32, {});
  convert(std::vector{std::complex(1.0F, 2.0F)}, DType::float32, {"imaginary part 2.0", "\"complex64\""});
  convert(std::vector{NAN}, DType::int32, {"nan"});
  convert(std::vector{-0x1p63F, 0x1p63F}, DType::int64, {"hold 9.2"});
  if (support::skips_without_fp64()) return;
  convert(std::vector{0.1, 1700000001.5, 6.02214076e23, HUGE_VAL, std::nan("")}, DType::float32, {});
  convert(std::vector{1700000001.0}, DType::float32, {"1700000001.0", "\"int64\""});
  convert(std::vector{-1e300}, DType::float32, {"-1e+300", "\"float64\""});
}

TEST_CASE("labels that meet a column of numbers") {
  Listener on;
  const Folder folder;
  folder.write("t.csv", "from,to,n\nal,bo,1\nal,cy,1\nbo,cy,0\n");
  const auto run = [&](const std::string& columns, const std::string& steps, const char* name) {
    Job::from_text(fmt::format(R"({{"version": 1, "inputs": {{"x": {{"path": "t.csv", "labels": "w"{}}}}},
        "steps": [{}], "outputs": {{"y": {{"path": "{}", "labels": "w"}}}}}})",
                               columns, steps, name),
                   folder.path())
        .run(on.context());
  };
  const std::string one = R"(, "columns": "from")";
  const std::string two = R"(, "columns": ["from", "to"])";
  run(one, R"j("y = stack([x, x * 0], axis=1)")j", "a.csv");
  on.check({"a.csv", "\"labels\"", "2 columns", "counts"});
  run(two, R"j("y = stack([x[:, 0], arange(3)], axis=1)")j", "b.csv");
  on.check({"b.csv", "counts"});
  run(two, R"("y = x[1:]")", "c.csv");
  CHECK(folder.read("c.csv") == "al,cy\nbo,cy\n");
  run(one, R"j("y = int64(x)")j", "d.csv");
  on.check({});
  run(two, R"j("y = bincount(reshape(x, -1)) - 1")j", "counts.csv");
  on.check({"counts.csv", "a count for each label"});
  run(two, R"j("y = arange(3)[::-1]")j", "order.csv");
  CHECK(folder.read("order.csv") == "cy\nbo\nal\n");
  on.check({});
  run(R"(, "ragged": true)", R"("y = x")", "ragged.csv");
  on.check({"ragged.csv", "2 columns"});
  run("", R"("y = x")", "e.csv");
  on.check({"t.csv", "'n'", "labels", "\"columns\""});
  check_error([&] { run(one, R"("y = x + 7")", "f.csv"); }, {"7 is no code", "every item"});
}

TEST_CASE("other programs' formats are not taken for raw values") {
  using namespace std::string_literals;
  Listener on;
  const Folder folder;
  const auto refused = [&](const char* name, const std::string& content,
                           const std::vector<std::string>& words, const LoadOptions& options = {}) {
    check_error([&] { load(on.context(), folder.write(name, content), options); }, words);
  };
  const std::string wave = "RIFF\6\0\0\0WAVE\7\0"s;
  const std::string hdf5 = "\x89HDF\r\n\x1A\n";
  refused("x.snd", wave, {"is a WAV recording", ".wav"});
  refused("x.gif", "GIF89a", {"GIF", "not raw", "\"offset\""}, {DType::int16});
  refused("x.nc4", hdf5, {"NetCDF-4", ".h5"});
  refused("x.nc", "CDF\1", {"classic NetCDF", "nccopy"}, {DType::float32});
  refused("x.hdf", "\x0E\3\x13\1", {"HDF4", "h4toh5"});
  refused("x.out", hdf5, {"HDF5", ".h5"});
  refused("x.stk", "MM\0*"s, {"TIFF", ".tif"});
  refused("x.bmp", "?", {"named as if", "BMP"});
  refused("x.npy.gz", "\x1F\x8B\x08\0"s, {"gunzip"}, {DType::float32});
  refused("x.xlsx", "PK\3\4", {"is a spreadsheet", ".csv"});
  refused("x.csv", "PK\3\4\x14\0"s, {"no table of text", "spreadsheet"});
  refused("x.data", "1,2\n", {".txt", "\"dtype\"", "\"offset\""});

  CHECK(told(on, wave, {}, {.dtype = DType::int16, .offset = 12}, "x.wav") == "[7]");
  CHECK(told(on, "\x1F\x8B", {"compressed", "raw values"}, {DType::uint8}, "x.tar.gz") == "[31, 139]");
  told(on, wave, {"WAV", "header"}, {DType::int16}, "x.bin");
  CHECK(told(on, "BM", {}, {DType::uint8}, "x.bin") == "[66, 77]");
  CHECK(told(on, "\1\1", {}, {.dtype = DType::int16, .shape = Shape{-1}}, "x.mat") == "[257]");
}

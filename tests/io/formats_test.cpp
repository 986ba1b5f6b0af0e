#include <fmt/format.h>
#include <png.h>
#include <zip.h>

#include <numeric>
#include <thread>

#include "tests/support/support.hpp"

using namespace tilecl;
using namespace std::string_literals;
using support::check_error;
using support::context;
using support::Folder;

namespace {

std::string shown(const Array& x) { return fmt::format("{} {}", name_of(x.dtype()), to_json(x)); }

Array ints(const std::vector<int>& items, const Shape& shape) { return array(context(), items, shape); }

/// Zips the named files of the folder.
std::filesystem::path zipped(const Folder& folder, const std::string& name,
                             const std::vector<std::string>& members, int method) {
  zip_t* zip = zip_open((folder / name).c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  for (const std::string& member : members)
    zip_set_file_compression(
        zip, zip_file_add(zip, member.c_str(), zip_source_file(zip, (folder / member).c_str(), 0, 0), 0),
        method, 0);
  REQUIRE(zip_close(zip) == 0);
  return folder / name;
}

}  // namespace

TEST_CASE("members of a .npz, alone and stacked") {
  const Folder folder;
  save(ints({1, 2}, {2}), folder / "a10.npy");
  save(array(context(), std::vector{0.5F, 4.0F}), folder / "a9.npy");
  for (const int method : {ZIP_CM_STORE, ZIP_CM_DEFLATE}) {
    CHECK(shown(load(context(), zipped(folder, "one.npz", {"a10.npy"}, method))) == "int32 [1, 2]");
    const auto both = zipped(folder, "both.npz", {"a10.npy", "a9.npy"}, method);
    CHECK(shown(load(context(), both, {.key = "a9"})) == "float32 [0.5, 4.0]");
    CHECK(shown(load(context(), both, {.key = "a*"})) == "float64 [[0.5, 4.0], [1.0, 2.0]]");
    check_error([&] { load(context(), both); }, {"a9, a10", "\"key\""});
    check_error([&] { load(context(), both, {.key = "a11"}); }, {"'a11'", "did you mean"});
  }

  zipped(folder, "one.npz", {"a10.npy"}, ZIP_CM_STORE);
  std::string bytes = folder.read("one.npz");
  check_error([&] { load(context(), folder.write("cut.npz", bytes.substr(0, 150))); },
              {"cut.npz", "truncated"});
  bytes[bytes.find("\n\1") + 1] = 7;
  check_error([&] { load(context(), folder.write("bad.npz", bytes)); }, {"bad.npz", "CRC"});
}

TEST_CASE("files stack in natural order, on demand") {
  const Folder folder;
  for (const int number : {10, 2, 1})
    save(ints({number, 0, 0, 0, 0, 5}, {2, 3}), folder / fmt::format("[x] {}.npy", number));
  std::string turned = folder.read("[x] 2.npy");
  folder.write("[x] 2.npy",
               turned.replace(turned.find("False"), 5, "True ").replace(turned.size() - 20, 1, "\7"));
  const Array stacked = load(context(), folder / "[x] *.npy");
  CHECK(to_json(stacked) == "[[[1, 0, 0], [0, 0, 5]], [[2, 0, 0], [7, 0, 5]], [[10, 0, 0], [0, 0, 5]]]");

  const Array unread = load(context(), folder / "[x] 1*.npy");
  save(ints({1}, {1}), folder / "[x] 10.npy");
  check_error([&] { unread.to_vector<int>(); }, {"10.npy", "changed"});
  check_error([&] { load(context(), folder / "*.npy"); }, {"10.npy", "(1,)", "(2, 3)"});
  check_error([&] { load(context(), folder / "*.csv"); }, {"no file matches"});
  folder.write("1.csv", "a,b\n1,2\n");
  folder.write("2.csv", "b,a\n4,3\n");
  check_error([&] { load(context(), folder / "*.csv"); }, {"2.csv", "another order"});
  CHECK(to_json(load(context(), folder / "*.csv", {.column = "a"})) == "[[1.0], [3.0]]");
  folder.write("2.csv", "B,c\n4,3\n");
  check_error([&] { load(context(), folder / "*.csv"); }, {"2.csv", "another order"});
  check_error([&] { load(context(), folder / "[x] 1.npy", {.column = 0}); }, {"\"columns\""});
}

TEST_CASE("a changed input is noticed even if its size and time agree") {
  namespace fs = std::filesystem;
  for (const std::string ending : {".npy", ".h5", ".png"}) {
    CAPTURE(ending);
    const Folder folder;
    const auto first = folder / ("1" + ending);
    const auto write = [&](std::uint8_t value, const fs::path& path) {
      save(array(context(), std::vector{value}, {1, 1}), path);
    };
    write(1, first);
    const Array stacked = load(context(), folder / ("*" + ending));
    write(2, folder / ("new" + ending));
    REQUIRE(fs::file_size(folder / ("new" + ending)) == fs::file_size(first));
    fs::last_write_time(folder / ("new" + ending), fs::last_write_time(first));
    fs::rename(folder / ("new" + ending), first);
    check_error([&] { stacked.to_vector<int>(); }, {"1" + ending, "changed"});
  }

  const Folder folder;
  const auto open = [&](const char* name) {
    return load(context(), folder.write(name, "\1"), {DType::uint8});
  };
  const Array rewritten = open("a.bin");
  const Array moved = open("b.bin");
  const Array guarded = open("c.bin");
  const Array linked = open("d.bin");
  // A file system's clock may tick as seldom as this.
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  const auto time = fs::last_write_time(folder / "a.bin");
  fs::last_write_time(folder.write("a.bin", "\2"), time);
  fs::rename(folder / "b.bin", folder / "e.bin");
  fs::permissions(folder / "c.bin", fs::perms::owner_read);
  fs::create_hard_link(folder / "d.bin", folder / "f.bin");
  check_error([&] { rewritten.to_vector<int>(); }, {"a.bin", "changed"});
  for (const Array& x : {moved, guarded, linked}) CHECK(x.to_vector<int>() == std::vector{1});
}

TEST_CASE("raw values") {
  const Folder folder;
  save(ints({1, 2, 3, 4, 5}, {5}), folder / "x.bin");
  CHECK(to_json(load(context(), folder / "x.bin",
                     {.dtype = DType::int32, .shape = Shape{-1, 2}, .offset = 4})) == "[[2, 3], [4, 5]]");
  check_error([&] { load(context(), folder / "x.bin"); }, {"\"dtype\""});
  check_error([&] { load(context(), folder / "x.bin", {DType::int64}); }, {"20 bytes", "multiple of 8"});
  check_error([&] { load(context(), folder / "x.bin", {.dtype = DType::int32, .shape = Shape{1L << 40}}); },
              {"truncated"});
  check_error([&] { load(context(), folder / "x.bin", {.dtype = DType::int32, .offset = 21}); }, {"offset"});
}

TEST_CASE("dense Matrix Market files") {
  const Folder folder;
  const auto loaded = [&](const std::string& rest) {
    return to_json(load(context(), folder.write("m.mtx", "%%MatrixMarket matrix array " + rest)));
  };
  CHECK(loaded("real general\r\n% note\r\n\r\n2 3\r\n1\r\n2\r\n3\r\n4\r\n5\r\n6e0") ==
        "[[1.0, 3.0, 5.0], [2.0, 4.0, 6.0]]");
  CHECK(loaded("Integer Symmetric\n2 2\n1\n2\n3\n") == "[[1.0, 2.0], [2.0, 3.0]]");
  CHECK(loaded("real skew-symmetric\n2 2\n5\n") == "[[0.0, -5.0], [5.0, 0.0]]");
  std::string ones;
  std::vector<double> signs;
  for (int row = 0; row < 80; ++row) {
    for (int column = 0; column < 80; ++column) {
      signs.push_back(row > column ? 1 : row < column ? -1 : 0);
      if (row > column) ones += "1\n";
    }
  }
  CHECK(load(context(),
             folder.write("m.mtx", "%%MatrixMarket matrix array integer skew-symmetric\n80 80\n" + ones))
            .to_vector<double>() == signs);
  CHECK(loaded("complex hermitian\n2 2\n1 0\n2 3\n4 0\n") ==
        "[[[1.0, 0.0], [2.0, -3.0]], [[2.0, 3.0], [4.0, 0.0]]]");
  CHECK(load(context("fp64=off"), folder / "m.mtx").dtype() == DType::complex64);
  check_error([&] { loaded("real general\n2 1\n1\nx\n"); }, {"line 4", "'x'"});
  check_error([&] { loaded("real general\n2 1\n1\n"); }, {"truncated"});
  check_error([&] { loaded("real general\n1 1\n1\n2\n"); }, {"more numbers"});
  check_error([&] { loaded("real general\n1000000 1000000\n1\n"); }, {"truncated"});
}

TEST_CASE("PNG images") {
  const Folder folder;
  for (const std::int64_t channels : {1, 2, 3, 4}) {
    std::vector<std::uint8_t> pixels(6 * channels);
    std::iota(pixels.begin(), pixels.end(), 200);
    save(array(context(), pixels, {2, 3, channels}), folder / "x.png");
    const Array image = load(context(), folder / "x.png");
    CHECK(image.shape() == (channels == 1 ? Shape{2, 3} : Shape{2, 3, channels}));
    CHECK(image.to_vector<std::uint8_t>() == pixels);

    std::vector<std::uint16_t> deep_pixels(6 * channels);
    std::iota(deep_pixels.begin(), deep_pixels.end(), 40000);
    save(array(context(), deep_pixels, {2, 3, channels}), folder / "x.png");
    CHECK(load(context(), folder / "x.png").to_vector<std::uint16_t>() == deep_pixels);
  }
  save(array(context(), std::vector{-1e308, 1e308, 0.0, std::nan(""), HUGE_VAL}, {1, 5}), folder / "x.png");
  CHECK(shown(load(context(), folder / "*.png")) == "uint8 [[[0, 255, 128, 0, 255]]]");

  png_image deep{.opaque = nullptr,
                 .version = PNG_IMAGE_VERSION,
                 .width = 2,
                 .height = 1,
                 .format = PNG_FORMAT_LINEAR_Y,
                 .flags = 0,
                 .colormap_entries = 0,
                 .warning_or_error = 0,
                 .message = {}};
  const std::array<std::uint16_t, 2> shades{258, 65535};
  png_image_write_to_file(&deep, (folder / "deep.png").c_str(), 0, shades.data(), 0, nullptr);
  CHECK(shown(load(context(), folder / "deep.png")) == "uint16 [[258, 65535]]");

  const std::string whole = folder.read("x.png");
  for (std::size_t size = 0; size < whole.size(); ++size)
    check_error([&] { load(context(), folder.write("cut.png", whole.substr(0, size))); }, {"cut.png"});
  check_error([&] { load(context(), folder.write("text.png", "this is no image")); }, {"text.png", "PNG"});
  check_error([&] { save(ints({1}, {1}), folder / "x.png"); }, {"(1,)"});
}

TEST_CASE("JSON holds nested lists") {
  const Folder folder;
  const auto written = [&](const Array& x) { return save(x, folder / "x.json"), folder.read("x.json"); };
  CHECK(written(ints({7}, {})) == "7\n");
  CHECK(written(ints({1, 2, 3, 4}, {2, 1, 2})) == "[[[1, 2]],\n[[3, 4]]]\n");
  CHECK(written(array(context(), std::vector{INT64_MAX})) == "[9223372036854775807]\n");
  CHECK(written(ints({}, {2, 0, 3})) == "[[], []]\n");
  CHECK(written(array(context(), std::vector{0.1F, NAN})) == "[0.1, \"nan\"]\n");
}

TEST_CASE("a job's files") {
  const Folder folder;
  folder.write("a.csv", "who,n\nbo,1\nal,2\n");
  folder.write("b.csv", "who\ncy\nbo\n");
  std::vector<std::string> notices;
  const Context on({.on_notice = [&](std::string_view text) { notices.emplace_back(text); }});
  const auto run = [&](const std::string& labels) {
    const std::string category = R"("columns": "who", "dtype": "category")" + labels;
    const Job job = Job::from_text(
        R"({"version": 1, "inputs": {"a": {"path": "a.csv", )" + category + R"(}, "b": {"path": "b.csv", )" +
            category +
            R"(}, "n": "a.csv"}, "outputs": {"b": {"path": "b.out.csv", "labels": "b", "columns": ["name"]}, "a": "x.h5", "n": "x.h5"}})",
        folder.path());
    job.check();
    return job.run(on);
  };
  CHECK(to_json(run(R"(, "labels": "people")").at("b")) == R"(["cy", "bo"])");
  CHECK(folder.read("b.out.csv") == "name\ncy\nbo\n");
  CHECK(to_json(load(on, folder / "x.h5", {.key = "n"})) == "[[1.0], [2.0]]");
  REQUIRE(notices.size() == 1);
  CHECK(notices[0].ends_with("text columns are left out: 'who'"));
  CHECK(to_json(*run("").at("b").array()) == "[1, 0]");
  CHECK(notices.size() == 1);
}

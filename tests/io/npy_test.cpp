#include <fmt/format.h>

#include <fstream>

#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

using namespace tilecl;
using namespace std::string_literals;
using support::check_error;
using support::context;
using support::Folder;

namespace {

std::string npy(const std::string& header, const std::string& items, char version = 1) {
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size());
  return "\x93NUMPY"s + version + '\0' + length + header + items;
}

std::string header(const char* type, const char* shape, bool fortran = false) {
  return fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n", type,
                     fortran ? "True" : "False", shape);
}

std::string loaded_npy(const std::string& content, const LoadOptions& options = {}) {
  const Folder folder;
  return support::typed_json_of("x", {{"x", load(context(), folder.write("x.npy", content), options)}});
}

}  // namespace

TEST_CASE("every version, order and byte order") {
  for (const char version : {1, 2, 3})
    CHECK(loaded_npy(npy(header("<i2", "(2,)"), "\1\0\2\1"s, version)) == "int16 [1, 258]");
  CHECK(loaded_npy(npy(header(">i2", "(2,)"), "\1\0\2\1"s)) == "int16 [256, 513]");
  CHECK(loaded_npy(npy(header(">c8", "()"), "\x3f\x80\0\0\x40\0\0\0"s)) == "complex64 [1.0, 2.0]");
  CHECK(loaded_npy(npy(header("|u1", "(2, 3)", true), "\1\2\3\4\5\6")) == "uint8 [[1, 3, 5], [2, 4, 6]]");
  CHECK(loaded_npy(npy(header("|b1", "(2,)"), "\0\7"s)) == "bool [false, true]");
  CHECK(loaded_npy(npy(header("<f2", "(4,)"), "\0\x3c\0\xc1\0\x7c\1\0"s)) ==
        R"(float32 [1.0, -2.5, "inf", 5.9604645e-08])");
  CHECK(loaded_npy(npy(R"({"shape": (1L,), "fortran_order": False, "descr": "u1"})", "\5")) == "uint8 [5]");
  CHECK(loaded_npy(npy(header("<f8", "(0, 3)"), "")) == "float64 []");
  CHECK(loaded_npy(npy(header(">i2", "(1,)"), "\1\1"), {DType::float32}) == "float32 [257.0]");
}

TEST_CASE("a saved file has NumPy's layout") {
  const Folder folder;
  save(array(context(), std::vector<std::int16_t>{1, 2}), folder / "x.npy");
  std::string text = "{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }";
  text.resize(117, ' ');
  CHECK(folder.read("x.npy") == npy(text + '\n', "\1\0\2\0"s));
}

TEST_CASE("views of a file larger than the device are read on demand") {
  const Folder folder;
  const auto table =
      support::Reference::generate({90, 1100}, [](const auto& at) { return at[0] * 10000 + at[1]; });
  save(table.on(context(), DType::int32), folder / "x.npy");
  const Context on({.limits = "memory=256KiB"});
  const Array x = load(on, folder / "x.npy");
  CHECK(x[{Slice{.step = 40}, 7}].to_vector<int>() == std::vector{7, 400007, 800007});
  CHECK(on.statistics().uploaded_bytes < 100);
  save(transpose(x), folder / "x.npy");
  support::check_items(transpose(load(on, folder / "x.npy")), table);
  support::check_items(x, table);
}

TEST_CASE("a transpose reads its file about once, however tall that is") {
  const auto bytes_read = [] {
    std::string label;
    std::int64_t bytes = 0;
    std::ifstream("/proc/self/io") >> label >> bytes;
    return bytes;
  };
  if (bytes_read() == 0) {
    MESSAGE("skipped: this kernel does not count a process's reads");
    return;
  }
  const Folder folder;
  save(reshape(arange(context(), 2000000, DType::int32), {20000, 100}), folder / "x.npy");
  const Context on({.limits = "memory=1MiB"});
  const Array turned = transpose(load(on, folder / "x.npy"));
  const auto expected =
      support::Reference::generate({100, 20000}, [](const auto& at) { return at[1] * 100 + at[0]; });
  support::check_items(turned, expected);
  const std::int64_t before = bytes_read();
  support::check_items(turned.eval(), expected);
  CHECK(bytes_read() - before < 2 * 8000000);
}

TEST_CASE("a file that changes in use is noticed") {
  const Folder folder;
  const Array x = load(context(), folder.write("x.npy", npy(header("|u1", "(2,)"), "\1\2")));
  folder.write("x.npy", npy(header("|u1", "(2,)"), "\3\4"));
  std::filesystem::last_write_time(folder / "x.npy", {});
  check_error([&] { x.to_vector<int>(); }, {"x.npy", "changed"});
}

TEST_CASE("a file cut anywhere is refused by name") {
  const std::string whole = npy(header("<i2", "(2,)"), "\1\0\2\1"s);
  for (std::size_t size = 0; size < whole.size(); ++size)
    check_error([&] { loaded_npy(whole.substr(0, size)); }, {"x.npy", size == 0 ? "empty" : "truncated"});
}

TEST_CASE("files that tilecl cannot take say why") {
  check_error([] { loaded_npy("1,2,3\n4,5,6\n"); }, {"not a .npy"});
  check_error([] { loaded_npy(npy(header("<U3", "(1,)"), "")); }, {"text", "<U3"});
  check_error([] { loaded_npy(npy(header("|O", "(1,)"), "")); }, {"Python objects"});
  check_error([] { loaded_npy(npy("{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': (1,)}", "")); },
              {"structured"});
  check_error([] { loaded_npy(npy(header("<f8", "(1000000000000,)"), "")); }, {"truncated"});
  check_error([] { loaded_npy(npy(header("<f8", "(-1,)"), "")); }, {"negative"});
  check_error([] { loaded_npy(npy("{'descr': '<f8'}", "")); }, {"damaged"});
  check_error([] { loaded_npy(npy(header("<f8", "()"), "", 4)); }, {"version 4"});
  check_error([] { load(context(), "absent.npy"); }, {"absent.npy", "No such file"});
}

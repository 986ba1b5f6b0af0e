#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "host/io/hdf5_support.hpp"
#include "tests/io/notices.hpp"
#include "tests/support/support.hpp"

using namespace tilecl;
using detail::hdf5::Handle;
using support::check_error;
using support::context;
using support::Folder;

namespace {

Handle create(const std::filesystem::path& path) {
  return Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
}

void add(hid_t file, const std::string& key, hid_t type, const std::vector<hsize_t>& extents,
         const int* items, const std::vector<hsize_t>& chunk = {}) {
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  if (!chunk.empty()) {
    H5Pset_chunk(creation, static_cast<int>(chunk.size()), chunk.data());
    H5Pset_deflate(creation, 1);
  }
  const Handle space(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
  const Handle dataset(H5Dcreate2(file, key.c_str(), type, space, H5P_DEFAULT, creation, H5P_DEFAULT));
  REQUIRE(dataset >= 0);
  if (items != nullptr) REQUIRE(H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, items) >= 0);
}

}  // namespace

TEST_CASE("every type comes back, and other datasets stay") {
  const Folder folder;
  for (int number = 0; number <= static_cast<int>(DType::complex128); ++number) {
    const auto dtype = static_cast<DType>(number);
    std::vector<std::byte> bytes(2 * size_of(dtype));
    bytes[0] = std::byte{1};
    save(array(context(), dtype, bytes, {2}), folder / "x.h5",
         {.key = fmt::format("group/{}", name_of(dtype))});
    const Array back = load(context(), folder / "x.h5", {.key = fmt::format("/group/{}", name_of(dtype))});
    CHECK(back.dtype() == dtype);
    CHECK(to_json(back) == to_json(array(context(), dtype, bytes, {2})));
  }
  CHECK(to_json(load(context(), folder / "x.h5", {.key = "*/bool"})) == "[[true, false]]");
  check_error([&] { load(context(), folder / "x.h5"); }, {"several", "group/bool", "\"key\""});
  check_error([&] { load(context(), folder / "x.h5", {.key = "group"}); }, {"no array", "'group'"});
  check_error([&] { save(zeros(context(), {0}), folder / "x.h5", {.key = "group"}); }, {"is a group"});

  for (const Shape& shape : {Shape{}, Shape{0, 3}}) {
    save(array(context(), std::vector<int>(shape.empty() ? 1 : 0), shape), folder / "y.h5");
    CHECK(load(context(), folder / "y.h5").shape() == shape);
  }
}

TEST_CASE("chunked datasets are read in any pieces, alone and stacked") {
  const Folder folder;
  constexpr int each = 7 * 11 * 13;
  std::vector<int> items(12 * each);
  std::iota(items.begin(), items.end(), 0);
  {
    const Handle file = create(folder / "x.h5");
    for (int number = 0; number < 12; ++number) {
      add(file, fmt::format("image{}", number), number % 2 == 0 ? H5T_STD_I32BE : H5T_STD_I16LE, {7, 11, 13},
          &items[number * each], number % 3 == 0 ? std::vector<hsize_t>{} : std::vector<hsize_t>{3, 4, 5});
    }
    add(file, "unwritten", H5T_STD_U8LE, {2}, nullptr);
  }
  for (const Context& on : {context(), context(support::tiny_limits)}) {
    CHECK(load(on, folder / "x.h5", {.key = "image*"}).to_vector<int>() == items);
    CHECK(load(on, folder / "x.h5", {.key = "image1"})[{6, 10, 12}].item<int>() == 2 * each - 1);
    const Array across = sum(load(on, folder / "x.h5", {.key = "image*"}), {0});
    CHECK(across[{6, 10, 12}].item<int>() == 78 * each - 12);
    CHECK(to_json(load(on, folder / "x.h5", {.key = "unwritten"})) == "[0, 0]");
  }
}

TEST_CASE("a link into another file is read, and never written") {
  const Folder folder;
  const std::array items{5, 6};
  add(create(folder / "far.h5"), "x", H5T_STD_I32LE, {2}, items.data());
  H5Lcreate_external("far.h5", "x", create(folder / "near.h5"), "link", H5P_DEFAULT, H5P_DEFAULT);
  CHECK(to_json(load(context(), folder / "near.h5")) == "[5, 6]");
  const std::string before = folder.read("far.h5");
  H5Lcreate_external("far.h5", "/", create(folder / "group.h5"), "link", H5P_DEFAULT, H5P_DEFAULT);
  check_error([&] { save(zeros(context(), {9}), folder / "group.h5", {.key = "link/x"}); }, {"another file"});
  CHECK(folder.read("far.h5") == before);
}

TEST_CASE("NetCDF's packing is not applied, and a notice says so") {
  const Folder folder;
  const std::array items{100, -1};
  {
    const Handle file = create(folder / "x.h5");
    const auto mark = [&](const char* key, const char* name, double value) {
      const Handle attribute(H5Acreate_by_name(file, key, name, H5T_IEEE_F64LE, Handle(H5Screate(H5S_SCALAR)),
                                               H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
      REQUIRE(H5Awrite(attribute, H5T_NATIVE_DOUBLE, &value) >= 0);
    };
    for (const char* key : {"a", "b", "c"}) add(file, key, H5T_STD_I16LE, {2}, items.data());
    mark("a", "_FillValue", std::nan(""));
    mark("b", "scale_factor", 0.5);
    mark("b", "_FillValue", -1);
    mark("c", "add_offset", 273.15);
  }
  support::Listener on;
  CHECK(to_json(load(on.context(), folder / "x.h5", {.key = "c"})) == "[100, -1]");
  on.check({"c in", "add_offset = 273.15"});
  load(on.context(), folder / "x.h5", {.key = "*"});
  on.check({"b in", "scale_factor = 0.5, _FillValue = -1"});
  load(on.context(), folder / "x.h5", {.key = "a"});
  on.check({});
}

TEST_CASE("an output keeps even an empty group") {
  const Folder folder;
  REQUIRE(Handle(H5Gcreate2(create(folder / "x.h5"), "meta", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)) >= 0);
  save(zeros(context(), {1}), folder / "x.h5");
  CHECK(H5Lexists(Handle(H5Fopen((folder / "x.h5").c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)), "meta",
                  H5P_DEFAULT) > 0);
}

TEST_CASE("HDF5 files that tilecl cannot take say why") {
  const Folder folder;
  add(create(folder / "text.h5"), "names", H5T_C_S1, {2}, nullptr);
  check_error([&] { load(context(), folder / "text.h5"); }, {"names in", "text"});
  check_error([&] { load(context(), folder.write("not.h5", "1,2,3\n")); }, {"not.h5", "HDF5"});
  save(array(context(), std::vector<int>(1000)), folder / "x.h5");
  check_error([&] { load(context(), folder.write("cut.h5", folder.read("x.h5").substr(0, 3000))); },
              {"cut.h5", "truncated"});
}

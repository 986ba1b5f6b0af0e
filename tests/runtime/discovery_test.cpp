#include <fmt/format.h>

#include <algorithm>

#include "host/codegen/vendor_paths.hpp"
#include "runtime/base/error.hpp"
#include "runtime/base/opencl.hpp"
#include "runtime/device.hpp"
#include "runtime/device/choice.hpp"
#include "runtime/device/diagnosis.hpp"
#include "runtime/device/discovery.hpp"
#include "runtime/device/quirks.hpp"
#include "runtime/launch/user_kernel.hpp"
#include "tests/support/driver.hpp"
#include "tests/support/program.hpp"

// The cards answer as their drivers' sources say they do.
namespace cards {
namespace {

using namespace tilecl::runtime;
using support::RecordedDevice;
using support::RecordedPlatform;
using Indexes = std::vector<std::size_t>;

constexpr std::uint64_t gib = std::uint64_t{1} << 30;
const std::string rocm = "AMD Accelerated Parallel Processing";
const std::string intel_driver = "Intel(R) OpenCL Graphics";

template <class T>
RecordedDevice with(RecordedDevice device, cl_device_info what, const T& value) {
  if constexpr (std::is_convertible_v<T, std::string>) {
    device.answers[what] = std::string(value) + '\0';
  } else {
    device.answers[what].assign(reinterpret_cast<const char*>(&value), sizeof value);
  }
  return device;
}

RecordedDevice card(const char* name, const char* vendor, cl_uint units, cl_ulong alloc = 4 * gib) {
  RecordedDevice device = with(with({}, CL_DEVICE_NAME, name), CL_DEVICE_VENDOR, vendor);
  device = with(device, CL_DEVICE_TYPE, cl_device_type{CL_DEVICE_TYPE_GPU});
  device = with(device, CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2 ");
  device = with(device, CL_DEVICE_EXTENSIONS, "cl_khr_int64_base_atomics");
  device = with(device, CL_DEVICE_MAX_COMPUTE_UNITS, units);
  device = with(device, CL_DEVICE_MAX_CLOCK_FREQUENCY, cl_uint{2500});
  device = with(device, CL_DEVICE_HOST_UNIFIED_MEMORY, cl_bool{CL_FALSE});
  device = with(device, CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong{64 * gib});
  device = with(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, alloc);
  device = with(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, std::array<std::size_t, 3>{1024, 1024, 1024});
  return with(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, std::size_t{1024});
}

RecordedDevice at_bus(const RecordedDevice& device, cl_uint bus, cl_uint domain = 0) {
  return with(with(device, CL_DEVICE_EXTENSIONS, "cl_khr_pci_bus_info"), CL_DEVICE_PCI_BUS_INFO_KHR,
              cl_device_pci_bus_info_khr{domain, bus, 0, 0});
}

/// ROCm counts pairs of compute units, reports the group that it prefers, and gives the bus in a signed byte.
RecordedDevice under_rocm(int bus) {
  cl_device_topology_amd place{};
  place.pcie = {CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD, {}, static_cast<cl_char>(bus), 0, 0};
  RecordedDevice device =
      with(card("gfx1030", "Advanced Micro Devices, Inc.", 40), CL_DEVICE_TOPOLOGY_AMD, place);
  device = with(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, std::size_t{256});
  return with(device, CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD, std::size_t{1024});
}

RecordedDevice under_mesa() { return card("AMD Radeon RX 6900 XT (radeonsi, navi21)", "AMD", 80); }
RecordedDevice under_clover() { return with(under_mesa(), CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.1 "); }

RecordedDevice nvidia(cl_uint capability, cl_uint units = 80) {
  return with(card("NVIDIA", "NVIDIA Corporation", units), CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, capability);
}

std::vector<Description> found_in(std::vector<RecordedPlatform> platforms) {
  support::Driver driver;
  driver.hides_real_platforms = true;
  driver.platforms = std::move(platforms);
  return discover().devices;
}

Indexes indexes_of(const std::vector<Description>& devices) {
  Indexes indexes(devices.size());
  std::ranges::transform(devices, indexes.begin(), &Description::index);
  return indexes;
}

struct Notices {
  Notify notify() {
    return [this](const std::string& text) { all += text + '\n'; };
  }
  bool have(const std::string& words) const { return all.find(words) != std::string::npos; }

  std::string all;
};

}  // namespace

TEST_CASE("a device below OpenCL C 1.2 is left out, and keeps its index") {
  const std::vector<Description> devices =
      found_in({{"Clover", {under_clover()}}, {intel_driver, {card("Arc", "Intel(R) Corporation", 8)}}});
  for (const char* setting : {"", "gpu", "all", "1"})
    CHECK(indexes_of(choose(devices, setting)) == Indexes{1});
  for (const char* setting : {"0", "clover", "radeon"})
    CHECK_THROWS_WITH(choose(devices, setting), doctest::Contains("only OpenCL C 1.1"));
  Notices notices;
  CHECK(indexes_of(listed(devices, "", notices.notify())) == Indexes{1});
  CHECK(notices.have("under Clover, is left out"));

  const support::Folder root;
  const std::string remedy = diagnose(devices, root.path()).back().text;
  CHECK(remedy.c_str() == doctest::Contains("unusable under Clover. Install ROCm"));
  CHECK(remedy.c_str() == doctest::Contains("RUSTICL_ENABLE=radeonsi"));
  CHECK_THROWS_WITH(found_in({{"Clover", {under_clover()}}}), doctest::Contains("Install ROCm"));
}

TEST_CASE("a card counts once, under its maker's driver unless another is named") {
  for (const RecordedDevice& mesa : {at_bus(under_mesa(), 0xC3), under_mesa()}) {
    const std::vector<Description> devices =
        found_in({{"Clover", {under_clover()}}, {"rusticl", {mesa}}, {rocm, {under_rocm(0xC3)}}});
    for (const char* setting : {"", "gpu", "amd", "all", "gpu,gpu"})
      CHECK(indexes_of(choose(devices, setting)) == Indexes{2});
    CHECK(indexes_of(choose(devices, "", 1)) == Indexes{2});
    for (const char* setting : {"1", "rusticl", "radeon"})
      CHECK(indexes_of(choose(devices, setting)) == Indexes{1});
    Notices notices;
    CHECK(indexes_of(listed(devices, "", notices.notify())) == Indexes{2});
    CHECK(notices.have("under rusticl it is device 1"));
    CHECK(indexes_of(listed(devices, "rusticl", notices.notify())) == Indexes{1});
  }
  const RecordedDevice arc = at_bus(card("Intel(R) Arc(TM) A770", "Intel(R) Corporation", 512), 3);
  CHECK(indexes_of(choose(found_in({{"rusticl", {arc}}, {intel_driver, {arc}}}), "all")) == Indexes{1});
}

TEST_CASE("different cards stay apart") {
  const auto all_of = [](std::vector<RecordedPlatform> platforms) {
    return indexes_of(choose(found_in(std::move(platforms)), "all"));
  };
  const auto mesa = [](cl_uint bus) { return at_bus(under_mesa(), bus); };
  CHECK(all_of({{"rusticl", {mesa(4), mesa(3)}}, {rocm, {under_rocm(3), under_rocm(4)}}}) == Indexes{2, 3});
  // ROCm knows only one of them. The two are equally strong.
  CHECK(all_of({{"rusticl", {mesa(4), mesa(3)}}, {rocm, {under_rocm(3)}}}) == Indexes{0, 2});
  CHECK(all_of({{"rusticl", {under_mesa(), under_mesa()}}, {rocm, {under_rocm(3)}}}) == Indexes{1, 2});
  // These are partitions of one card.
  CHECK(all_of({{rocm, {under_rocm(3), under_rocm(3)}}}) == Indexes{0, 1});
  CHECK(all_of({{"rusticl", {at_bus(nvidia(8), 3, 1)}}, {"NVIDIA CUDA", {at_bus(nvidia(8), 3, 2)}}}) ==
        Indexes{0, 1});
  CHECK(all_of({{"rusticl", {under_mesa()}}, {"NVIDIA CUDA", {nvidia(8)}}}) == Indexes{1, 0});
}

TEST_CASE("a card whose driver builds nothing falls back to its other driver, and then to another device") {
  const auto working = [](const char* setting, const Indexes& broken, Notices& notices) {
    std::vector<Description> devices = found_in({{intel_driver, {card("Arc", "Intel(R) Corporation", 8)}},
                                                 {"rusticl", {under_mesa()}},
                                                 {rocm, {under_rocm(3)}}});
    const auto trial = [&](const Description& device) {
      return std::ranges::count(broken, device.index) > 0 ? "it builds nothing" : "";
    };
    return indexes_of(choose_working(devices, setting, 0, trial, notices.notify()));
  };
  Notices notices;
  CHECK(working("", {0, 1}, notices) == Indexes{2});
  CHECK(notices.all.empty());
  CHECK(working("", {2}, notices) == Indexes{1});
  CHECK(notices.have(
      "device 2, gfx1030 under AMD Accelerated Parallel Processing, is left out: it builds nothing"));
  CHECK(working("gpu", {1, 2}, notices) == Indexes{0});
  CHECK(working("all", {0, 2}, notices) == Indexes{1});
  CHECK_THROWS_WITH(working("2", {2}, notices), doctest::Contains("it builds nothing"));
  CHECK_THROWS_WITH(working("", {0, 1, 2}, notices), doctest::Contains("tilecl doctor"));
}

TEST_CASE("a context computes although the strongest card does not work") {
  const support::Folder cache;
  const support::Variable folder("TILECL_CACHE_DIR", cache.path());
  const support::Variable choice("TILECL_DEVICE", "");
  const std::size_t real = tilecl::Context().devices()[0].index;
  const std::size_t count = tilecl::devices().size();
  support::Driver driver;
  driver.platforms = {{"Broken", {card("Giant", "Nobody", 100000)}}};
  std::string notices;
  const tilecl::Context context({.on_notice = [&](std::string_view text) { notices += text; }});
  CHECK(context.devices()[0].index == real);
  CHECK(sum(arange(context, 10)).item<int>() == 45);
  CHECK(notices.c_str() ==
        doctest::Contains("Giant under Broken, is left out: its driver cannot build a trivial kernel"));
  CHECK(tilecl::devices().size() == count);
  support::check_error([] { tilecl::Context({.device = "giant"}); }, {"Giant", "CL_DEVICE_NOT_AVAILABLE"},
                       tilecl::ErrorKind::machine);
}

TEST_CASE("Intel's own driver gives buffers as large as it reports") {
  const auto arc = [](const std::string& platform, cl_ulong alloc) {
    return found_in({{platform, {card("Arc", "Intel(R) Corporation", 512, alloc)}}}).at(0);
  };
  CHECK(arc(intel_driver, 4 * gib - 8192).limits.alloc == 4 * gib - 8192);
  CHECK(addressing_options(arc(intel_driver, 4 * gib - 8192)).empty());
  CHECK(arc(intel_driver, 48 * gib).limits.alloc == 48 * gib);
  CHECK(addressing_options(arc(intel_driver, 48 * gib)) == " -cl-intel-greater-than-4GB-buffer-required");
  CHECK(arc("Intel(R) OpenCL HD Graphics", 3 * gib).limits.alloc == 3 * gib);
  CHECK(arc("rusticl", 8 * gib).limits.alloc == 2 * gib);
}

TEST_CASE("NVIDIA's cards below sm_70 keep to the portable path") {
  for (const cl_uint capability : {3, 5, 6, 7, 9}) {
    CAPTURE(capability);
    Description description = found_in({{"NVIDIA CUDA", {nvidia(capability)}}}).at(0);
    description.handle = discover().devices.at(0).handle;
    Monitor monitor;
    std::vector<std::string> ignored;
    const Device device(description, Tuning(description, "", ignored), monitor);
    CHECK(tilecl::detail::ptx_level(device, 256) == (capability >= 7 ? static_cast<int>(capability) : 0));
    CHECK(tilecl::detail::groups_can_look_back(device) == (capability >= 7));
    CHECK(tilecl::detail::can_sync_grid(device, 256, 8) == (capability >= 7));
  }
}

TEST_CASE("a user's group may have ROCm's real limit") {
  Description description = found_in({{rocm, {under_rocm(3)}}}).at(0);
  CHECK(description.limits.group == 1024);
  const Description real = discover().devices.at(0);
  if (real.platform != "Portable Computing Language") {
    MESSAGE("the launches are skipped: only PoCL is known to pass over AMD's attribute");
    return;
  }
  const support::Folder cache;
  const support::Variable folder("TILECL_CACHE_DIR", cache.path());
  support::Driver driver;
  driver.compiles_for_small_groups = true;
  description.handle = real.handle;
  description.limits.launch_groups = 2;
  Monitor monitor;
  std::vector<std::string> ignored;
  Device device(description, Tuning(description, "", ignored), monitor);
  const auto kernel = device.user_kernel(
      {"kernel void k(global uchar* out) { out[get_group_id(0)] = get_local_size(0) / 256; }", ""}, "k");
  const auto sizes_seen = [&](std::uint64_t groups, std::uint64_t local) {
    const Buffer out = device.allocate(groups);
    Arguments arguments;
    arguments.add(out);
    device.launch(*kernel, {1, {groups * local, 1, 1}, {local, 1, 1}}, arguments);
    return std::ranges::count(device.read_later(out, groups)->bytes(), static_cast<std::byte>(local / 256));
  };
  CHECK(sizes_seen(2, 256) == 2);
  CHECK(sizes_seen(2, 1024) == 2);
  CHECK(sizes_seen(3, 512) == 3);
  CHECK_THROWS_WITH(sizes_seen(1, 2048), doctest::Contains("group=1024"));
}

TEST_CASE("AMD's compilers build for large groups, with the ballot that they have") {
  const support::Folder folder;
  folder.write("k.cl", large_group_prelude(found_in({{rocm, {under_rocm(3)}}}).at(0)) + R"(
#include "lib/vendor.cl"
kernel void k(global uint* out) { *out = match_flag(out[__builtin_amdgcn_workitem_id_x()]); })");
  for (const auto& [compiler, ballot] :
       {std::pair("clang-15", "amdgcn.icmp"), {"clang-22", "amdgcn.ballot"}}) {
    if (shell(folder, fmt::format("command -v {}", compiler)).status != 0) {
      MESSAGE(fmt::format("{0} is skipped, as it is not installed", compiler));
      continue;
    }
    for (const char* chip : {"gfx90a", "gfx1030"}) {
      const support::Outcome built = shell(
          folder,
          fmt::format("{} -cl-std=CL1.2 -nogpulib -target amdgcn-amd-amdhsa -mcpu={} -S -emit-llvm -o - "
                      "-DINLINE=static -DSUB_GROUP=32 -I '" SOURCE_FOLDER "/kernels' k.cl",
                      compiler, chip));
      INFO(built.errors);
      CHECK(built.output.c_str() == doctest::Contains(ballot));
      CHECK(built.output.c_str() == doctest::Contains(R"("amdgpu-flat-work-group-size"="1,1024")"));
    }
  }
}

}  // namespace cards

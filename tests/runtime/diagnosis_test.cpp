#include "runtime/device/diagnosis.hpp"

#include <unistd.h>

#include "tests/support/recorded.hpp"
#include "tests/support/support.hpp"

TEST_CASE("an invisible GPU gets its cause and a remedy") {
  namespace fs = std::filesystem;
  using tilecl::runtime::diagnose;
  const support::Folder root;
  const support::Variable registry("OCL_ICD_VENDORS", root / "vendors");
  for (const char* folder : {"sys/bus/pci/devices/0000:01:00.0", "vendors", "dev/dri"})
    fs::create_directories(root / folder);
  const auto says = [&](const std::string& words) {
    std::string all;
    for (const auto& diagnosis : diagnose({}, root.path())) all += diagnosis.has_card ? diagnosis.text : "";
    INFO(all);
    CHECK((words.empty() ? all.empty() : all.find(words) != std::string::npos));
  };

  root.write("sys/bus/pci/devices/0000:01:00.0/vendor", "0x1002\n");
  root.write("sys/bus/pci/devices/0000:01:00.0/class", "0x040300\n");
  says("");
  root.write("sys/bus/pci/devices/0000:01:00.0/class", "0x030000\n");
  says("an AMD GPU is present but invisible");
  CHECK(diagnose(support::recorded_devices(), root.path()).empty());

  const fs::path driver = root / "libamdocl64.so";
  root.write("vendors/amd.icd", driver.string() + "\n");
  says("does not load");
  // Any library serves as a driver that shows no device.
  fs::create_symlink(fs::read_symlink("/proc/self/exe").replace_filename("librecord-sources.so"), driver);
  says("no /dev/dri/renderD*");
  root.write("dev/dri/renderD128", "");
  says("no /dev/kfd");
  root.write("dev/kfd", "");
  says("shows no device");
  // Root may open any file, but none that a link has lost.
  fs::remove(root / "dev/kfd");
  fs::create_symlink("gone", root / "dev/kfd");
  says("no permission");
}

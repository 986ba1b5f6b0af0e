#include "runtime/device/diagnosis.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "runtime/base/text.hpp"

namespace tilecl::runtime {
namespace {

using std::filesystem::path;

struct VendorFacts {
  Vendor vendor;
  std::string name;
  std::string pci_id;
  std::vector<std::string> libraries;  ///< As a .icd file would name them.
  std::vector<std::string> marks;      ///< One is in the name of any library that can drive its cards.
  std::vector<std::string> nodes;      ///< The starts of names under dev, which are all needed.
  std::string packages;
  std::string container_flags;
  std::string hiding;  ///< Settings that hide a card from its driver.
};

const std::vector<VendorFacts> vendor_facts{
    {Vendor::nvidia,
     "NVIDIA",
     "0x10de",
     {"libnvidia-opencl.so.1"},
     {"nvidia"},
     {"nvidiactl"},
     "nvidia-opencl-icd",
     "--gpus all",
     "CUDA_VISIBLE_DEVICES"},
    {Vendor::amd,
     "AMD",
     "0x1002",
     {"libamdocl64.so", "/opt/rocm/lib/libamdocl64.so"},
     {"amdocl", "Rusticl"},
     {"dri/renderD"},
     "ROCm's OpenCL runtime (rocm-opencl-icd, or rocm-opencl-runtime from AMD's repository)",
     "--device /dev/dri --device /dev/kfd",
     "ROCR_VISIBLE_DEVICES (Mesa needs RUSTICL_ENABLE=radeonsi)"},
    {Vendor::intel,
     "Intel",
     "0x8086",
     {"libigdrcl.so", "/usr/lib/x86_64-linux-gnu/intel-opencl/libigdrcl.so"},
     {"igdrcl"},
     {"dri/renderD"},
     "intel-opencl-icd",
     "--device /dev/dri",
     "ZE_AFFINITY_MASK"},
};

/// None if the folder cannot be read.
std::vector<path> entries_of(const path& folder) {
  std::error_code ignored;
  std::vector<path> entries(std::filesystem::directory_iterator(folder, ignored), {});
  std::ranges::sort(entries);
  return entries;
}

std::string first_line(const path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

/// Empty if it loads. A driver may have started threads by then, so it stays loaded.
std::string load_failure(const std::string& library) {
  return dlopen(library.c_str(), RTLD_LAZY) != nullptr ? "" : dlerror();
}

class VendorCheck {
 public:
  VendorCheck(const VendorFacts& facts, const path& root) : facts_(facts), root_(root) {
    const std::string chosen = environment("OCL_ICD_VENDORS");
    const std::string folder = environment("OPENCL_VENDOR_PATH");
    registry_ = folder.empty() ? root / "etc/OpenCL/vendors" : path(folder);
    if (std::error_code ignored; !chosen.empty())
      registry_ = is_directory(path(chosen), ignored) ? path(chosen) : registry_ / chosen;
  }

  /// A container may show the device's nodes and no PCI bus.
  bool has_card() const {
    const auto is_own_display = [&](const path& device) {
      return first_line(device / "class").starts_with("0x03") &&
             first_line(device / "vendor") == facts_.pci_id;
    };
    return std::ranges::any_of(entries_of(root_ / "sys/bus/pci/devices"), is_own_display) ||
           (facts_.vendor == Vendor::nvidia && !nodes_like(facts_.nodes[0]).empty());
  }

  /// Empty if a library is registered, or none is installed.
  std::string unregistered() const {
    if (!registered().empty()) return {};
    const auto library = std::ranges::find(facts_.libraries, "", load_failure);
    if (library == facts_.libraries.end()) return {};
    if (!environment("OCL_ICD_VENDORS").empty())
      return fmt::format(
          "OCL_ICD_VENDORS={} leaves out its driver {}. Unset it, or name that library in a .icd file there",
          registry_.string(), *library);
    return fmt::format(
        "its driver is installed, but no .icd file names it. Run: sudo mkdir -p {0} && echo {1} | sudo tee "
        "{0}/{2}.icd",
        registry_.string(), *library, setting_items(facts_.name)[0]);
  }

  std::string cause() const {
    if (std::string text = unregistered(); !text.empty()) return text;
    const std::string library = registered();
    if (library.empty()) return fmt::format("it has no OpenCL driver. Install {}", facts_.packages);
    if (const std::string failure = load_failure(library); !failure.empty())
      return fmt::format("its registered driver does not load ({}). Install {} again", failure,
                         facts_.packages);
    if (std::string text = node_fault(library); !text.empty()) return text;
    return fmt::format(
        "its driver {} shows no device. Check {}; else restart after an update, or install a driver that "
        "knows this card",
        library, facts_.hiding);
  }

 private:
  /// OCL_ICD_VENDORS may be a folder or one file.
  std::string registered() const {
    std::vector<path> files = entries_of(registry_);
    files.push_back(registry_);
    for (const std::string& mark : facts_.marks) {
      for (const path& file : files) {
        if (file.extension() == ".icd" && first_line(file).find(mark) != std::string::npos)
          return first_line(file);
      }
    }
    return {};
  }

  std::vector<path> nodes_like(const path& start) const {
    std::vector<path> nodes = entries_of(root_ / "dev" / start.parent_path());
    std::erase_if(nodes, [&](const path& node) {
      return !node.filename().string().starts_with(start.filename().string());
    });
    return nodes;
  }

  std::string node_fault(const std::string& library) const {
    std::vector<std::string> needed = facts_.nodes;
    if (library.find("amdocl") != std::string::npos) needed.emplace_back("kfd");
    for (const std::string& start : needed) {
      const std::vector<path> nodes = nodes_like(start);
      if (nodes.empty())
        return fmt::format(
            "there is no /dev/{}*. Load the card's kernel module, or start the container with {}", start,
            facts_.container_flags);
      for (const path& node : nodes) {
        if (access(node.c_str(), R_OK | W_OK) != 0)
          return fmt::format(
              "you have no permission to use {0}. See its group with ls -l {0}; if that is render or video, "
              "join it (sudo usermod -aG GROUP $USER) and log in again",
              node.string());
      }
    }
    return {};
  }

  const VendorFacts& facts_;
  const path& root_;
  path registry_;
};

std::string remedy_for(const Description& unusable, const VendorFacts& facts) {
  if (unusable.has_own_driver()) return fmt::format("Install {} again", facts.packages);
  // Whoever has Clover has rusticl too, which shows no card unless it is told to.
  const bool has_rusticl = unusable.platform == "Clover" && facts.vendor == Vendor::amd;
  return fmt::format("Install {}{}", facts.packages,
                     has_rusticl ? ", or try Mesa's rusticl with RUSTICL_ENABLE=radeonsi" : "");
}

}  // namespace

std::vector<Diagnosis> diagnose(const std::vector<Description>& visible, const path& root) {
  std::vector<Diagnosis> found;
  for (const VendorFacts& facts : vendor_facts) {
    const auto is_own_gpu = [&](const Description& device) {
      return device.vendor == facts.vendor && device.type == DeviceType::gpu;
    };
    const auto is_usable = [&](const Description& device) {
      return is_own_gpu(device) && device.defect.empty();
    };
    if (std::ranges::any_of(visible, is_usable)) continue;
    const VendorCheck check(facts, root);
    if (const auto card = std::ranges::find_if(visible, is_own_gpu); card != visible.end()) {
      found.push_back({fmt::format("an {} GPU is present but unusable under {}. {}", facts.name,
                                   card->platform, remedy_for(*card, facts)),
                       true});
    } else if (check.has_card()) {
      found.push_back(
          {fmt::format("an {} GPU is present but invisible: {}", facts.name, check.cause()), true});
    } else if (const std::string cause = check.unregistered(); !cause.empty()) {
      found.push_back({fmt::format("an {} GPU would be invisible: {}", facts.name, cause), false});
    }
  }
  return found;
}

}  // namespace tilecl::runtime

#include "core/system/unused_gpus.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "core/model/text.h"

namespace cltare {
namespace {

namespace fs = std::filesystem;

struct Maker {
  std::uint32_t id;
  const char* name;
  const char* compute_node;  ///< Under /dev, beside the GPU's render node.
  const char* packages;
};

// Other display controllers, such as a server's or a virtual machine's, have no OpenCL driver to install.
constexpr std::array makers{
    Maker{nvidia_vendor, "NVIDIA", "nvidiactl",
          "NVIDIA's driver with its OpenCL part (Debian: nvidia-driver and nvidia-opencl-icd, from non-free; "
          "Ubuntu: run ubuntu-drivers install)"},
    Maker{amd_vendor, "AMD", "kfd",
          "mesa-opencl-icd (and set RUSTICL_ENABLE=radeonsi), or ROCm's rocm-opencl-icd"},
    Maker{intel_vendor, "Intel", nullptr, "intel-opencl-icd"},
};

std::uint32_t read_hex(const fs::path& path) {
  std::uint32_t value = 0;
  std::ifstream(path) >> std::hex >> value;
  return value;
}

std::vector<fs::path> sorted_entries(const fs::path& folder) {
  std::error_code ignored;
  std::vector<fs::path> entries(fs::directory_iterator(folder, ignored), {});
  std::ranges::sort(entries);
  return entries;
}

/// From the system's table of PCI ids, where a maker's line is followed by one indented line a model.
std::string model_name(const fs::path& root, std::uint32_t maker, std::uint32_t model) {
  const std::string maker_prefix = fmt::format("{:04x}  ", maker);
  const std::string model_prefix = fmt::format("\t{:04x}  ", model);
  for (const char* table : {"usr/share/misc/pci.ids", "usr/share/hwdata/pci.ids"}) {
    std::ifstream file(root / table);
    bool is_under_maker = false;
    for (std::string line; std::getline(file, line);) {
      if (is_under_maker && line.starts_with(model_prefix))
        return printable(line.substr(model_prefix.size()));
      if (!line.empty() && line[0] != '\t' && line[0] != '#') is_under_maker = line.starts_with(maker_prefix);
    }
  }
  return fmt::format("GPU {:04x}:{:04x}", maker, model);
}

/// The first of a GPU's device nodes that exists and that this user may not open, or an empty path.
fs::path forbidden_node(const fs::path& root, const Maker& maker, const fs::path& gpu) {
  std::vector<fs::path> nodes;
  for (const fs::path& entry : sorted_entries(gpu / "drm")) {
    if (entry.filename().string().starts_with("renderD")) nodes.push_back("dev/dri" / entry.filename());
  }
  if (maker.compute_node != nullptr) nodes.push_back(fs::path("dev") / maker.compute_node);
  for (const fs::path& node : nodes) {
    if (access((root / node).c_str(), R_OK | W_OK) != 0 && errno == EACCES) return "/" / node;
  }
  return {};
}

}  // namespace

std::vector<std::string> describe_unused_gpus(const std::vector<DeviceInfo>& listed, const fs::path& root) {
  const std::vector<fs::path> slots = sorted_entries(root / "sys/bus/pci/devices");
  std::vector<std::string> sentences;
  for (const Maker& maker : makers) {
    constexpr std::uint32_t display_class = 0x03;
    std::vector<fs::path> gpus;
    std::ranges::copy_if(slots, std::back_inserter(gpus), [&](const fs::path& slot) {
      return read_hex(slot / "class") >> 16 == display_class && read_hex(slot / "vendor") == maker.id;
    });
    const auto exposed = std::ranges::count_if(listed, [&](const DeviceInfo& device) {
      return device.type == DeviceType::gpu && device.vendor_id == maker.id;
    });
    if (exposed >= std::ssize(gpus)) continue;

    std::vector<std::string> names;
    std::string remedy = fmt::format("Install {}.", maker.packages);
    for (const fs::path& gpu : gpus) {
      names.push_back(fmt::format("{} {} at {}", maker.name,
                                  model_name(root, maker.id, read_hex(gpu / "device")),
                                  gpu.filename().string()));
      if (const fs::path node = forbidden_node(root, maker, gpu); !node.empty()) {
        remedy =
            fmt::format("You may not open {}: run `sudo usermod -aG render,video $USER`, and log in again.",
                        node.string());
      }
    }
    const std::string exposure = exposed > 0 ? fmt::format("OpenCL drivers expose only {} of them", exposed)
                                 : gpus.size() == 1 ? "no OpenCL driver exposes it"
                                                    : "no OpenCL driver exposes them";
    sentences.push_back(
        fmt::format("This machine has {}, but {}. {}", join(names, " and "), exposure, remedy));
  }
  return sentences;
}

}  // namespace cltare

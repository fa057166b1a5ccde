#include "core/model/short_name.h"

#include <gmock/gmock.h>

#include <set>

#include "tests/support/job_maker.h"
#include "tests/unit/any.h"

namespace cltare {
namespace {

TEST(ShortName, IsWhatPeopleCallTheDevice) {
  using enum DeviceType;
  const char* const pocl = "Portable Computing Language";
  const char* const amd = "AMD Accelerated Parallel Processing";
  for (const auto& [platform, type, full, expected] :
       std::vector<std::tuple<const char*, DeviceType, const char*, const char*>>{
           {"NVIDIA CUDA", gpu, "NVIDIA H100 80GB HBM3", "H100"},
           {"NVIDIA CUDA", gpu, "NVIDIA A100-SXM4-40GB", "A100-SXM4"},
           {"NVIDIA CUDA", gpu, "NVIDIA GeForce RTX 4070 Ti", "RTX 4070 Ti"},
           {"NVIDIA CUDA", gpu, "Tesla T4", "Tesla T4"},
           {amd, gpu, "gfx90a:sramecc+:xnack-", "gfx90a"},
           {amd, gpu, "AMD Radeon RX 7900 XTX", "Radeon RX 7900 XTX"},
           {"Intel(R) OpenCL Graphics", gpu, "Intel(R) Arc(TM) A770 Graphics", "Arc A770"},
           {"Intel(R) OpenCL Graphics", gpu, "Intel(R) UHD Graphics 630 [0x3e92]", "UHD 630"},
           {"Intel(R) OpenCL Graphics", gpu, "Intel(R) Graphics [0x46a6]", "Intel Graphics"},
           {"Intel(R) OpenCL", cpu, "13th Gen Intel(R) Core(TM) i7-13700K", "Core i7-13700K (Intel)"},
           {"rusticl", gpu, "AMD Radeon RX 6600 (radeonsi, navi23, LLVM 17.0.6, DRM 3.57)",
            "Radeon RX 6600 (Mesa)"},
           {"rusticl", cpu, "llvmpipe (LLVM 15.0.6, 256 bits)", "llvmpipe (Mesa)"},
           {pocl, cpu, "pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.00GHz", "Xeon (PoCL)"},
           {pocl, cpu, "cpu-znver3-AMD Ryzen 9 5950X 16-Core Processor", "Ryzen 9 5950X (PoCL)"},
           {pocl, cpu, "basic-haswell-Intel(R) Xeon(R) CPU @ 2.20GHz", "Xeon (PoCL basic)"},
           {"", host, "Intel(R) Xeon(R) Processor", "Plain CPU"},
           {"", gpu, " ", "Unnamed"}}) {
    EXPECT_EQ(short_name({.name = full, .type = type, .platform = platform}, {}), expected);
  }
}

RC_GTEST_PROP(ShortName, IsShortAndUniqueWhateverTheDriverSays, ()) {
  const auto stem = *rc::gen::arbitrary<std::string>();
  std::vector<DeviceInfo> devices;
  for (int count = any_between(1, 12); count > 0; --count) {
    devices.push_back({.id = std::to_string(count),
                       .name = stem + std::string(any_between(0, 3), 'x'),
                       .type = DeviceType::cpu,
                       .platform = *rc::gen::element<std::string>("", "Portable Computing Language")});
  }
  std::set<std::string> names;
  for (const DeviceInfo& device : devices) {
    const std::string name = short_name(device, devices);
    RC_ASSERT(!name.empty() && name.size() <= longest_short_name);
    RC_ASSERT(names.insert(name).second);
  }
}

}  // namespace
}  // namespace cltare

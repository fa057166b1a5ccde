#include <gmock/gmock.h>

#include "core/report/device_facts.h"
#include "core/system/unused_gpus.h"
#include "tests/support/job_maker.h"
#include "tests/support/program.h"
#include "tests/unit/made_up_devices.h"

namespace cltare {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(DeviceFacts, EstimateAPeakOnlyForAKnownArchitecture) {
  DeviceInfo known = gpu;
  known.clock_mhz = 1500;
  EXPECT_EQ(estimated_peak_gflops(known), std::nullopt);
  known.lanes_per_unit = 128;
  EXPECT_EQ(estimated_peak_gflops(known), 3072);
  EXPECT_THAT(device_facts(known).at(1).text, HasSubstr("the 1024 cores"));
}

TEST(UnusedGpus, AreNamedWithTheirPackageUntilADriverExposesThem) {
  const TestFolder root;
  const auto plug_in = [&](const std::string& slot, const char* kind, const char* maker) {
    write_file(root / ("sys/bus/pci/devices/" + slot + "/class"), kind);
    write_file(root / ("sys/bus/pci/devices/" + slot + "/vendor"), maker);
    write_file(root / ("sys/bus/pci/devices/" + slot + "/device"), "0x2503\n");
  };
  plug_in("0000:01:00.0", "0x030000\n", "0x10de\n");
  plug_in("0000:02:00.0", "0x020000\n", "0x8086\n");  // A network card.
  write_file(root / "usr/share/misc/pci.ids", "1002  Other\n\t2503  Wrong\n10de  NVIDIA\n\t2503  RTX 3060\n");
  EXPECT_THAT(describe_unused_gpus({cpu}, root.path()),
              ElementsAre(AllOf(HasSubstr("NVIDIA RTX 3060"), HasSubstr("nvidia-opencl-icd"))));
  DeviceInfo exposed = gpu;
  exposed.vendor_id = nvidia_vendor;
  EXPECT_THAT(describe_unused_gpus({exposed}, root.path()), testing::IsEmpty());

  // Root may open anything, so as root the check is made as nobody.
  write_file(root / "dev/nvidiactl", "");
  std::filesystem::permissions(root / "dev/nvidiactl", std::filesystem::perms::none);
  std::filesystem::permissions(root.path(), std::filesystem::perms::all);
  const auto names_permission = [&] {
    if (getuid() == 0 && setuid(65534) != 0) return false;
    return describe_unused_gpus({}, root.path()).at(0).find("may not open /dev/nvidiactl") !=
           std::string::npos;
  };
  EXPECT_EXIT(_exit(names_permission() ? 0 : 1), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace cltare

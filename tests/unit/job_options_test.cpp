#include "core/job/job_options.h"

#include <gmock/gmock.h>

#include "core/job/device_choice.h"
#include "core/model/text.h"
#include "tests/support/job_maker.h"
#include "tests/support/program.h"

namespace cltare {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

const DeviceInfo geforce = fake_device(DeviceType::gpu, "geforce rtx 3060");
const DeviceInfo ryzen = fake_device(DeviceType::cpu, "Ryzen cpu");
const DeviceInfo plain = fake_device(DeviceType::host, "Host CPU");
const std::vector<DeviceInfo> machine{ryzen, geforce, plain};

std::string rejection(const JobOptions& options, const std::vector<DeviceInfo>& devices = machine) {
  return failure_of([&] { make_plan(options, devices); });
}

TEST(JobOptions, VectorsAndBatches) {
  EXPECT_EQ(job_of({.workload = " Vector-Add"}).shape, (Shape{1 << 20, 1, 1}));
  EXPECT_THAT(rejection({.workload = "fft"}), HasSubstr("gemm, norm or vector-add"));
  EXPECT_THAT(rejection({.size = "2x3x4", .workload = "norm"}), HasSubstr("takes a length"));
  EXPECT_THAT(rejection({.batch = "2", .workload = "norm"}), HasSubstr("only multiplies"));
  EXPECT_THAT(rejection({.workload = "norm", .kernel = "naive"}), HasSubstr("only its tuned kernel"));
  EXPECT_THAT(rejection({.batch = "0"}), HasSubstr("from 1 to"));
  EXPECT_THAT(rejection({.batch = "1000000"}), HasSubstr("with a batch of 1000000 is too large"));
  EXPECT_THAT(rejection({.size = "1000000000", .batch = "1000000"}), HasSubstr("no memory holds"));
}

TEST(JobOptions, ReadsSizesAsPeopleTypeThem) {
  EXPECT_EQ(parse_size(" 64 "), (Shape{64, 64, 64}));
  EXPECT_EQ(parse_size("257X129x65"), (Shape{257, 129, 65}));
  EXPECT_EQ(parse_size("1 × 2 × 3"), (Shape{1, 2, 3}));
  for (const char* size : {"0", "-4", "ten", "", "2x3", "1x2x3x4", "1.5", "1e3", "99999999999999999999"}) {
    EXPECT_THAT(rejection({.size = size}), AllOf(HasSubstr(in_quotes(size)), HasSubstr("from 1 to")));
  }
}

TEST(JobOptions, ReadsSplits) {
  EXPECT_THAT(parse_split("70%", 2), ElementsAre(70, 30));
  EXPECT_THAT(parse_split("0.5%", 2), ElementsAre(0.5, 99.5));
  EXPECT_THAT(parse_split("60, 30,10", 3), ElementsAre(60, 30, 10));
  EXPECT_THAT(parse_split("50", 3), ElementsAre(50, 25, 25));
  for (const char* split : {"150", "-1", "nan", "", "70,"}) {
    EXPECT_THAT(rejection({.split = split}), AllOf(HasSubstr(in_quotes(split)), HasSubstr("0 to 100")));
  }
  EXPECT_THAT(rejection({.split = "0.3"}), HasSubstr("0.3% or 30.0%"));
  EXPECT_THAT(rejection({.split = "60,30"}), HasSubstr("add up to 90"));
  EXPECT_THAT(rejection({.split = "60,30,10"}), HasSubstr("3 shares and the job has 2 devices"));
  EXPECT_THAT(rejection({.devices = {"gpu"}, .split = "70"}), HasSubstr("second device"));
}

TEST(JobOptions, SharesEveryRowOnce) {
  EXPECT_THAT(share_rows(1, std::array{50.0, 50.0}), ElementsAre(1, 0));
  EXPECT_THAT(share_rows(10, std::array{33.3, 33.3, 33.3}), ElementsAre(3, 4, 3));
  EXPECT_THAT(share_rows(7, std::array{0.0, 100.0, 0.0}), ElementsAre(0, 7, 0));
}

TEST(JobOptions, SelectsDevices) {
  EXPECT_EQ(select_device(machine, "GPU"), geforce);
  EXPECT_EQ(select_device(machine, "cpu"), ryzen);
  EXPECT_EQ(select_device(machine, "2"), plain);
  EXPECT_EQ(select_device(machine, geforce.id), geforce);
  EXPECT_EQ(select_device(machine, "RYZEN"), ryzen);
  EXPECT_EQ(select_device(machine, "name:3060"), geforce);
  EXPECT_THAT(rejection({.devices = {"3060"}}),
              AllOf(HasSubstr("No device fits '3060'"), HasSubstr(geforce.id)));
  EXPECT_THAT(rejection({.devices = {"name:cpu"}}),
              AllOf(HasSubstr("Several"), HasSubstr(ryzen.id), HasSubstr(plain.id)));
  EXPECT_THAT(rejection({.devices = {"gpu", "1"}}), HasSubstr("already in the job"));
}

TEST(JobOptions, DefaultsToTheGpuAndTheCpu) {
  EXPECT_THAT(default_devices(machine), ElementsAre(geforce, ryzen));
  EXPECT_THAT(default_devices({geforce, plain}), ElementsAre(geforce, plain));
  EXPECT_THAT(default_devices({ryzen, plain}), ElementsAre(ryzen, plain));
  EXPECT_THAT(default_devices({plain}), ElementsAre(plain));
}

TEST(JobOptions, RejectsWhatTheDevicesCannotHold) {
  EXPECT_THAT(rejection({.devices = {"gpu"}, .size = "24000"}),
              AllOf(HasSubstr("24000"), HasSubstr("in one buffer on geforce")));
  EXPECT_THAT(rejection({.devices = {"host"}, .size = "1073741824"}), HasSubstr("host's free memory"));
  DeviceInfo single_only = geforce;
  single_only.has_f64 = false;
  EXPECT_THAT(rejection({.precision = "F64"}, {single_only, plain}), HasSubstr("has no double precision"));
  EXPECT_EQ(rejection({.split = "0", .precision = "f64"}, {single_only, plain}), "no failure");
}

TEST(JobOptions, ChecksTheCoreCountAgainstEachProcessor) {
  EXPECT_THAT(rejection({.cores = "0"}), HasSubstr("from 1 up"));
  EXPECT_THAT(rejection({.cores = "9"}), HasSubstr("Ryzen cpu has 8 cores"));
  EXPECT_THAT(rejection({.cores = "2"}), HasSubstr("can't make sub-devices"));
  EXPECT_THAT(rejection({.devices = {"gpu"}, .cores = "2"}), HasSubstr("the job has none"));
  EXPECT_EQ(rejection({.cores = "8"}), "no failure");
}

}  // namespace
}  // namespace cltare

#include "tests/cli/capture_fixture.h"

#include "core/model/text.h"

namespace cltare {
namespace {

using testing::HasSubstr;

struct CapturedScene {
  const char* scene;
  const char* kernel;
  const char* flags = "";
};

class EachCapture : public Capturing, public testing::WithParamInterface<CapturedScene> {};

TEST_P(EachCapture, LeavesTheProgramsResultAndGivesItAgain) {
  const auto [scene, kernel, flags] = GetParam();
  write_file(folder / "headers/step.h",
             "\xEF\xBB\xBF#pragma once\r\n#include \"step.h\"\r\n#include \"../four.h\"\r\n");
  write_file(folder / "four.h", "/*\n#include \"step.h\"\n*/\n#define STEP 4");
  // PoCL puts a program's headers into its cache, and finds them only if that path has no space.
  const std::string cache = scene == std::string("linked") ? "POCL_CACHE_DIR=" + folder / "cache" + " " : "";
  const Ran ran = capture(scene, kernel, flags, cache);
  ASSERT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(ran.out, shell("cd " + folder.path().string() + " && " + cache + "capture_client " + scene).out);
  std::filesystem::remove_all(folder / "headers");
  const nlohmann::json report = replay().json();
  EXPECT_EQ(report.at("job").at("workload"), "capture");
  EXPECT_EQ(report.at("verified"), true) << report.value("error", nlohmann::json());
  EXPECT_EQ(report.at("agreement").at("result"), "same");
}

INSTANTIATE_TEST_SUITE_P(
    Scenes, EachCapture,
    testing::Values(CapturedScene{"mixed", "mixed", "--launch 2"}, CapturedScene{"ids", "ids"},
                    CapturedScene{"overlap", "overlap"}, CapturedScene{"images", "shift"},
                    CapturedScene{"linked", "add"}, CapturedScene{"included", "add"},
                    CapturedScene{"binary", "add"}, CapturedScene{"out-of-order", "add"},
                    CapturedScene{"threads", "add", "--launch 150"}, CapturedScene{"shared-memory", "add"},
                    CapturedScene{"add 9", "add"}),
    [](const auto& one) { return replaced(replaced(one.param.scene, "-", "_"), " ", "_"); });

TEST_F(Capturing, WhatCannotBeCapturedIsRefusedByNameAndTheProgramGoesOn) {
  capture("add", "add");
  const std::string earlier = read_file(file);
  for (const auto& [scene, kernel, reason] :
       {CapturedScene{"user-event", "add", "waits for a user event"},
        {"callback", "add", "from an event's callback"},
        {"shared-memory 1", "follow", "pointers into shared virtual memory"},
        {"add", "sum", "no kernel 'sum'. Name add."},
        {"add", "add --launch 2", "once, so there is no launch 2"}}) {
    const Ran ran = capture(scene, kernel);
    EXPECT_EQ(ran.status, 125) << scene;
    EXPECT_THAT(ran.err, HasSubstr(reason));
    EXPECT_EQ(ran.out, shell(std::string("capture_client ") + scene).out);
  }
  EXPECT_EQ(read_file(file), earlier);
  EXPECT_FALSE(std::filesystem::exists(folder / "launch.partial.cltare"));
}

TEST_F(Capturing, AFullDiskHarmsNoProgram) {
  const Ran ran = shell("cltare capture --kernel add -o /dev/full -- capture_client add 16");
  EXPECT_EQ(ran.status, 125);
  EXPECT_THAT(ran.err, HasSubstr("No space left"));
  EXPECT_EQ(ran.out, shell("capture_client add 16").out);
}

TEST_F(Capturing, TheFileIsPrivateAndNoOtherRecordingReplacesIt) {
  const Ran ran = shell("cd " + folder.path().string() +
                        " && cltare capture --kernel add -- sh -c 'capture_client add; exit 7'");
  EXPECT_EQ(ran.status, 7);
  EXPECT_THAT(ran.err, HasSubstr("your data, so only you can read it"));
  std::filesystem::rename(folder / "add.capture.cltare", file);
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(file).permissions(), perms::owner_read | perms::owner_write);
  const std::string bytes = read_file(file);
  EXPECT_EQ(replay("-o " + file).status, 2);
  EXPECT_EQ(inspect("-o " + file).status, 2);
  EXPECT_EQ(read_file(file), bytes);
}

TEST_F(Capturing, OpeningItCallsNoDriverAndDamageIsNamed) {
  capture("mixed", "mixed", "--launch 3");
  const nlohmann::json report = shell("OCL_ICD_VENDORS=/nowhere cltare report --json " + file).json();
  EXPECT_EQ(report.at("launch"), 3);
  EXPECT_EQ(report.at("local"), nlohmann::json({64}));
  EXPECT_EQ(report.at("time_ns"), nullptr);
  EXPECT_GT(report.at("traced_ns"), 0);
  std::string bytes = read_file(file);
  write_file(file, bytes.substr(0, bytes.size() - 9));
  EXPECT_THAT(replay().err, HasSubstr("is cut off"));
  bytes[200] = static_cast<char>(~bytes[200]);
  write_file(file, bytes);
  EXPECT_THAT(replay().err, HasSubstr("is damaged"));
  EXPECT_THAT(shell("cltare inspect " + shell_word(fixture("format-1"))).err, HasSubstr("holds no capture"));
}

TEST_F(Capturing, DataThatIsChangedInPlaceIsRestoredWithEveryTransfer) {
  capture("mixed", "mixed");
  for (const std::string transfer : {"pageable", "pinned", "mapped", "resident"}) {
    const nlohmann::json report = replay("--split 30 --transfer " + transfer, two_devices).json();
    EXPECT_EQ(report.at("verified"), true) << transfer;
    EXPECT_EQ(report.at("steady").at("budget_ns").at("upload") == 0, transfer == "resident") << transfer;
  }
  for (const std::string flags :
       {"--transfer pipelined", "--size 64", "--device host", "--kernel naive", "--local 4x4"})
    EXPECT_EQ(replay(flags).status, 2) << flags;
}

TEST_F(Capturing, EachDeviceSeesTheIdsAndSizesOfTheWholeLaunch) {
  capture("ids", "ids");
  for (const auto& [split, rows] : {std::pair("0", 0), {"25", 16}, {"100", 64}}) {
    const nlohmann::json report = replay(std::string("--split ") + split, two_devices).json();
    EXPECT_EQ(report.at("agreement").at("result"), "same") << split;
    EXPECT_EQ(report.at("devices").at(0).at("rows"), rows);
  }
  const nlohmann::json searched = replay("--split auto", two_devices).json();
  EXPECT_EQ(searched.at("verified"), true);
  int builds = 0;
  for (const nlohmann::json& call : searched.at("calls"))
    builds += call.at("name") == "clBuildProgram" ? call.at("count").get<int>() : 0;
  EXPECT_EQ(builds, 2) << "one for each device, however many splits";
}

TEST_F(Capturing, AGpuThatMayDriveADisplayBeginsWithShortLaunches) {
  SKIP_WITHOUT(oclgrind);
  capture("ids", "ids");
  const Ran ran = replay("--device gpu", with_faults("FAULT_TYPE=gpu ") + under_oclgrind);
  EXPECT_EQ(ran.json().at("agreement").at("result"), "same");
  EXPECT_GT(ran.json().at("kernels").at(0).at("count"), 3);
  EXPECT_THAT(ran.err, testing::Not(testing::ContainsRegex(oclgrind_complaints)));
}

TEST_F(Capturing, AKernelThatCannotBeSplitSaysWhy) {
  capture("histogram", "histogram");
  EXPECT_EQ(replay("", two_devices).status, 0);
  const Ran ran = replay("--split 50", two_devices);
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(
      ran.err,
      HasSubstr(
          "can't be split between these devices: both change the same bytes, such as byte 1 of counts"));
  capture("binary", "add");
  EXPECT_THAT(replay("--split 50", two_devices).err,
              HasSubstr("has no source. Capture it again with --cold"));
}

TEST_F(Capturing, AResultThatIsNotTheProgramsFailsAndOneThatVariesIsSaidTo) {
  capture("add", "add");
  const Ran wrong = replay("", with_faults("FAULT_IDLE_FROM=1"));
  EXPECT_EQ(wrong.json().at("verified"), false);
  EXPECT_EQ(wrong.json().at("agreement").at("varies"), true);
  EXPECT_THAT(shell(with_faults("FAULT_IDLE_FROM=1") + " cltare run --capture " + file).out,
              testing::ContainsRegex("own runs\\s+differ"));
  const Ran lost = replay("", with_faults("FAULT_LOSE_WRITES=1"));
  EXPECT_EQ(lost.status, 1);
  EXPECT_EQ(lost.json().at("error").at("code"), "wrong-result");
}

TEST_F(Capturing, TheStudiesOfDevicesCoresAndSplitsTakeIt) {
  capture("add", "add");
  for (const std::string study : {"devices", "cores", "split"}) {
    const Ran ran = shell(std::string(two_devices) + " cltare study " + study +
                          " --seconds 0.1 --repeat 1 --capture " + file);
    EXPECT_EQ(ran.status, 0) << ran.err;
    EXPECT_THAT(ran.out, HasSubstr("add on 4096"));
    EXPECT_EQ(ran.out.find("groups of 64") != std::string::npos, study == "split") << ran.out;
  }
  EXPECT_EQ(shell("cltare study size --capture " + file).status, 2);
}

}  // namespace
}  // namespace cltare

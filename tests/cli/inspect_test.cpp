#include "core/io/recording_file.h"
#include "tests/cli/capture_fixture.h"

namespace cltare {
namespace {

using testing::HasSubstr;

/// The experiment whose change has that entry, or null.
nlohmann::json experiment_with(const nlohmann::json& report, const nlohmann::json& change) {
  for (const nlohmann::json& one : report.at("experiments")) {
    if (one.at("change") == change) return one;
  }
  return {};
}

TEST_F(Capturing, ATraceGivesTheCommandAndItsInspectionFindsTheSwap) {
  const std::string here = "cd " + folder.path().string() + " && ";
  const Ran traced = shell(here + "cltare trace -- capture_client by-columns 12");
  const nlohmann::json findings =
      shell(here + "cltare report --json capture_client.cltare").json().at("findings");
  const auto bound = std::ranges::find_if(
      findings, [](const nlohmann::json& one) { return one.at("id") == "kernel-bound"; });
  ASSERT_NE(bound, findings.end());
  const std::string command = bound->at("command");
  EXPECT_THAT(shell(here + "cltare report --full capture_client.cltare").out,
              HasSubstr("  " + command + "\n"));
  EXPECT_EQ(shell(here + command).out, traced.out);
  std::filesystem::rename(folder / "by_columns.capture.cltare", file);

  const Ran ran = inspect("-o " + folder / "tried.cltare");
  const nlohmann::json report = ran.json();
  EXPECT_EQ(report.at("verified"), true);
  EXPECT_EQ(report.at("global"), nlohmann::json({2048, 2048}));
  EXPECT_EQ(experiment_with(report, {{"swap", true}}).at("result"), "same");
  const nlohmann::json& top = report.at("findings").at(0);
  EXPECT_EQ(top.at("basis"), "measured");
  EXPECT_THAT(top.at("remedy").get<std::string>(), testing::AnyOf("swap-dimensions", "set-local-size"));
  EXPECT_LT(top.at("saving_ns"), report.at("all_launches_ns"));
  EXPECT_EQ(shell("cltare report --json " + folder / "tried.cltare").out, ran.out);
}

TEST_F(Capturing, AKernelThatUsesItsGroupsKeepsItsLocalSizeAndSurvivesASwap) {
  capture("ids", "ids");
  const nlohmann::json report = inspect("", two_devices).json();
  EXPECT_EQ(experiment_with(report, {{"swap", true}}).at("result"), "same");
  int on_other_devices = 0;
  for (const nlohmann::json& one : report.at("experiments")) {
    EXPECT_FALSE(one.at("change").contains("local"));
    if (one.at("change").contains("device") && one.at("with_transfers_ns") > one.at("time_ns"))
      ++on_other_devices;
  }
  EXPECT_GE(on_other_devices, 1) << report.at("experiments");
  EXPECT_THAT(report.at("notes").dump(), HasSubstr("No other local size was tried"));
}

TEST_F(Capturing, AChangeThatCrashesOrDoesNoWorkCostsOnlyItself) {
  capture("ids", "ids");
  const nlohmann::json relaxed{{"options", "-cl-fast-relaxed-math"}};
  const nlohmann::json failed = inspect("", with_faults("FAULT_NO_BUILD=1 FAULT_BUILT_WITH=relaxed")).json();
  EXPECT_EQ(experiment_with(failed, relaxed).at("result"), "failed");
  EXPECT_EQ(experiment_with(failed, {{"options", "-cl-single-precision-constant"}}).at("result"), "same");
  const nlohmann::json idle = inspect("", with_faults("FAULT_IDLE_FROM=1 FAULT_BUILT_WITH=relaxed")).json();
  EXPECT_EQ(experiment_with(idle, relaxed).at("result"), "differs");
  EXPECT_THAT(idle.at("findings").dump(), testing::Not(HasSubstr("relax-maths")));
}

class Editing : public Capturing {
 protected:
  std::string kernel = "square";

  /// Of that kernel, with this body.
  Ran try_edit(const std::string& body, const std::string& flags = "", const std::string& variables = "") {
    write_file(folder / "edited.cl", "kernel void " + kernel +
                                         "(global float* to, global float* from) {\n"
                                         "  const int i = get_global_id(0);\n  " +
                                         body + "\n}\n");
    return inspect(flags + " --kernel " + folder / "edited.cl", variables);
  }
  nlohmann::json result_of_edit(const std::string& body) {
    return try_edit(body).json().at("experiments").at(0);
  }
};

TEST_F(Editing, SaysWhetherTheResultIsTheSame) {
  capture("square", "square");
  EXPECT_EQ(result_of_edit("to[i] = from[i] * from[i] / 3;").at("result"), "same");
  const nlohmann::json rounded = result_of_edit("to[i] = from[i] * (from[i] * (1.0f / 3));");
  EXPECT_EQ(rounded.at("result"), "close");
  EXPECT_THAT(rounded.at("largest_error").get<double>(), testing::AllOf(testing::Gt(0), testing::Lt(1e-6)));
  EXPECT_EQ(result_of_edit("to[i] = i == 3000 ? 5 : from[i] * from[i] / 3;").at("difference"),
            "to[3000] is 5 and was 3000000 in your program");
  EXPECT_THAT(result_of_edit("to[i] = from[i] * from[i] / 3; if (i == 9) from[i] = 0;")
                  .at("difference")
                  .get<std::string>(),
              HasSubstr("of from was written"));
}

TEST_F(Editing, AShortLaunchGetsTheRoundsForAVerdictThoughItsDataMovesSlowly) {
  capture("square", "square");
  const std::string saved = folder / "inspection.cltare";
  try_edit("to[i] = from[i] * from[i] / 3;", "-o " + saved,
           with_faults("FAULT_CALL=clEnqueueReadBuffer FAULT_ACTION=120"));
  EXPECT_GE(std::get<Inspection>(load_file(saved)).experiments.at(1).finals.size(), Contender::least_rounds);
}

TEST_F(Editing, AnErrorNamesItsLineAndACrashIsReported) {
  capture("square", "square");
  const Ran broken = try_edit("to[i] = nothing;");
  EXPECT_EQ(broken.status, 1);
  EXPECT_THAT(broken.err, HasSubstr("edited.cl:3:"));
  const Ran crashed = try_edit("to[i + (1L << 44)] = 1;");
  EXPECT_EQ(crashed.status, 1);
  EXPECT_EQ(crashed.json().at("experiments").at(0).at("result"), "failed");
  EXPECT_EQ(crashed.json().at("verified"), true);
}

TEST_F(Editing, OneThatSwapsTheDimensionsGetsItsSizesSwapped) {
  kernel = "by_columns";
  capture("oblong", kernel);
  const nlohmann::json swapped =
      try_edit("const int at = get_global_id(1) * 128 + i; if (i < 128 && at < 4096) to[at] += from[at];")
          .json();
  ASSERT_EQ(swapped.at("experiments").size(), 1);
  EXPECT_EQ(swapped.at("experiments").at(0).at("result"), "same");
  EXPECT_EQ(swapped.at("experiments").at(0).at("change").at("swap"), true);
  EXPECT_THAT(swapped.at("notes").dump(), HasSubstr("only if your program swaps its launch too"));
  const nlohmann::json wrong = result_of_edit("");
  EXPECT_EQ(wrong.at("result"), "differs");
  EXPECT_FALSE(wrong.at("change").contains("swap"));
}

TEST_F(Editing, LinesKeepTheirNumbersAfterAnIncludeThatIsSkippedOrEmpty) {
  capture("square", "square");
  write_file(folder / "debug.h", "// One.\n// Two.\n// Three.\n");
  write_file(folder / "empty.h", "");
  const std::string includes =
      "#include \"empty.h\"\n#ifdef DEBUG\n#include \"debug.h\"\n#endif /* Of\n debugging. */\n";
  EXPECT_THAT(try_edit(includes + "to[i] = nothing;").err, HasSubstr("edited.cl:8:"));
}

TEST_F(Editing, ALaunchThatChangedNothingStillChecksTheWork) {
  capture("square 2", "square", "--launch 2");
  EXPECT_EQ(result_of_edit("if (i < 100) to[i] = from[i] * from[i] / 3;").at("result"), "differs");
  EXPECT_EQ(result_of_edit("to[i] = from[i] * from[i] / 3;").at("result"), "same");
  try_edit("");
  EXPECT_THAT(shell("cltare inspect --seconds 0.1 " + file + " --kernel " + folder / "edited.cl").out,
              HasSubstr("Wrong result"));
}

TEST_F(Editing, ClearingDoesNotHideThatItUsesWhatWasThere) {
  capture("square", "square");
  EXPECT_EQ(result_of_edit("to[i] = max(to[i], from[i] * from[i] / 3);").at("result"), "differs");
}

TEST_F(Editing, AFirstLaunchsZerosDoNotHideThatItAddsToItsOutput) {
  capture("square-on-zeros", "square");
  EXPECT_THAT(result_of_edit("to[i] += from[i] * from[i] / 3;").dump(), HasSubstr("if to still holds"));
}

TEST_F(Editing, MayRoundOnAnyLaunchAndOnTheFirstALaterOneIsAdvised) {
  for (const std::string launch : {"1", "2"}) {
    capture("square 2", "square", "--launch " + launch);
    const nlohmann::json rounded = try_edit("to[i] = from[i] * (from[i] * (1.0f / 3));").json();
    EXPECT_EQ(rounded.at("experiments").at(0).at("result"), "close");
    EXPECT_EQ(rounded.at("notes").dump().find("--launch 2") != std::string::npos, launch == "1");
  }
}

TEST_F(Editing, OneThatNeedsZerosAsTheOriginalDoesIsRight) {
  kernel = "histogram";
  capture(kernel, kernel);
  EXPECT_EQ(result_of_edit("atomic_add((global int*)to + (int)from[i] % 8, 1);").at("result"), "same");
}

TEST_F(Editing, NoneIsCalledWrongWhereTheOriginalDiffersToo) {
  capture("square", "square");
  try_edit("to[i] = from[i] * from[i] / 3;");
  const Ran ran = shell(with_faults("FAULT_LOSE_WRITES=1") + "cltare inspect " + file + " --kernel " +
                        folder / "edited.cl");
  EXPECT_THAT(ran.out,
              testing::AllOf(HasSubstr("can't be checked"), testing::Not(HasSubstr("Wrong result"))));
}

TEST_F(Editing, ALaunchThatFillsItsOutputOnlyInPartChecksTheWork) {
  kernel = "square_inside";
  capture("square-inside 2", kernel, "--launch 2");
  EXPECT_EQ(result_of_edit("if (i % 64 != 0) to[i] = from[i] * from[i];").at("result"), "same");
  EXPECT_EQ(result_of_edit("if (i % 64 > 1) to[i] = from[i] * from[i];").at("result"), "differs");
  EXPECT_EQ(result_of_edit("to[i] = i % 64 != 0 ? from[i] * from[i] : 0;").at("result"), "differs");
}

TEST_F(Capturing, AnInspectionIsSavedOrPrintedWhereTheOtherFails) {
  capture("square", "square");
  const std::string inspect = "cltare inspect --json --seconds 0.1 " + file + " -o ";
  EXPECT_EQ(shell(inspect + folder / "saved.cltare" + " >/dev/full").status, 1);
  EXPECT_EQ(shell("cltare report --json " + folder / "saved.cltare").json().at("verified"), true);
  const nlohmann::json printed = shell(inspect + "/dev/full").json();
  EXPECT_EQ(printed.at("verified"), true);
  EXPECT_EQ(printed.at("error").at("code"), "write-failed");
}

TEST_F(Editing, AnEndlessLoopIsStoppedAndANewArgumentIsNamed) {
  capture("square", "square");
  write_file(folder / "edited.cl",
             "kernel void square(volatile global float* to, global float* from) { for (;;) to[0] = 1; }");
  EXPECT_THAT(shell("cltare inspect --seconds 1 " + file + " --kernel " + folder / "edited.cl").err,
              HasSubstr("may loop for ever"));
  write_file(folder / "edited.cl", "kernel void square(global float* to, global float* from, int more) {}");
  EXPECT_THAT(inspect("--kernel " + folder / "edited.cl").err,
              HasSubstr("must keep the name and the arguments"));
}

}  // namespace
}  // namespace cltare

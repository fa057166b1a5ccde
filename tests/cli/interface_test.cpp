// Listing, bad input, files and exit statuses.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/program.h"

namespace cltare {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(Devices, HaveUniqueIdsAndTheHostLast) {
  const json devices = shell("POCL_DEVICES='pthread pthread' cltare devices --json").json()["devices"];
  ASSERT_EQ(devices.size(), 3);
  EXPECT_EQ(devices[0]["name"], devices[1]["name"]);
  EXPECT_NE(devices[0]["id"], devices[1]["id"]);
  EXPECT_EQ(devices[2]["type"], "host");
  EXPECT_EQ(run_job("--size 8 --device 1", "POCL_DEVICES='pthread pthread'")["devices"][0]["id"],
            devices[1]["id"]);
}

TEST(Devices, VerboseExplainsEach) {
  EXPECT_THAT(shell("cltare devices --verbose").out,
              AllOf(HasSubstr("hardware thread"), HasSubstr("OPENBLAS_NUM_THREADS")));
}

TEST(Devices, ADriverWithTwoNamesIsListedOnce) {
  EXPECT_EQ(shell("OCL_ICD_FILENAMES=libpocl.so.2 cltare devices --json").json()["devices"].size(), 2);
}

TEST(Devices, ABadDriverCostsOnlyItsOwn) {
  const TestFolder vendors;
  write_file(vendors / "a.icd", broken_driver);
  write_file(vendors / "b.icd", read_file("/etc/OpenCL/vendors/pocl.icd"));
  write_file(vendors / "c.icd", "libmissing.so\n");
  for (const auto& [behaviour, note] : {std::pair{"empty", "'Hollow' has no devices"},
                                        {"crash", "libbroken_driver.so' was skipped: it crashed"},
                                        {"hang", "libbroken_driver.so' was skipped: it hung"}}) {
    const Ran ran = shell("OCL_ICD_VENDORS=" + vendors.path().string() + " BROKEN_DRIVER=" + behaviour +
                          " cltare devices --json --timeout 4");
    EXPECT_EQ(ran.status, 0);
    EXPECT_EQ(ran.json()["devices"].size(), 2);
    EXPECT_THAT(ran.json()["problems"].dump(),
                AllOf(HasSubstr(note), HasSubstr("libmissing.so' was skipped: it doesn't load")));
  }
}

TEST(Devices, WithNoDriverTheHostRunsTheJob) {
  const TestFolder none;
  const Ran ran = shell("OCL_ICD_VENDORS=" + none.path().string() + " cltare run --size 50 --json");
  EXPECT_EQ(ran.json()["verified"], true);
  EXPECT_EQ(ran.json()["job"]["devices"], json::array({"host"}));
  EXPECT_THAT(ran.err, HasSubstr("pocl-opencl-icd"));
}

TEST(BadInput, GetsOneMessageBeforeAnyWork) {
  for (const auto& [flags, named] : {std::pair{"run --size 0", "'0'"},
                                     {"run --size -5", "'-5'"},
                                     {"run --size 900000", "too large"},
                                     {"run --split 150", "'150'"},
                                     {"run --device voodoo", "'voodoo'"},
                                     {"run --precision f64", "no double precision"},
                                     {"run --repeat many", "'many'"},
                                     {"run --sizee 4", "--sizee"},
                                     {"run -o /no/such/folder/run.cltare", "/no/such/folder"},
                                     {"report /no/such/file", "/no/such/file"},
                                     {"report /etc/passwd", "not a cltare file"}}) {
    const Ran ran = shell(with_faults("FAULT_NO_F64=1") + "cltare " + flags + " --json");
    EXPECT_EQ(ran.status, 2) << flags;
    EXPECT_THAT(ran.err, AllOf(HasSubstr(named), Not(HasSubstr("running"))));
    EXPECT_THAT(ran.json()["error"]["message"].get<std::string>(), HasSubstr(named));
  }
}

TEST(Interface, AnswersHelpAndVersion) {
  EXPECT_THAT(shell("cltare --help").out, AllOf(HasSubstr("report"), Not(HasSubstr("engine"))));
  EXPECT_THAT(shell("cltare run --help").out, HasSubstr("--split"));
  EXPECT_THAT(shell("cltare --version").out, testing::MatchesRegex("cltare [0-9.]+\n"));
  EXPECT_EQ(shell("cltare").status, 2);
}

TEST(Files, AFailedSaveLeavesTheEarlierFileWhole) {
  const TestFolder folder;
  const std::string earlier = read_file(fixture("format-1"));
  write_file(folder / "run.cltare", earlier);
  const Ran ran = shell("(ulimit -f 4; cltare run --device host --size 8 --repeat 3000 -o " +
                        folder / "run.cltare" + "; echo status $?) | cat");
  EXPECT_THAT(ran.out, AllOf(HasSubstr("was verified"), HasSubstr("status 1")));
  EXPECT_THAT(ran.err, HasSubstr("earlier file is unchanged"));
  EXPECT_EQ(read_file(folder / "run.cltare"), earlier);
  EXPECT_EQ(shell("cltare report --json " + folder / "run.partial.cltare").json()["complete"], false);
  EXPECT_EQ(shell("cltare run --size 8 -o /dev/full").status, 1);
  EXPECT_EQ(shell("cltare devices >/dev/full").status, 1);
}

TEST(Files, TheFirstFormatAlwaysOpens) {
  const json report = shell("cltare report --json " + shell_word(fixture("format-1"))).json();
  EXPECT_EQ(report["verified"], true);
  EXPECT_EQ(report["start"], "cold");
  EXPECT_EQ(report["job"]["k"], 1024);
  EXPECT_EQ(report["devices"][0]["type"], "gpu");
  EXPECT_EQ(report["steady"]["wall_ns"], 2777213);
  EXPECT_EQ(report["first"]["budget_ns"]["compute"], 1593054);
  EXPECT_EQ(report["counts"]["calls"], 1069);
}

TEST(Files, StudiesOfFormatOneStillOpen) {
  const json split = shell("cltare report --json " + shell_word(fixture("format-1-split"))).json();
  EXPECT_EQ(split["job"]["workload"], "norm");
  EXPECT_EQ(split["complete"], true);
  EXPECT_EQ(split["points"][2]["x"], 50);
  EXPECT_EQ(split["points"][2]["median_ns"], 72005);
  const json calls = shell("cltare report --json " + shell_word(fixture("format-1-calls"))).json();
  EXPECT_EQ(calls["points"][11]["median_ns"], 41868);
  EXPECT_EQ(calls["points"][11]["event_median_ns"], 1172);
}

TEST(Files, APipelinedAutoSplitOfFormatOneStillOpens) {
  const json report = shell("cltare report --json " + shell_word(fixture("format-1-auto"))).json();
  EXPECT_EQ(report["job"]["split"], json({100, 0}));
  EXPECT_EQ(report["split_trials"].size(), 3);
  EXPECT_EQ(report["steady"]["wall_ns"].get<int>() / 1000, 129);
}

TEST(Files, ATraceOfFormatOneStillOpens) {
  const json report = shell("cltare report --json " + shell_word(fixture("format-1-trace"))).json();
  EXPECT_EQ(report["job"]["command"][1], "user-event");
  EXPECT_EQ(report["total"]["wall_ns"], 524543451);
  EXPECT_EQ(report["total"]["budget_ns"]["compute"], 26072957);
  EXPECT_EQ(report["total"]["budget_ns"]["wait"], 0);
  EXPECT_EQ(report["kernels"][0]["name"], "spin");
}

TEST(Layering, TheCheckRejectsAForbiddenInclude) {
  const TestFolder tree;
  write_file(tree / "ui/view.cpp", "#include <CL/cl.h>\n");
  write_file(tree / "core/io/file.cpp", "#include <QString>\n#include <zlib.h>\n");
  const Ran ran = shell("'" SOURCE_FOLDER "/.ci/check-includes' " + tree.path().string());
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.out, AllOf(HasSubstr("CL/cl.h"), HasSubstr("QString"), Not(HasSubstr("zlib"))));
}

TEST(Layering, TheCheckRejectsATypeThatIsDefinedTwiceAndFmtsCoreHeader) {
  const TestFolder tree;
  const auto in_namespace = [](const std::string& name, const std::string& type) {
    return "namespace " + name + "{\nstruct " + type + " {\n};\n}  // namespace\n";
  };
  write_file(tree / "core/io/one.h", in_namespace("cltare ", "Twice") + in_namespace("", "Private"));
  write_file(tree / "ui/other.cpp", in_namespace("cltare ", "Twice") + in_namespace("", "Private"));
  write_file(tree / "app/main.cpp", std::string("#include <fmt/") + "core.h>\n");
  EXPECT_THAT(shell("'" SOURCE_FOLDER "/.ci/check-includes' " + tree.path().string()).out,
              AllOf(HasSubstr("cltare::Twice is defined in both"), Not(HasSubstr("Private")),
                    HasSubstr("fmt/format.h")));
}

}  // namespace
}  // namespace cltare

// The studies on real drivers.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/program.h"

namespace cltare {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

json run_study(const std::string& flags, const std::string& variables = "") {
  const Ran ran = shell(variables + " cltare study --json " + flags);
  EXPECT_EQ(ran.status, 0) << flags << "\n" << ran.err;
  json study = ran.json();
  EXPECT_EQ(study["complete"], true);
  EXPECT_THAT(study["answer"].get<std::string>(), testing::EndsWith("."));
  for (const json& point : study["points"]) {
    EXPECT_LE(point["low_ns"], point["median_ns"]);
    EXPECT_LE(point["median_ns"], point["high_ns"]);
  }
  return study;
}

std::string cpu_id() {
  return shell("cltare devices --json").json()["devices"][0]["id"];
}

std::vector<std::int64_t> xs_of(const json& points, const std::string& series) {
  std::vector<std::int64_t> xs;
  for (const json& point : points) {
    if (point["series"] == series) xs.push_back(point["x"]);
  }
  return xs;
}

json labelled(const json& study, const std::string& label) {
  const json& points = study["points"];
  const auto found = std::ranges::find_if(points, [&](const json& point) { return point["label"] == label; });
  return found != points.end() ? *found : json();
}

TEST(Study, CallsPricesEachOperationAndKeepsOutOfTheUsersCache) {
  const TestFolder cache;
  const json study = run_study("calls --seconds 0.1", "POCL_CACHE_DIR=" + cache.path().string());
  EXPECT_EQ(study["points"].size(), 20);
  const json round_trip = labelled(study, "launch-round-trip");
  EXPECT_EQ(round_trip["series"], cpu_id());
  EXPECT_TRUE(round_trip["x"].is_null());
  EXPECT_GE(round_trip["tail_ns"], round_trip["median_ns"]);
  EXPECT_TRUE(round_trip.contains("event_median_ns"));
  EXPECT_EQ(shell("find " + cache.path().string() + " -name '*.so'").out, "");
}

TEST(Study, CallsChargesADelayToItsOwnOperation) {
  const json study =
      run_study("calls --seconds 0.1", with_faults("FAULT_CALL=clEnqueueReadBuffer FAULT_ACTION=40"));
  EXPECT_GE(labelled(study, "read-smallest")["median_ns"], 40'000'000);
  EXPECT_LT(labelled(study, "write-smallest").at("median_ns").get<double>(),
            labelled(study, "read-smallest").at("median_ns").get<double>());
}

TEST(Study, CallsDropsEventsThatLie) {
  const json study = run_study("calls --seconds 0.1", with_faults("FAULT_STAMPS=ticks"));
  EXPECT_FALSE(labelled(study, "launch-round-trip").contains("event_median_ns"));
  EXPECT_TRUE(labelled(study, "launch-latency").is_null());
  EXPECT_THAT(study["notes"].dump(), HasSubstr("are not used"));
}

TEST(Study, TransferCoversEachWayUpToTheLimit) {
  const json study = run_study("transfer --seconds 0.1 --size 1000");
  EXPECT_EQ(study["x_unit"], "bytes");
  for (const std::string way : {"upload pageable", "upload pinned", "upload mapped", "download pageable",
                                "download pinned", "download mapped"}) {
    EXPECT_THAT(xs_of(study["points"], cpu_id() + " " + way), ElementsAre(4, 16, 64, 256, 1000)) << way;
  }
}

TEST(Study, TransferNoticesDataThatNeverArrives) {
  const Ran ran = shell(with_faults("FAULT_LOSE_WRITES=1") + "cltare study transfer --json --size 64");
  EXPECT_EQ(ran.status, 1);
  EXPECT_EQ(ran.json()["error"]["code"], "wrong-result");
}

TEST(Study, SizeHasTheBaselineResidentDataAndBatches) {
  const json study = run_study("size --device cpu --size 20 --kernel naive --seconds 0.1");
  for (const std::string& series : {cpu_id(), cpu_id() + " resident", std::string("host")}) {
    EXPECT_THAT(xs_of(study["points"], series), ElementsAre(2, 4, 8, 16, 20)) << series;
    EXPECT_THAT(xs_of(study["batch_points"], series), testing::IsSupersetOf({1, 4})) << series;
  }
}

TEST(Study, SplitRunsFromEndToEndWithOneBest) {
  const json study = run_study("split --workload norm --size 5000 --seconds 0.1");
  EXPECT_THAT(xs_of(study["points"], cpu_id() + " + host"), testing::IsSupersetOf({0, 10, 50, 90, 100}));
  EXPECT_EQ(std::ranges::count_if(study["points"], [](const json& point) { return point["best"] == true; }),
            1);
}

TEST(Study, CoresCountsUpOnEachProcessor) {
  const std::int64_t units = shell("cltare devices --json").json()["devices"][1]["compute_units"];
  const json study = run_study("cores --size 64 --seconds 0.1");
  for (const std::string& series : {cpu_id(), std::string("host")})
    EXPECT_EQ(xs_of(study["points"], series).at(0), 1);
  EXPECT_THAT(xs_of(study["points"], "host"), testing::Contains(units));
}

TEST(Study, ADeviceThatCrashesDoesNotStopTheOthers) {
  const Ran ran = shell(with_faults("FAULT_CALL=clCreateBuffer FAULT_ACTION=crash") +
                        "cltare study devices --json --size 32 --seconds 0.5");
  const json study = ran.json();
  EXPECT_EQ(ran.status, 1);
  EXPECT_EQ(study["failures"][0]["call"], "clCreateBuffer");
  EXPECT_EQ(study["error"]["device"], cpu_id());
  ASSERT_EQ(study["points"].size(), 1);
  EXPECT_EQ(study["points"][0]["series"], "host");
  EXPECT_GT(study["points"][0]["steady"]["budget_ns"]["compute"], 0);
}

TEST(Study, ADeviceThatCannotRunTheJobIsLeftOut) {
  const json study =
      run_study("devices --size 32 --precision f64 --seconds 0.1", with_faults("FAULT_NO_F64=1"));
  EXPECT_THAT(study["failures"][0]["message"].get<std::string>(), HasSubstr("no double precision"));
  EXPECT_EQ(study["points"].size(), 1);
}

TEST(Study, RejectsWhatItCannotStudy) {
  for (const auto& [flags, cause] : {std::pair("speed", "use calls, transfer"),
                                     {"calls --device host", "needs an OpenCL device"},
                                     {"split --device cpu", "needs two devices"},
                                     {"size --size 4x5x6", "end of its range"},
                                     {"cores --seconds soon", "'soon'"},
                                     {"devices --size 1000000", "too large"}}) {
    const Ran ran = shell(std::string("cltare study --json ") + flags);
    EXPECT_EQ(ran.status, 2) << flags;
    EXPECT_THAT(ran.json()["error"]["message"].get<std::string>(), HasSubstr(cause));
  }
}

TEST(Study, ASavedOneReportsTheSameAndExports) {
  const TestFolder folder;
  const std::string file = folder / "study.cltare";
  for (const std::string format : {"", " --json"}) {
    const Ran ran = shell(with_faults("FAULT_NAME='=1,\"2\"'") +
                          "cltare study devices --size 16 --seconds 0.2 -o " + file + format);
    EXPECT_THAT(ran.out, HasSubstr("Host CPU"));
    EXPECT_EQ(shell("cltare report " + file + format).out, ran.out);
  }
  EXPECT_EQ(shell("cltare export " + file + " --format CSV -o " + folder / "points.csv").status, 0);
  EXPECT_THAT(read_file(folder / "points.csv"),
              testing::AllOf(testing::StartsWith("series,x,x_unit,label,median_ns,low_ns,high_ns,"),
                             HasSubstr(R"(,"'=1,""2""",)")));

  const std::string bytes = read_file(file);
  write_file(file, bytes.substr(0, bytes.size() - 1));
  const json cut_off = shell("cltare report --json " + file).json();
  EXPECT_EQ(cut_off["complete"], false);
  EXPECT_EQ(cut_off["points"].size(), 2);
}

TEST(Study, AnInterruptedOneKeepsItsPoints) {
  const TestFolder folder;
  const std::string file = folder / "study.cltare";
  const Ran ran =
      shell("cltare study split --json --seconds 600 -o " + file + " & until cltare report --json " + file +
            " 2>&1 | grep -q median_ns; do kill -0 $! || exit; sleep 0.1; done; kill $!; wait $!");
  EXPECT_EQ(ran.status, 130);
  EXPECT_FALSE(ran.json()["points"].empty());
  EXPECT_EQ(shell("cltare report --json " + file).out, ran.out);
}

}  // namespace
}  // namespace cltare

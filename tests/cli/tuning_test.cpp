#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/program.h"

namespace cltare {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Tuning : public testing::Test {
 protected:
  [[nodiscard]] Ran cltare(const std::string& arguments) const {
    return shell(variables + " XDG_CACHE_HOME=" + cache.path().string() + " cltare " + arguments);
  }
  /// Has time only for the default. Gives the file.
  [[nodiscard]] std::string tune_briefly(const std::string& job) const {
    return cltare("tune --json --seconds 0.1 --device 0 " + job).json()["devices"][0]["file"];
  }
  /// Tunes with ever more time until it has compared tilings, since compiling them can take any time.
  [[nodiscard]] Ran tune_until_compared() const {
    for (int seconds = 10;; seconds *= 2) {
      std::filesystem::remove_all(cache / "cltare");
      Ran ran = cltare("tune --json --size 16 --seconds " + std::to_string(seconds));
      const json candidates = ran.json()["devices"][0]["candidates"];
      const auto finalists =
          std::ranges::count_if(candidates, [](const json& one) { return one["finals"] >= 3; });
      if (finalists >= 2 || seconds > 60) return ran;
    }
  }
  [[nodiscard]] json tiling_of(const std::string& job) const {
    return cltare("run --json --repeat 0 --device 0 " + job).json()["devices"][0]["tiling"];
  }

  TestFolder cache;
  std::string variables;
};

TEST_F(Tuning, RemembersAWinnerForItsPrecisionAndSize) {
  // This kernel is the quickest to compile.
  variables = with_faults("FAULT_TYPE=gpu FAULT_BUILT_WITH=BY_COLUMNS=0 FAULT_KERNEL_MS=50");
  const Ran ran = tune_until_compared();
  ASSERT_EQ(ran.status, 0) << ran.err;
  EXPECT_THAT(ran.err, HasSubstr("tilings tried"));
  const json result = ran.json()["devices"][0];
  EXPECT_NE(result["winner"], result["candidates"][0]["tiling"]);
  EXPECT_EQ(tiling_of("--size 16"), result["winner"]);
  EXPECT_EQ(tiling_of("--size 16 --precision f64"), json());
  EXPECT_EQ(tiling_of("--size 17"), json());
}

TEST_F(Tuning, RejectsAWrongCandidate) {
  variables = with_faults("FAULT_TYPE=gpu FAULT_BUILT_WITH=BY_COLUMNS=0 FAULT_IDLE_FROM=1");
  const json result = tune_until_compared().json()["devices"][0];
  EXPECT_EQ(result["candidates"][0]["rejected"]["code"], "wrong-result");
  EXPECT_EQ(result["winner"]["by_columns"], true);

  variables = with_faults("FAULT_IDLE_FROM=1");
  const Ran none = cltare("tune --size 16 --precision f64 --seconds 0.1");
  EXPECT_EQ(none.status, 1);
  EXPECT_THAT(none.err, HasSubstr("No tiling worked"));
}

TEST_F(Tuning, IgnoresADamagedOrStaleFileWithANote) {
  const std::string path = tune_briefly("--size 8");
  const json good = json::parse(read_file(path));
  const auto with = [&](const char* place, const json& value) {
    json changed = good;
    changed[json::json_pointer(place)] = value;
    return changed.dump();
  };
  for (const auto& [text, note] : {std::pair<std::string, std::string>{"", "is damaged"},
                                   {good.dump().substr(0, 90), "is damaged"},
                                   {"[]", "is damaged"},
                                   {with("/driver", "0.9"), "another version of the driver"},
                                   {with("/format", 2), "later version"},
                                   {with("/tilings/small/rows", 0), "can't run"},
                                   {with("/tilings/small/tile_rows", 4092), "can't run"}}) {
    write_file(path, text);
    const Ran ran = cltare("run --json --device 0 --size 8 --repeat 0");
    EXPECT_THAT(ran.err, AllOf(HasSubstr(path), HasSubstr(note)));
    EXPECT_EQ(ran.json()["verified"], true);
    EXPECT_EQ(ran.json()["devices"][0]["tiling"], json());
  }
  EXPECT_EQ(tune_briefly("--size 8"), path);
  EXPECT_EQ(tiling_of("--size 8"), good["tilings"]["small"]);
}

TEST_F(Tuning, KeepsAnEarlierWinner) {
  const std::string path = tune_briefly("--size 8");
  json file = json::parse(read_file(path));
  json& tiling = file["tilings"]["small"];
  tiling["tile_rows"] = 24;
  write_file(path, file.dump());
  EXPECT_EQ(tune_briefly("--size 8"), path);
  EXPECT_EQ(tiling_of("--size 8"), tiling) << "a search that compared nothing replaced the winner";
}

TEST_F(Tuning, TheLargeGpuTilingsAreCleanUnderOclgrind) {
  SKIP_WITHOUT(oclgrind);
  variables = under_oclgrind;
  const std::string path = tune_briefly("--size 4");
  json file = json::parse(read_file(path));
  for (const auto& [tile_rows, depth, rows] : {std::tuple(128, 8, 16), {64, 16, 8}}) {
    const json tiling{{"by_columns", rows > 8}, {"columns", 8},        {"depth", depth},
                      {"rows", rows},           {"tile_columns", 128}, {"tile_rows", tile_rows},
                      {"design", "general"}};
    for (const char* size : {"small", "medium", "large", "unaligned small", "unaligned large"})
      file["tilings"][size] = tiling;
    write_file(path, file.dump());
    for (const std::string size : {"63x124x36", "5x127x19"}) {
      const Ran ran = cltare("run --json --repeat 0 --device 0 --size " + size);
      EXPECT_EQ(ran.json()["verified"], true);
      EXPECT_EQ(ran.json()["devices"][0]["tiling"], tiling);
      EXPECT_THAT(ran.err, Not(testing::ContainsRegex(oclgrind_complaints)));
    }
  }
}

TEST_F(Tuning, SaysWhatItCannotTune) {
  for (const auto& [flags, cause] : {std::pair("--device host", "nothing to tune"),
                                     {"--workload norm", "Only the gemm"},
                                     {"--kernel naive", "tuned kernel"},
                                     {"--seconds 0", "seconds"}}) {
    const Ran ran = cltare(std::string("tune ") + flags);
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.err, HasSubstr(cause));
  }
  write_file(cache / "cltare", "in the way");
  EXPECT_THAT(cltare("tune").err, HasSubstr("Can't write the result"));
}

TEST(Bench, PrintsEachPeerBesideCltare) {
  EXPECT_THAT(shell("cltare-bench --size 40x24x32 --rounds 1").out,
              testing::ContainsRegex("cltare [0-9.]+; CLBlast [0-9.]+ .*; OpenBLAS [0-9.]+"));
}

}  // namespace
}  // namespace cltare

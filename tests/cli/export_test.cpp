#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/io/recording_file.h"
#include "core/model/text.h"
#include "tests/support/job_maker.h"
#include "tests/support/program.h"

namespace cltare {
namespace {

using nlohmann::json;
using testing::HasSubstr;

std::string exported(const Recording& recording, const std::string& flags) {
  const TestFolder folder;
  save_recording(folder / "in", recording);
  EXPECT_EQ(shell("cltare export " + folder / "in -o " + folder / "out " + flags).status, 0);
  return read_file(folder / "out");
}

TEST(Export, CsvHasARowAnEventAndNoFormulaOrDecimalMark) {
  Recording recording = load_recording(fixture("format-1-trace"));
  *std::ranges::find(recording.names, "spin") = " =SUM(1;2)\"µ";
  recording.commands.back().ended_by = 0;
  const std::string csv = exported(recording, "--format CSV --separator ';'");
  EXPECT_TRUE(csv.starts_with("\xEF\xBB\xBFtype;name;"));
  EXPECT_THAT(csv, HasSubstr("command;\"' =SUM(1;2)\"\"µ\";compute;"));
  EXPECT_EQ(csv.find_first_of(".,"), std::string::npos);
  EXPECT_EQ(std::ranges::count(csv, '\n'), 2 + recording.events());
}

TEST(Export, ADashIsStandardOutput) {
  EXPECT_THAT(shell("cltare run -o -").err, HasSubstr("can't go to stdout"));
  EXPECT_EQ(shell("cltare export --format csv -o - " + shell_word(fixture("format-1"))).out,
            exported(load_recording(fixture("format-1")), "--format csv"));
}

TEST(Export, PerfettoHasNamedTracksFlowsAndNoOverlap) {
  for (const char* name : {"format-1", "format-1-trace", "format-1-auto"}) {
    const Recording recording = load_recording(fixture(name));
    const json document = json::parse(exported(recording, "--format perfetto"));
    std::map<int, Nanos> track_ends;
    std::map<std::string, std::size_t> counts;
    for (const json& event : document["traceEvents"]) {
      ++counts[event["ph"] == "X" ? event["cat"] : event["ph"]];
      if (event["name"] == "thread_name") track_ends[event["tid"]] = 0;
      if (event["ph"] != "X") continue;
      const Nanos begin = std::llround(1000 * event["ts"].get<double>());
      ASSERT_GE(begin, std::exchange(track_ends.at(event["tid"]),
                                     begin + std::llround(1000 * event["dur"].get<double>())));
    }
    EXPECT_EQ(counts["call"], recording.calls.size());
    EXPECT_EQ(counts["s"], recording.commands.size());
    EXPECT_EQ(counts["f"], recording.commands.size());
    EXPECT_EQ(counts["b"], counts["e"]);
  }
}

}  // namespace
}  // namespace cltare

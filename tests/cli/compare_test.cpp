#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/io/recording_file.h"
#include "tests/support/job_maker.h"
#include "tests/support/program.h"

namespace cltare {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;

class Compare : public testing::Test {
 protected:
  /// Ten iterations, which compute for `compute` and up to nine times `step` more.
  static Recording run_of(Nanos compute, Nanos step = 10 * microsecond) {
    JobMaker maker({fake_device(DeviceType::gpu, "G")});
    maker.step(Phase::first, {{.upload = ms, .compute = compute}});
    for (int index = 0; index < 10; ++index)
      maker.iterations(1, {{.upload = ms, .compute = compute + index * step}});
    return maker.finished();
  }

  [[nodiscard]] Ran compare(const Recording& before, const Recording& after, const std::string& flags) const {
    save_recording(folder / "before", before);
    save_recording(folder / "after", after);
    return shell("cltare compare " + folder / "before " + folder / "after " + flags);
  }

  TestFolder folder;
};

TEST_F(Compare, TheGateNeedsMoreThanItsLimitAndMoreThanNoise) {
  EXPECT_EQ(compare(run_of(9 * ms), run_of(11 * ms), "--fail-above 19").status, 3);
  EXPECT_EQ(compare(run_of(9 * ms), run_of(11 * ms), "--fail-above 21%").status, 0);
  EXPECT_EQ(compare(run_of(11 * ms), run_of(9 * ms), "--fail-above 0").status, 0);
  const Ran noisy = compare(run_of(9 * ms, ms), run_of(11 * ms, ms), "--fail-above 5");
  EXPECT_EQ(noisy.status, 0);
  EXPECT_THAT(noisy.out, HasSubstr("within the noise"));
  EXPECT_THAT(noisy.err, HasSubstr("past the limit"));
  EXPECT_EQ(compare(run_of(ms), run_of(ms), "--fail-above -1").status, 2);
}

TEST_F(Compare, SaysHowMuchFasterAndFoldsWhatIsTrivial) {
  EXPECT_THAT(compare(run_of(19 * ms, 0), run_of(12 * ms, 0), "").out,
              AllOf(HasSubstr("35% faster"), HasSubstr("changes under 1% of the wall time"),
                    testing::Not(HasSubstr("upload"))));
}

TEST_F(Compare, NamesWhatChanged) {
  Recording after = run_of(11 * ms);
  std::get<Plan>(after.run->subject).transfer = Transfer::pinned;
  const Ran ran = compare(run_of(9 * ms), after, "--json");
  EXPECT_EQ(ran.status, 0);
  const json report = ran.json();
  EXPECT_EQ(report["regression"], true);
  EXPECT_EQ(report["job_differences"], json({"transfer: pageable → pinned"}));
  std::map<std::string, json> changes;
  for (const json& change : report["changes"])
    changes[change["kind"] == "kernel" ? change["kind"] : change["name"]] = change;
  for (const char* name : {"steady", "compute", "kernel", "clFinish"}) {
    EXPECT_EQ(changes[name]["after_ns"].get<Nanos>() - changes[name]["before_ns"].get<Nanos>(), 2 * ms)
        << name;
    EXPECT_EQ(changes[name]["significant"], true) << name;
  }
  EXPECT_EQ(changes["upload"]["significant"], false);
  EXPECT_EQ(changes.at("first").at("significant"), json());
}

TEST_F(Compare, SaysWhyItCannot) {
  Recording cut_off = run_of(ms);
  cut_off.outcome.reset();
  Recording larger = run_of(ms);
  std::get<Plan>(larger.run->subject).shape.n *= 2;
  for (const auto& [other, reason] : {std::pair(cut_off, "incomplete"),
                                      {larger, "different work"},
                                      {load_recording(fixture("format-1-trace")), "traced program"}}) {
    const Ran ran = compare(run_of(ms), other, "--fail-above 5 --json");
    EXPECT_EQ(ran.status, 4);
    EXPECT_THAT(ran.json()["error"]["message"].get<std::string>(), HasSubstr(reason));
  }
  EXPECT_THAT(compare(run_of(ms), larger, "").out,
              AllOf(HasSubstr("different work"), HasSubstr("each iteration")));
  EXPECT_EQ(shell("cltare compare " + folder / "before " + shell_word(fixture("format-1-split"))).status, 4);
  EXPECT_EQ(shell("cltare compare " + folder / "before " + folder / "missing").status, 2);
}

TEST_F(Compare, GatesTracesOnTheirTotals) {
  const Recording before = load_recording(fixture("format-1-trace"));
  Recording after = before;
  after.marks.back().time += 100 * ms;
  EXPECT_EQ(compare(before, after, "--fail-above 15").status, 3);
  EXPECT_EQ(compare(before, after, "--fail-above 25").status, 0);
  Recording untimed = before;
  for (Command& command : untimed.commands) command.ended_by = 0;
  EXPECT_THAT(compare(before, untimed, "").out,
              AllOf(HasSubstr("no times"), testing::Not(HasSubstr("spin"))));
  after.outcome->exit_status = 1;
  EXPECT_EQ(compare(before, after, "").status, 4);
}

}  // namespace
}  // namespace cltare

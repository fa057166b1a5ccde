// What the analysis makes of samples, on programs whose times are known.
#include <gmock/gmock.h>

#include "core/analysis/timeline/lanes.h"
#include "core/model/text.h"
#include "core/report/code_table.h"
#include "core/report/flame_graph.h"
#include "core/report/sample_words.h"
#include "core/report/source_listing.h"
#include "tests/support/program_maker.h"
#include "tests/unit/any.h"
#include "tests/unit/findings.h"
#include "tests/unit/made_up_devices.h"

namespace cltare {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

class SampledProgram : public ProgramMaker {
 public:
  SampledProgram() : ProgramMaker({gpu}) {}

  /// In a function that `main` calls from the line of the same number.
  void work(const std::string& function, std::uint32_t line, Nanos length,
            Sample::State state = Sample::State::running, bool is_helpers = false) {
    call_from({{"main", "main.c", line, false, "call();", line},
               {function, "work.c", line, false, "work();", line}});
    spend(length, state, is_helpers);
  }

  void run_kernel(Nanos length) {
    call_from({{"main", "main.c", 100}});
    enqueue({.length = length});
    finish();
  }
};

Recording with_set_up_and_check() {
  SampledProgram program;
  program.work("read", 1, 200 * ms);
  program.work("rare", 2, 3 * ms);
  program.work("parse", 3, 97 * ms);
  program.run_kernel(80 * ms);
  program.work("check", 4, 520 * ms);
  program.work("check", 5, 100 * ms);
  return program.finished();
}

/// The names of the lane for own code.
std::vector<std::string> stretch_names(const Recording& recording) {
  const Analysis analysis = analyse(recording);
  const Lane lane = make_lanes(recording, analysis).at(1);
  std::vector<std::string> names;
  lane.rows.at(0)->walk_from(0, [&](const Item& item) {
    names.push_back(analysis.sites.function_name(function_of(analysis, lane, item).site));
    return true;
  });
  return names;
}

TEST(Samples, AStretchUnfoldsIntoFunctionsAndThoseIntoLines) {
  const Recording recording = with_set_up_and_check();
  const Analysis analysis = analyse(recording);
  std::vector<std::string> parts;
  for (const CodeRow& row : code_rows({recording, analysis}, analysis)) {
    for (const CodeRow& part : row.parts)
      parts.push_back(part.place + " " + part.text + " " + std::to_string((part.time + 5 * ms) / (10 * ms)) +
                      " " + std::to_string(part.parts.size()));
  }
  EXPECT_THAT(parts, ElementsAre("work.c:4 check: work(); 62 2", "work.c:1 read: work(); 20 0",
                                 "work.c:3 parse: work(); 10 0"));
  EXPECT_THAT(stretch_names(recording), ElementsAre("read", "parse", "check"));
  const auto listing = source_listing(analysis.sites, site_costs(analysis), "main.c");
  EXPECT_EQ(listing.at(5).text, "call();");
  EXPECT_LT(std::abs(listing.at(5).cost - 100 * ms), 2 * ms);
}

TEST(Samples, TheFindingNamesTheFunctionItsShareAndItsLine) {
  const json found = finding_of(with_set_up_and_check(), "host-bound");
  EXPECT_THAT(
      found.at("message").get<std::string>(),
      HasSubstr("62% is check (work.c:4), after the last kernel, and 20% is read (work.c:1), before the "
                "first kernel."));
  EXPECT_EQ(found.at("site").at("line"), 4);
  EXPECT_EQ(found.at("evidence").at("function"), "check");
}

TEST(Samples, ALibrarysTimeGoesToTheLineThatCalledIt) {
  SampledProgram program;
  program.call_from(
      {{"main", "main.c", 1}, {"solve", "main.c", 7}, {"dgemm", "", 0, true}, {"copy", "", 0, true}});
  program.spend(100 * ms);
  program.run_kernel(ms);
  const json functions = report_of(program.finished()).at("functions");
  ASSERT_EQ(functions.size(), 4);
  EXPECT_EQ(functions[0].at("function"), "solve");
  EXPECT_EQ(functions[0].at("line"), 7);
  EXPECT_EQ(functions[1].at("self_ns"), 0);
  EXPECT_EQ(functions[1].at("total_ns"), functions[0].at("self_ns"));
}

TEST(Samples, ALambdaAndAnOpenMPLoopArePartOfTheirFunction) {
  SampledProgram program;
  for (const char* inner :
       {"operator()", "solve(int)::{lambda(int)#1}::operator()(int) const", "solve._omp_fn.0"}) {
    program.call_from({{"solve(int)", "main.c", 7}, {"sort", "algorithm", 50, true}, {inner, "main.c", 8}});
    program.spend(50 * sampling_period);
  }
  program.run_kernel(ms);
  const json first = report_of(program.finished()).at("functions").at(0);
  EXPECT_EQ(first.at("function"), "solve");
  EXPECT_GT(first.at("self_ns"), 149 * sampling_period);
}

TEST(Samples, AProgramThatOnlyAsksAboutDevicesHasItsFunctions) {
  SampledProgram program;
  program.call("clGetPlatformIDs", us).stack = {};
  program.work("fall_back", 1, 100 * ms);
  EXPECT_EQ(report_of(program.finished()).at("own_code").at(0).at("functions").at(0).at("function"),
            "fall_back");
}

TEST(Samples, AWaitForAHelperIsThatOnesWork) {
  SampledProgram program;
  for (int turn = 0; turn < 20; ++turn) {
    program.work("decode", 1, 30 * ms, Sample::State::running, true);
    program.run_kernel(20 * ms);
  }
  const json found = finding_of(program.finished(), "host-bound");
  EXPECT_EQ(found.at("remedy"), "speed-up-own-code");
  EXPECT_THAT(found.at("message").get<std::string>(), HasSubstr("is decode (work.c:1) in another thread"));
}

TEST(Samples, TimeInTheSystemThatHasNoLineIsNotBlamedOnAnother) {
  SampledProgram program;
  for (int turn = 0; turn < 20; ++turn) {
    program.call_from({});
    program.spend(30 * ms, Sample::State::system);
    program.work("filter", 1, 10 * ms);
    program.run_kernel(ms);
  }
  const Recording recording = program.finished();
  const json found = finding_of(recording, "host-bound");
  EXPECT_THAT(found.at("message").get<std::string>(),
              HasSubstr("73% is time in the system, at a line that was not seen, and 24% is filter"));
  EXPECT_EQ(found.at("site").at("line"), 100);
  EXPECT_THAT(report_of(recording).at("notes").dump(), HasSubstr("perf_event_paranoid=1"));
}

TEST(Samples, AFewShortWaitsThatWereSeenStandForTheRest) {
  SampledProgram program;
  program.run_kernel(ms);
  for (int turn = 0; turn < 100; ++turn) {
    program.call_from({});
    turn % 20 == 0 ? program.work("pace", 1, 2 * ms, Sample::State::sleep)
                   : program.spend(2 * ms, Sample::State::blocked);
    program.run_kernel(ms);
  }
  const json function = report_of(program.finished()).at("own_code").at(0).at("functions").at(0);
  EXPECT_EQ(function.at("function"), "pace");
  EXPECT_EQ(function.at("time_ns"), 200 * ms);
}

TEST(Samples, WorkBesideARoundTripIsNoStepOnItsData) {
  const auto transfer = [](SampledProgram& program, CommandKind kind, int content, Digest::Source source) {
    program.call_from_lines({2 + static_cast<std::uint32_t>(kind)});
    program.enqueue({.kind = kind,
                     .length = 10 * us,
                     .bytes = 1 << 20,
                     .is_blocking = true,
                     .accesses = between(kind, 1, {0, 1 << 20}, 4096)});
    program.add_digest(content, source);
  };
  const auto finding_with = [&](bool changes_data) {
    SampledProgram program;
    for (int turn = 0; turn < 20; ++turn) {
      program.work("sort", 1, 50 * ms);
      program.call_from({});
      program.call("clSetKernelArg", us);
      transfer(program, CommandKind::write, turn + 1, Digest::Source::write);
      program.run_kernel(ms);
      transfer(program, CommandKind::read, turn + (changes_data ? 99 : 2), Digest::Source::read);
    }
    return finding_of(program.finished(), "host-bound");
  };
  EXPECT_EQ(finding_with(false).at("remedy"), "speed-up-own-code");
  EXPECT_EQ(finding_with(true).at("remedy"), "keep-on-device");
  EXPECT_GT(finding_with(true).at("saving_ns"), 900 * ms);
}

TEST(Samples, WaitingForACoreIsNoSleepToRemove) {
  const auto remedy_with = [](Sample::State state) {
    SampledProgram program;
    for (int turn = 0; turn < 20; ++turn) {
      program.work("step", 1, 7300 * us, state);
      program.run_kernel(ms);
    }
    return finding_of(program.finished(), "host-bound").at("remedy");
  };
  EXPECT_EQ(remedy_with(Sample::State::sleep), "remove-sleep");
  EXPECT_EQ(remedy_with(Sample::State::preempted), "speed-up-own-code");
}

TEST(Samples, ShortStretchesGetTheFunctionThatTheyAreUsuallyIn) {
  SampledProgram program;
  program.run_kernel(ms);
  for (int turn = 0; turn < 200; ++turn) {
    program.work("step", 1, 300 * us);
    program.run_kernel(170 * us);
  }
  EXPECT_EQ(stretch_names(program.finished()), std::vector<std::string>(200, "step"));
}

TEST(Samples, LoadingAndCleaningUpAreStartupAndNotOwnCode) {
  SampledProgram program;
  program.work("read", 1, 50 * ms);
  program.work("", 2, 30 * ms, Sample::State::loading);
  program.run_kernel(ms);
  program.call("clReleaseKernel");
  program.pause(ms);
  // The sampler has missed this call.
  program.call("clReleaseContext");
  program.work("", 2, 99 * ms, Sample::State::ending);
  program.records().samples.back().length += ms;
  const Recording recording = program.finished();
  const Analysis analysis = analyse(recording);
  EXPECT_EQ(analysis.total.overall[Category::host], 50 * ms);
  EXPECT_EQ(analysis.total.overall[Category::startup], 130 * ms);
  std::map<std::string, Nanos> rows;
  for (const CodeRow& row : code_rows({recording, analysis}, analysis)) rows[row.text] = row.time;
  EXPECT_EQ(rows.size(), 4);
  EXPECT_EQ(rows["loading the drivers"], 30 * ms);
  EXPECT_EQ(rows["cleaning up at exit"], 100 * ms);
  EXPECT_EQ(rows["your own code, from the start to here"], 50 * ms);
}

TEST(Samples, ImportingIsPartOfStartingUnlessItIsLong) {
  const auto importing = [](Nanos length) {
    SampledProgram program;
    program.call_from({{"<module>", "solver.py", 3, false, "import numpy", 3},
                       {"<module>", "/usr/lib/python3/dist-packages/numpy/__init__.py", 9, true}});
    program.spend(length);
    program.run_kernel(400 * ms);
    return program.finished();
  };
  EXPECT_TRUE(finding_of(importing(600 * ms), "host-bound").is_null());
  EXPECT_THAT(finding_of(importing(2 * second), "host-bound").at("message").get<std::string>(),
              HasSubstr("83% is top level of solver.py (solver.py:3), importing modules."));
}

TEST(Samples, AProcessThatWaitsItsTurnIsNamed) {
  SampledProgram program;
  program.records().processes = {{1, {"solver"}, 0}, {2, {"solver"}, 1}};
  const ThreadId other = program.add_thread(2);
  const QueueId queue = program.add_queue(0);
  program.run_kernel(100 * ms);
  program.switch_to(other);
  program.pause(20 * ms);
  program.enqueue({.length = 50 * ms, .latency = 80 * ms}, queue);
  program.finish(0, queue);
  const Recording recording = program.finished();
  const Analysis analysis = analyse(recording);
  ASSERT_EQ(analysis.processes.size(), 2);
  EXPECT_EQ(analysis.processes[0].waited, 0);
  EXPECT_EQ(analysis.processes[0].budget[Category::compute], 100 * ms);
  EXPECT_EQ(analysis.processes[1].waited, 80 * ms);
  EXPECT_EQ(analysis.processes[1].budget[Category::compute], 50 * ms);
  EXPECT_EQ(thread_name({recording, analysis}, other), "rank 1");
  EXPECT_THAT(notes_on_samples({recording, analysis}),
              ElementsAre(HasSubstr("for 80.0 ms (62% of its time), rank 1 had work ready")));
}

RC_GTEST_PROP(Samples, EachFlameLiesWithinItsCallerAndAllTimeIsThere, ()) {
  SampledProgram program;
  Nanos all = 0;
  for (int turn = any_between(1, 20); turn > 0; --turn) {
    const auto function = any_between<std::uint32_t>(1, 5);
    const Nanos own = any_between(1, 30) * sampling_period;
    const Nanos kernel = any_between(1, 9) * ms;
    program.work(std::to_string(function), function, own,
                 any_between(0, 2) == 0 ? Sample::State::sleep : Sample::State::running);
    program.run_kernel(kernel);
    all += own + kernel;
  }
  const Recording recording = program.finished();
  const Analysis analysis = analyse(recording);
  const std::vector<Flame> flames = flame_graph({recording, analysis}, analysis, any_between(0, 2) == 0);
  Nanos selves = 0;
  for (const Flame& flame : flames) {
    const Flame& caller = flames.at(flame.parent);
    RC_ASSERT(flame.offset >= caller.offset && flame.offset + flame.time <= caller.offset + caller.time);
    selves += flame.self;
  }
  RC_ASSERT(selves == flames[0].time);
  RC_ASSERT(std::abs(selves - all) <= sampling_period);
}

}  // namespace
}  // namespace cltare

// Finding the loops of made-up programs, and what follows from them.
#include <gmock/gmock.h>

#include <random>

#include "tests/support/job_maker.h"
#include "tests/support/program_maker.h"
#include "tests/unit/findings.h"

namespace cltare {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;
using testing::UnorderedElementsAre;

struct LoopingProgram : ProgramMaker {
  LoopingProgram() : ProgramMaker({fake_device(DeviceType::gpu, "G")}) {}

  void launch(const std::vector<std::uint32_t>& lines, Nanos length = ms) {
    call_from_lines(lines);
    enqueue({.length = length});
  }

  void move(std::uint32_t line, CommandKind kind = CommandKind::read) {
    call_from_lines({line});
    enqueue({.kind = kind, .length = ms, .is_blocking = true});
  }

  /// A launch at line 10 and a read at line 11.
  void repeat(int turns, const std::function<Nanos(int)>& kernel_time) {
    for (int turn = 0; turn < turns; ++turn) {
      launch({10}, kernel_time(turn));
      move(11);
    }
  }

  /// Each one's line and iterations.
  [[nodiscard]] std::vector<std::pair<int, int>> loops() const {
    std::vector<std::pair<int, int>> all;
    const json report = report_of(finished());
    for (const json& loop : report.at("loops")) all.emplace_back(loop["site"]["line"], loop["iterations"]);
    return all;
  }
};

TEST(Loops, HaveWhatCameBeforeAFirstIterationAndATypicalOne) {
  LoopingProgram program;
  program.call_from_lines({3});
  program.build(1, 500 * ms);
  program.repeat(20, [](int turn) { return turn == 0 ? 9 * ms : 4 * ms; });
  const json loop = report_of(program.finished()).at("loops").at(0);
  EXPECT_EQ(loop.at("site").at("line"), 10);
  EXPECT_EQ(loop.at("iterations"), 20);
  EXPECT_EQ(loop.at("span_ns"), 105 * ms);
  EXPECT_EQ(loop.at("before").at("budget_ns").at("compile"), 500 * ms);
  EXPECT_EQ(loop.at("first").at("wall_ns"), 10 * ms);
  EXPECT_EQ(loop.at("typical").at("wall_ns"), 5 * ms);
  EXPECT_EQ(loop.at("typical").at("budget_ns").at("compute"), 4 * ms);
}

TEST(Loops, AnIterationThatIsOnlyEnqueuedLastsAsLongAsItsCommands) {
  LoopingProgram program;
  for (int turn = 0; turn < 50; ++turn) program.launch({10}, 3 * ms);
  program.move(12);
  EXPECT_THAT(program.loops(), ElementsAre(Pair(10, 50)));
  EXPECT_EQ(report_of(program.finished())["loops"][0]["typical"]["wall_ns"], 3 * ms);
}

TEST(Loops, NothingIsSaidWhereNothingRepeats) {
  LoopingProgram program;
  for (std::uint32_t caller = 1; caller <= 30; ++caller) program.launch({caller, 100});
  EXPECT_THAT(program.loops(), IsEmpty()) << "one helper, but from different lines";
}

TEST(Loops, AHelperThatIsCalledSeveralTimesATurnIsOneIteration) {
  LoopingProgram program;
  for (int turn = 0; turn < 40; ++turn) {
    for (const std::uint32_t caller : {10, 11, 12}) program.launch({caller, 100});
  }
  EXPECT_THAT(program.loops(), ElementsAre(Pair(100, 40)));
}

TEST(Loops, ALineThatMakesOneCallTwiceATurnIsOneIteration) {
  LoopingProgram program;
  for (int turn = 0; turn < 20; ++turn) {
    program.launch({9});
    for (const CommandKind between : {CommandKind::write, CommandKind::read}) {
      program.launch({11});
      program.move(11, between);
    }
    program.move(12);
  }
  EXPECT_THAT(program.loops(), ElementsAre(Pair(9, 20)));
}

TEST(Loops, ACheckInEveryTenthTurnMakesNoLoopOfItsOwn) {
  for (const int phase : {0, 9}) {
    LoopingProgram program;
    for (int turn = 0; turn < 100; ++turn) {
      program.launch({10});
      program.launch({11});
      if (turn % 10 == phase) program.move(13);
    }
    EXPECT_THAT(program.loops(), ElementsAre(Pair(10, 100))) << phase;
  }
}

TEST(Loops, NestedOnesAreBothListed) {
  LoopingProgram program;
  for (int frame = 0; frame < 12; ++frame) {
    program.move(10, CommandKind::write);
    for (int turn = 0; turn < 20 + frame % 2; ++turn) program.launch({12});
    program.move(14);
  }
  EXPECT_THAT(program.loops(), ElementsAre(Pair(10, 12), Pair(12, 246)));
}

TEST(Loops, EachThreadHasItsOwn) {
  LoopingProgram program;
  const std::array threads{ThreadId{1}, program.add_thread()};
  for (int turn = 0; turn < 60; ++turn) {
    program.switch_to(threads[turn % 3 == 0 ? 0 : 1]);
    program.launch({10});
    program.pause(ms);
  }
  EXPECT_THAT(program.loops(), UnorderedElementsAre(Pair(10, 20), Pair(10, 40)));
}

TEST(Loops, AnyNumberInARowAreCountedExactlyWhateverTheirBranchesDo) {
  std::mt19937 random(17);
  for (int round = 0; round < 40; ++round) {
    LoopingProgram program;
    std::vector<std::pair<int, int>> expected;
    const auto end = static_cast<std::uint32_t>(200 + 100 * (random() % 4));
    for (std::uint32_t line = 100; line < end; line += 100) {
      const int turns = expected.emplace_back(line, 12 + random() % 60).second;
      const std::uint32_t steps = 2 + random() % 4;
      for (int turn = 0; turn < turns; ++turn) {
        for (std::uint32_t step = 0; step < steps; ++step) {
          program.launch({line + step});
          if (step == 0 && random() % 3 == 0) program.move(line + 50 + random() % 2);
        }
      }
      if (random() % 2 == 0) program.move(line + 99);
    }
    ASSERT_THAT(program.loops(), testing::UnorderedElementsAreArray(expected)) << round;
  }
}

json finding_for(const char* id, int turns, const std::function<Nanos(int)>& kernel_time) {
  LoopingProgram program;
  program.repeat(turns, kernel_time);
  return figures_of(program.finished(), id);
}

TEST(LoopFindings, FirstRunCost) {
  const auto with_first = [](Nanos first) {
    return finding_for("first-run-cost", 20, [=](int turn) { return turn == 0 ? first : 4 * ms; });
  };
  EXPECT_EQ(with_first(104 * ms).at("cost_ns"), 100 * ms);
  EXPECT_EQ(with_first(104 * ms).at("later_ns"), 5 * ms);
  EXPECT_EQ(with_first(103 * ms), nullptr);
  EXPECT_EQ(finding_for("first-run-cost", 30, [](int turn) { return turn % 10 == 0 ? 200 * ms : ms; }),
            nullptr);
}

TEST(LoopFindings, FirstRunCostIsAtTheLineThatPaysIt) {
  LoopingProgram program;
  program.call_from_lines({3});
  program.build(1, 900 * ms);
  for (int turn = 0; turn < 20; ++turn) {
    program.move(9);
    program.launch({10}, turn == 0 ? 300 * ms : ms);
    program.move(11);
  }
  EXPECT_EQ(finding_of(program.finished(), "first-run-cost").at("site").at("line"), 10);
}

TEST(LoopFindings, SlowingDownNamesTheKernelAndWhenItBegan) {
  const json found = finding_for("slowing-down", 120, [](int turn) { return turn < 70 ? ms : 10 * ms; });
  EXPECT_EQ(found.at("kernel"), "step");
  EXPECT_EQ(found.at("onset"), 71);
  EXPECT_EQ(found.at("early_ns"), ms);
  EXPECT_EQ(found.at("late_ns"), 10 * ms);
  EXPECT_EQ(found.at("cost_ns"), 450 * ms);
  EXPECT_EQ(finding_for("slowing-down", 120, [](int turn) { return turn / 20 == 3 ? 10 * ms : ms; }), nullptr)
      << "a slow spell that passes";
}

TEST(LoopFindings, SlowingDownInTheProgramsOwnCode) {
  LoopingProgram program;
  for (int turn = 0; turn < 100; ++turn) {
    program.repeat(1, [](int) { return ms; });
    program.pause(turn * ms / 10);
  }
  EXPECT_EQ(figures_of(program.finished(), "slowing-down").at("kernel"), nullptr);
}

TEST(LoopFindings, ALoopThatAnotherThreadHoldsUpIsNotSlowingDown) {
  LoopingProgram program;
  const ThreadId other = program.add_thread();
  program.repeat(100, [](int) { return ms; });
  program.switch_to(other);
  for (int turn = 0; turn < 100; ++turn) {
    program.launch({20}, microsecond);
    program.pause(turn < 50 ? ms : 20 * ms);
  }
  EXPECT_EQ(figures_of(program.finished(), "slowing-down"), nullptr);
}

TEST(Loops, AWarmUpThatHidesACompileIsNotTheMainLoop) {
  LoopingProgram program;
  for (int turn = 0; turn < 4; ++turn) {
    program.call_from_lines({5});
    program.enqueue(
        {.length = 80 * us, .latency = turn < 2 ? 300 * ms : 0, .size = {{64}, {turn < 1 ? 8U : 16U}}});
    program.finish();
  }
  program.repeat(200, [](int /*turn*/) { return ms; });
  EXPECT_THAT(program.loops(), ElementsAre(Pair(10, 200), Pair(5, 4)));
}

TEST(Loops, OneInAFunctionThatIsCalledFromTwoLinesCountsAllItsTurns) {
  const auto loops_of = [](const std::string& caller, const std::string& callee) {
    LoopingProgram program;
    for (const auto& [line, turns] : {std::pair(21U, 30), {31U, 10}}) {
      for (int turn = 0; turn < turns; ++turn) {
        program.call_from(
            {{.function = "main", .file = "app.c", .line = line, .source = caller, .source_from = line - 1},
             {.function = "solve", .file = "app.c", .line = 6, .source = callee, .source_from = 5}});
        program.enqueue({.length = ms});
      }
    }
    return program.loops();
  };
  EXPECT_THAT(loops_of("int main() {\n  solve();", "  for (;;)\n    launch();"), ElementsAre(Pair(6, 40)));
  EXPECT_THAT(loops_of("  for (;;)\n    solve();", "void solve() {\n  launch();"),
              ElementsAre(Pair(6, 30), Pair(6, 10)));
}

}  // namespace
}  // namespace cltare

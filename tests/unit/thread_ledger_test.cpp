// From the system's events to samples, and Python's tables.
#include "core/sampling/thread_ledger.h"

#include <gmock/gmock.h>

#include "core/sampling/python_reader.h"
#include "tests/support/short_units.h"

namespace cltare {
namespace {

class Ledger : public testing::Test {
 protected:
  using State = Sample::State;
  static constexpr SystemThread first{7, 7};

  Ledger() { ledger.add(HostEvent{second, first, host_event::Exec{}}); }

  void tick(Nanos time, SystemThread thread = first) {
    ledger.add(HostEvent{second + time, thread, host_event::Tick{}});
  }
  void turn(Nanos time, State state) {
    ledger.add(HostEvent{second + time, first, host_event::Switch{state}});
  }
  void be_in_call(Nanos begin, Nanos end) { ledger.add(CallSpan{first, {second + begin, second + end}}); }

  std::map<State, Nanos> times() {
    std::map<State, Nanos> sums;
    for (const Sample& sample : ledger.take_samples()) sums[sample.state] += sample.length;
    return sums;
  }

  Symboliser symboliser;
  CodeMap code{symboliser, {"libdriver.so"}};
  std::vector<SystemThread> drivers;
  ThreadLedger ledger{
      code,
      {[](const CodePath&) { return StackId{}; }, [this](SystemThread one) { drivers.push_back(one); }},
      false,
      {0, latest_time}};
};

TEST_F(Ledger, WhatHappensInACallIsTheDrivers) {
  constexpr SystemThread worker{7, 8};
  constexpr SystemThread own{7, 9};
  be_in_call(0, 50 * ms);
  tick(ms);
  ledger.add(HostEvent{second + 2 * ms, worker, host_event::Fork{first}});
  turn(3 * ms, State::blocked);
  turn(49 * ms, State::running);
  ledger.add(HostEvent{second + 51 * ms, own, host_event::Fork{first}});
  tick(52 * ms, worker);
  tick(52 * ms, own);
  EXPECT_EQ(drivers, std::vector{worker});
  EXPECT_EQ(times(), (std::map<State, Nanos>{{State::running, sampling_period}}));
}

TEST_F(Ledger, SwitchesGiveWaitsAndTheTimeInTheSystem) {
  tick(sampling_period);
  turn(2 * sampling_period, State::preempted);
  turn(2 * sampling_period + 5 * ms, State::running);
  turn(4 * sampling_period + 5 * ms, State::blocked);
  ledger.add(HostEvent{second + 20 * ms, first, host_event::Blocked{.state = State::input}});
  turn(4 * sampling_period + 45 * ms, State::running);
  tick(5 * sampling_period + 45 * ms);
  EXPECT_EQ(times(), (std::map<State, Nanos>{{State::running, 2 * sampling_period},
                                             {State::system, 3 * sampling_period},
                                             {State::preempted, 5 * ms},
                                             {State::input, 40 * ms}}));
}

TEST_F(Ledger, TimeInTheSystemCountsOnlyOutsideCalls) {
  be_in_call(10 * sampling_period + ms, 30 * sampling_period + ms);
  ledger.advance_to(second + 35 * sampling_period);
  tick(41 * sampling_period);
  EXPECT_EQ(times(), (std::map<State, Nanos>{{State::running, sampling_period},
                                             {State::system, 20 * sampling_period}}));
}

TEST_F(Ledger, LoadingEndsWithTheLayerAndCleaningUpBeginsAfterTheLastWork) {
  ledger.add(
      HostEvent{second + 10 * ms, first, host_event::Mapping{0x1000, 0x2000, 0, "/nowhere/libdriver.so.1"}});
  tick(20 * ms);
  ledger.add(HostEvent{second + 40 * ms, first,
                       host_event::Mapping{0x3000, 0x4000, 0, "/nowhere/libcltare-layer.so"}});
  be_in_call(41 * ms, 60 * ms);
  ledger.close(second + 160 * ms, true);
  EXPECT_EQ(times(), (std::map<State, Nanos>{{State::loading, 30 * ms}, {State::ending, 100 * ms}}));
}

TEST_F(Ledger, ALongRunIsSampledEverMoreThinly) {
  Nanos time = 0;
  std::size_t count = 0;
  for (std::uint32_t skipped = 0; time < 3600 * second; count += ledger.take_samples().size()) {
    const std::uint32_t periods = ++skipped >= ledger.stride() ? std::exchange(skipped, 0) : 0;
    ledger.add(HostEvent{second + (time += sampling_period), first, host_event::Tick{.periods = periods}});
  }
  EXPECT_LT(count, 700'000);
}

TEST(PythonLines, AreReadFromBothKindsOfTable) {
  // Two instructions on line 11, one on line 13, and one on line 12.
  const PythonCode pairs{.first_line = 10, .line_table = "\x04\x01\x02\x02\x02\xff"};
  const PythonCode entries{.first_line = 10, .line_table = "\xd9\x04\x05\xe0\x01\x02\xe8\x03"};
  for (const bool has_pairs : {true, false}) {
    std::vector<std::uint32_t> lines;
    for (const int offset : {0, 2, 4, 6})
      lines.push_back(line_at(has_pairs ? pairs : entries, offset, has_pairs));
    EXPECT_THAT(lines, testing::ElementsAre(11, 11, 13, 12));
  }
}

}  // namespace
}  // namespace cltare

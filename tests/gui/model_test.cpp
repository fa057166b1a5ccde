// The model without widgets, over a real engine. Its state changes only in a call or in the event loop, so
// what a test sees between its waits does not depend on timing.
#include <gmock/gmock.h>

#include "core/session/listing.h"
#include "core/tuning/tuner.h"
#include "tests/gui/window_fixture.h"
#include "tests/support/job_maker.h"
#include "tests/support/program.h"

namespace cltare {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Model : public WindowTest {
 protected:
  void SetUp() override {
    QObject::connect(&model, &WindowModel::run_finished,
                     [this](const SnapshotPointer& run) { finished.push_back(run); });
    model.start_listing(default_listing_timeout);
    wait_until([&] { return model.is_listed(); });
  }

  [[nodiscard]] Plan job(const char* repeat = "1", bool is_cold = false) const {
    return make_plan({.devices = {"host"}, .size = "16", .repeat = repeat, .cold = is_cold},
                     model.listing().devices);
  }

  void start(Measurement measurement) {
    const std::vector<DeviceInfo>& devices = model.listing().devices;
    switch (measurement) {
      case Measurement::none: break;
      case Measurement::job: model.start_job(job()); break;
      case Measurement::program: model.start_program({.program = {{"sleep", "600"}}}); break;
      case Measurement::study:
        model.start_study(plan_study(StudyKind::calls, {}, 600 * second, devices));
        break;
      case Measurement::tuning: model.start_tuning(plan_tuning({.size = "32"}, devices), 600 * second); break;
      case Measurement::capture: model.start_capture({{.program = {{"sleep", "600"}}}, "kernel"}); break;
      case Measurement::inspection: model.start_inspection({"missing.cltare"}); break;
    }
  }

  void wait_for_end() const {
    wait_until([&] { return model.measuring() == Measurement::none; });
  }

  std::vector<SnapshotPointer> finished;
  WindowModel model;
};

TEST_F(Model, RefusesASecondMeasurementUntilTheFirstIsStopped) {
  const std::array all{Measurement::job,    Measurement::program, Measurement::study,
                       Measurement::tuning, Measurement::capture, Measurement::inspection};
  for (const Measurement first : all) {
    start(first);
    for (const Measurement other : all) {
      if (first == Measurement::job && other == Measurement::job) continue;
      EXPECT_NE(model.obstacle_to(other), "");
      EXPECT_THAT([&] { start(other); }, ThrowsMessage<Failure>(HasSubstr("Stop it")));
    }
    model.stop();
    EXPECT_EQ(model.measuring(), first) << "it counts until it has ended";
    wait_for_end();
    for (const Measurement other : all) EXPECT_EQ(model.obstacle_to(other), "");
    EXPECT_EQ(model.time_measuring(), 0);
  }
  EXPECT_EQ(model.study(StudyKind::calls).finished()->study.error()->code, ErrorCode::interrupted);
  EXPECT_THAT(describe_shortfall(model.program()), HasSubstr("was stopped"));
}

TEST_F(Model, ShowsOnlyTheNewestJobButKeepsTheColdRun) {
  model.start_job(job("1", true));
  model.start_job(job("2"));
  std::vector<std::uint64_t> shown;
  QObject::connect(&model, &WindowModel::job_changed,
                   [&] { shown.push_back(model.job().current->recording.job()->repeat); });
  model.start_job(job("3"));
  wait_for_end();
  EXPECT_THAT(shown, Each(3));
  EXPECT_THAT(finished, ElementsAre(model.job().current));
  EXPECT_TRUE(model.job().current->recording.complete());
  EXPECT_EQ(model.job().current->recording.run->start, Start::warm);
  EXPECT_EQ(model.job().first->recording.run->start, Start::cold);
}

TEST_F(Model, ARecordingAbandonsAJobButNotAProgram) {
  const SnapshotPointer recording = make_snapshot(load_recording(fixture("format-1")));
  model.start_job(job("1", true));
  model.open_run(recording);
  EXPECT_EQ(model.measuring(), Measurement::none);

  start(Measurement::program);
  model.open_run(recording);
  EXPECT_THROW(model.open_run(make_snapshot(load_recording(fixture("format-1-trace")))), Failure);
  wait_until(
      [&] { return model.measuring() != Measurement::program || model.program().current->recording.run; });
  EXPECT_EQ(model.measuring(), Measurement::program);
  EXPECT_EQ(model.job().current, recording) << "the job has ended by now, unheard";
  EXPECT_TRUE(finished.empty());
}

TEST_F(Model, AFailureEndsTheMeasurementAndSaysWhy) {
  model.start_program({.program = {{"./missing"}}});
  wait_for_end();
  EXPECT_THAT(describe_shortfall(model.program()), HasSubstr("no such file"));
  model.start_job(job());
  wait_for_end();
  EXPECT_TRUE(model.job().current->recording.complete());
}

TEST_F(Model, ARunningStudyIsNotReplacedByAFile) {
  start(Measurement::study);
  const StudyPointer running = model.study(StudyKind::calls).snapshot;
  EXPECT_THROW(model.open_study(make_study_snapshot({running->study.info})), Failure);
  EXPECT_EQ(model.study(StudyKind::calls).snapshot, running);
  EXPECT_EQ(model.study(StudyKind::calls).finished(), nullptr);
}

TEST(SelectionModel, ARangeOutlivesALiveUpdateAndOnlyTheSearchOutlivesTheRun) {
  const Recording whole = load_recording(fixture("format-1-trace"));
  Recording so_far = whole;
  so_far.outcome.reset();
  SelectionModel model;
  model.set_run(make_snapshot(so_far));
  model.set_search("clFinish", false);
  const Interval range = whole_span(*model.run());
  model.set_range(range);
  model.set_pick(next_match(*model.run(), model.selection().filter, {}));
  int range_changes = 0;
  QObject::connect(&model, &SelectionModel::range_changed, [&] { ++range_changes; });

  model.set_run(make_snapshot(whole));
  EXPECT_EQ(model.selection().range, range);
  EXPECT_TRUE(model.selection().pick);
  EXPECT_EQ(range_changes, 1) << "its totals are out of date";

  model.set_run(make_snapshot(load_recording(fixture("format-1"))));
  EXPECT_FALSE(model.selection().range || model.selection().pick);
  EXPECT_TRUE(model.selection().filter.is_active());
}

}  // namespace
}  // namespace cltare

// What the timeline draws of made-up programs that are too dense or too wide to show item by item.
#include <gmock/gmock.h>

#include "tests/gui/window_fixture.h"
#include "tests/support/job_maker.h"
#include "tests/support/program_maker.h"
#include "ui/export/pictures.h"
#include "ui/look/category_style.h"
#include "ui/timeline/timeline_painter.h"
#include "ui/timeline/timeline_view.h"

namespace cltare {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Timeline : public WindowTest {
 protected:
  void show(const Recording& recording) {
    view = std::make_unique<TimelineView>(selection);
    const SnapshotPointer run = make_snapshot(recording);
    view->show_excerpt({run, whole_span(*run)});
    view->resize(1000, 2 * view->sizeHint().height());
  }

  [[nodiscard]] std::string drawn_text() const {
    return timeline_picture(view->excerpt()).svg().toStdString();
  }

  /// How many pixels of compute the column at that time has.
  [[nodiscard]] int compute_height_at(Nanos time) const {
    const QImage image = view->grab().toImage();
    const auto x = static_cast<int>(TimelinePainter(view->excerpt(), {}, *view).viewport().x_of(time));
    int height = 0;
    for (int y = 0; y < image.height(); ++y)
      height += image.pixelColor(x, y) == category_colour(view->palette(), Category::compute) ? 1 : 0;
    return height;
  }

  [[nodiscard]] Pick find(const std::string& name) {
    selection.set_search(name, true);
    view->pick_next_match();
    wait_until([&] { return view->selection().pick.has_value(); });
    return view->selection().pick.value_or(Pick{});
  }

  ProgramMaker maker{{fake_device(DeviceType::gpu, "G")}};
  SelectionModel selection;
  std::unique_ptr<TimelineView> view;
};

TEST_F(Timeline, ADenseStretchIsAsTallAsItsShareAndHasACountAndAName) {
  const CommandId solid = maker.enqueue({.length = 100 * millisecond, .name = "long"});
  maker.finish();
  const Nanos begin = maker.now();
  for (int launch = 0; launch < 20'000; ++launch) {
    maker.enqueue({.length = 2600, .name = "tiny"});
    maker.pause(20 * microsecond);
  }
  maker.enqueue({.length = 100 * millisecond, .name = "last"});
  show(maker.finished());
  const int full = compute_height_at(maker.ran(solid).begin + 5 * millisecond);
  ASSERT_GT(full, 20);
  EXPECT_NEAR(compute_height_at(begin + 50 * millisecond), 0.13 * full, 1);
  EXPECT_THAT(drawn_text(), HasSubstr("20,000 × tiny"));
}

TEST_F(Timeline, ALoneItemLeavesTheStretchBeforeItAsItIs) {
  const CommandId solid = maker.enqueue({.length = 100 * millisecond});
  maker.finish();
  const Nanos begin = maker.now();
  for (int launch = 0; launch <= 20; ++launch) {
    maker.enqueue({.length = 20 * microsecond});
    maker.pause(launch < 19 ? 200 * microsecond : 30 * millisecond);
  }
  show(maker.finished());
  EXPECT_LT(compute_height_at(begin + 3 * millisecond),
            compute_height_at(maker.ran(solid).begin + 5 * millisecond) / 2);
}

TEST_F(Timeline, AnOutlierNarrowerThanAPixelKeepsItsFullHeight) {
  const CommandId solid = maker.enqueue({.length = 100 * millisecond});
  maker.finish();
  CommandId outlier{};
  for (int launch = 0; launch < 20'000; ++launch) {
    const CommandId id = maker.enqueue({.length = launch == 3000 ? 90 * microsecond : microsecond});
    if (launch == 3000) outlier = id;
    maker.pause(100 * microsecond);
  }
  show(maker.finished());
  const Nanos pixel = view->view().length() / 900;
  int tallest = 0;
  for (const Nanos shift : {-pixel / 2, Nanos{0}, pixel / 2})
    tallest = std::max(tallest, compute_height_at(maker.ran(outlier).begin + shift));
  EXPECT_GT(tallest, compute_height_at(maker.ran(solid).begin + 5 * millisecond) * 3 / 4);
}

TEST_F(Timeline, CommandsPastItsRowsAreCountedAndCanBeFound) {
  const QueueId queue = maker.add_queue(0, true);
  for (int index = 0; index < 40; ++index)
    maker.enqueue({.length = millisecond, .call = microsecond, .name = "k" + std::to_string(index)}, queue);
  maker.finish(0, queue);
  show(maker.finished());
  EXPECT_THAT(drawn_text(), AllOf(HasSubstr("k15"), HasSubstr("24 more")));
  EXPECT_EQ(find("k39").row, 39);
}

TEST_F(Timeline, ThreadsPastItsRowsAreCountedAndCanBeFound) {
  for (int index = 0; index < 30; ++index) {
    if (index > 0) maker.switch_to(maker.add_thread());
    maker.call(index < 29 ? "clGetDeviceInfo" : "clCreateContext", millisecond);
  }
  show(maker.finished());
  EXPECT_THAT(drawn_text(), HasSubstr("14 more threads"));
  EXPECT_EQ(find("clCreateContext").row, 29);
}

}  // namespace
}  // namespace cltare

// From a move of the slider to the redrawn window, less the job's own time. Takes a size.
#include <fmt/format.h>

#include <QApplication>
#include <QSlider>

#include "core/io/clock.h"
#include "core/model/text.h"
#include "core/session/listing.h"
#include "ui/look/theme.h"
#include "ui/window/main_window.h"

int main(int argc, char** argv) {
  using namespace cltare;
  const QApplication application(argc, argv);
  apply_look();

  MainWindow window(JobOptions{.size = argc > 1 ? argv[1] : "1024"}, default_listing_timeout);
  window.show();
  auto* slider = window.findChild<QSlider*>("Split");
  const auto wait_for = [](const auto& is_met) {
    while (!is_met()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  };
  wait_for([&] { return slider->isEnabled(); });

  std::vector<Nanos> jobs;
  std::vector<Nanos> extras;
  for (int move = 0; move < 42; ++move) {
    const Nanos begin = host_time();
    slider->setValue(30 + move % 2 * 30 + move / 2);
    wait_for([&] { return !window.model().job().is_running; });
    // The charts lay themselves out in one pass of the loop, and are painted in the next.
    for (int pass = 0; pass < 3; ++pass) QApplication::processEvents();
    const Nanos took = host_time() - begin;
    const Snapshot& run = *window.model().job().current;
    if (!run.recording.complete()) return 1;
    if (move < 2) continue;  // The first is cold.
    jobs.push_back(run.analysis.regions.back().span.end - run.analysis.regions.front().span.begin);
    extras.push_back(took - jobs.back());
  }
  const Spread extra = spread_of(extras);
  fmt::print("The job takes {}, and the window {} more (upper quartile {}, at most {})\n",
             format_duration(spread_of(jobs).median), format_duration(extra.median),
             format_duration(extra.upper_quartile), format_duration(extra.high));
}

// Saves a picture of the window for the manual: OUT.png, and a recording to show. With none it finds the
// default job's best split. Given OUT.cltare instead, it records the window's sample.
#include <QAbstractButton>
#include <QApplication>
#include <QTimer>

#include "core/session/listing.h"
#include "ui/job/split_slider.h"
#include "ui/look/theme.h"
#include "ui/window/main_window.h"

int main(int argc, char** argv) {
  using namespace cltare;
  const QApplication application(argc, argv);
  apply_look();
  const QStringList words = QApplication::arguments();
  MainWindow window(JobOptions{.split = "70"}, default_listing_timeout);
  window.show();
  QTimer heartbeat;
  heartbeat.start(50);
  const auto wait_for = [](const auto& is_met) {
    const QDeadlineTimer patience(120'000);
    while (!is_met() && !patience.hasExpired()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    return is_met();
  };
  auto* run = window.findChild<QAbstractButton*>("Find the best split");
  if (words.size() < 2 || !wait_for([&] { return run->isEnabled(); })) return 1;
  if (words[1].endsWith(".cltare")) {
    const Shown& shown = window.model().job();
    auto* slider = window.findChild<SplitSlider*>();
    const auto rest_at = [&](double percent) {
      slider->show_percent(percent);
      Q_EMIT slider->moved();
      wait_for([&] { return !shown.is_running; });
    };
    for (QAbstractButton* button : {window.findChild<QAbstractButton*>("Run"), run}) {
      button->click();
      wait_for([&] { return !shown.is_running; });
    }
    // Each dot gets a run of its own, so that it can be clicked.
    for (const SplitPoint& point : std::vector(shown.curve.points())) rest_at(point.percent);
    for (const int percent : {0, 10, 20, 30, 40, 50, 60, 80, 90, 100, 70}) rest_at(percent);
    save_shown(words[1].toStdString(), shown);
    return shown.current->recording.complete() ? 0 : 1;
  }
  if (words.size() > 2) {
    window.open(words[2]);
  } else {
    run->click();
  }
  if (!wait_for([&] {
        return window.windowTitle() != "cltare" || window.model().job().current->recording.complete();
      }))
    return 1;
  const QDeadlineTimer laid_out(500);
  wait_for([&] { return laid_out.hasExpired(); });
  return window.grab().save(words[1]) ? 0 : 1;
}

// Saves a picture of the window for the manual: OUT.png, and a recording to show. With none it finds the
// default job's best split.
#include <QAbstractButton>
#include <QApplication>
#include <QTimer>

#include "core/session/listing.h"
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

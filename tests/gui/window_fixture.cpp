#include "tests/gui/window_fixture.h"

#include <QtTest/qtest_widgets.h>
#include <QtTest/qtestkeyboard.h>
#include <QtTest/qtestmouse.h>

#include <QApplication>
#include <QLabel>
#include <QLineEdit>
#include <QTabWidget>
#include <QTimer>

#include "core/model/user_folders.h"
#include "core/session/listing.h"
#include "ui/budget/bars_view.h"
#include "ui/look/theme.h"

namespace cltare {

void WindowTest::SetUpTestSuite() {
  static int count = 1;
  static std::string name = "gui_tests";
  static char* words = name.data();
  if (qApp != nullptr) return;
  new QApplication(count, &words);
  apply_look();
}

void WindowTest::TearDown() {
  window.reset();
  std::filesystem::remove_all(runs_folder());
  for (const auto& [name, value] : earlier_variables_)
    value.isNull() ? qunsetenv(name.c_str()) : qputenv(name.c_str(), value);
}

void WindowTest::open_window(const std::optional<JobOptions>& job) {
  window.reset();
  window = std::make_unique<MainWindow>(job, default_listing_timeout);
  window->show();
  window->activateWindow();
  wait_until([&] { return part("Run")->isEnabled(); });
}

QWidget* WindowTest::page(MainWindow::Tab tab) const {
  return window->findChild<QTabWidget*>("Pages")->widget(static_cast<int>(tab));
}

void WindowTest::set_variable(const char* name, const char* value) {
  earlier_variables_.try_emplace(name, qgetenv(name));
  qputenv(name, value);
}

void WindowTest::click(const QString& name) const {
  QWidget* widget = part(name);
  QTest::mouseClick(widget, Qt::LeftButton, {}, {10, widget->height() / 2});
}

void WindowTest::type(const QString& name, const QString& text) const {
  QTest::keyClick(part(name), Qt::Key_A, Qt::ControlModifier);
  QTest::keyClicks(part(name), text);
}

void WindowTest::drag(QWidget* widget, const std::vector<QPoint>& path) {
  QTest::mousePress(widget, Qt::LeftButton, {}, path.front());
  for (const QPoint& point : path) {
    QTest::mouseMove(widget, point);
    QTest::qWait(5);
  }
  QTest::mouseRelease(widget, Qt::LeftButton, {}, path.back());
}

void WindowTest::answer_file_dialog(const QString& path, const std::function<void()>& trigger) const {
  QTimer timer;
  QObject::connect(&timer, &QTimer::timeout, [&] {
    QWidget* dialog = QApplication::activeModalWidget();
    if (dialog == nullptr) return;
    auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
    name->setText(path);
    QTest::keyClick(name, Qt::Key_Return);
  });
  timer.start(20);
  trigger();
}

void WindowTest::press_shortcut(Qt::Key key) const {
  window->activateWindow();
  wait_until([&] { return window->isActiveWindow(); });
  QTest::keyClick(window.get(), key, Qt::ControlModifier);
}

void WindowTest::wait_until(const std::function<bool()>& condition) {
  if (!QTest::qWaitFor(condition, 60'000)) throw std::runtime_error("The window never got there.");
}

void WindowTest::wait_for_run() const {
  wait_until([&] { return !window->model().job().is_running; });
}

void WindowTest::run() const {
  click("Run");
  wait_for_run();
}

std::string WindowTest::text_of(const QString& name) const {
  const QVariant text = part(name)->property("text");
  return (text.isValid() ? text : part(name)->property("plainText")).toString().toStdString();
}

std::string WindowTest::texts_in(const QWidget* widget) {
  QStringList texts;
  for (const QLabel* label : widget->findChildren<QLabel*>()) texts << label->text();
  return texts.join('|').toStdString();
}

const BarGroup& WindowTest::bars(const QString& name) const {
  return dynamic_cast<BarsView&>(*part(name)).group();
}

}  // namespace cltare

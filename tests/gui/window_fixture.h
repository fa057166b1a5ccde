// Drives the real window with mouse and key events, over a real engine.
#pragma once

#include <gtest/gtest.h>

#include <QPoint>
#include <functional>
#include <memory>

#include "ui/budget/budget_bars.h"
#include "ui/window/main_window.h"

namespace cltare {

class WindowTest : public testing::Test {
 protected:
  static void SetUpTestSuite();
  void TearDown() override;

  /// Shows a new window, and waits for its devices.
  void open_window(const std::optional<JobOptions>& job = JobOptions{
                       .size = "96", .kernel = "naive", .repeat = "3"});
  /// For the engines started from now on, until the test ends.
  void set_variable(const char* name, const char* value);

  [[nodiscard]] QWidget* page(MainWindow::Tab tab) const;

  /// From the page in front if it has one, since some views have twins on other pages.
  template <class Widget = QWidget>
  Widget* part(const QString& name) const {
    auto* found = page(window->front())->findChild<Widget*>(name);
    if (found == nullptr) found = window->findChild<Widget*>(name);
    if (found == nullptr) throw std::runtime_error("The window has no " + name.toStdString());
    return found;
  }

  void click(const QString& name) const;
  void type(const QString& name, const QString& text) const;
  static void drag(QWidget* widget, const std::vector<QPoint>& path);
  /// Types `path` into the file dialog that `trigger` opens.
  void answer_file_dialog(const QString& path, const std::function<void()>& trigger) const;
  void press_shortcut(Qt::Key key) const;

  static void wait_until(const std::function<bool()>& condition);
  void wait_for_run() const;
  void run() const;

  [[nodiscard]] const Recording& recording() const { return window->model().job().current->recording; }
  [[nodiscard]] const Plan& job() const { return std::get<Plan>(recording().run.value().subject); }
  /// Of a label or a notice.
  [[nodiscard]] std::string text_of(const QString& name) const;
  /// Of all its labels, parted by "|".
  [[nodiscard]] static std::string texts_in(const QWidget* widget);
  [[nodiscard]] const BarGroup& bars(const QString& name) const;
  [[nodiscard]] bool is_dimmed() const { return part("Veil")->isVisible(); }

  std::unique_ptr<MainWindow> window;

 private:
  std::map<std::string, QByteArray> earlier_variables_;
};

}  // namespace cltare

#pragma once

#include <QImage>
#include <QWidget>
#include <memory>

#include "core/report/picture_width.h"

class QLabel;
class QVBoxLayout;

namespace cltare {

/// A finished page. Like any widget, it is for the GUI thread only.
struct Picture {
  QString file_name;  ///< Among all of a run's pictures.
  QString stem;       ///< Tells the run from others.
  std::shared_ptr<QWidget> sheet;

  /// In pixels. The height follows.
  [[nodiscard]] QImage image(int width = picture_width::usual) const;
  [[nodiscard]] QByteArray svg() const;
};

/// A picture in the making. It takes fresh widgets that are never shown, so it doesn't depend on the window's
/// size or theme, and is drawn dark on white.
class Page {
 public:
  static constexpr int content_width = 1068;

  Page(const QString& title, QString footer, QString stem);

  void add_text(QLabel* label);
  /// Add a widget before filling it, so that it has the page's palette.
  template <class Widget>
  Widget* add(Widget* widget) {
    add_widget(widget);
    return widget;
  }
  [[nodiscard]] int height_of(int lines) const { return lines * page_->fontMetrics().height(); }

  Picture picture(const QString& file_name);

 private:
  void add_widget(QWidget* widget);

  std::shared_ptr<QWidget> page_ = std::make_shared<QWidget>();
  QVBoxLayout* column_;
  QString footer_;
  QString stem_;
};

}  // namespace cltare

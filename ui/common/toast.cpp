#include "ui/common/toast.h"

#include <QPainter>

#include "ui/look/flat_style.h"

namespace cltare {

Toast::Toast(QWidget& parent) : QLabel(&parent) {
  setTextFormat(Qt::PlainText);
  setContentsMargins(14, 7, 14, 7);
  setForegroundRole(QPalette::Base);
  setAttribute(Qt::WA_TransparentForMouseEvents);
  hide();
  life_.setSingleShot(true);
  connect(&life_, &QTimer::timeout, this, &QWidget::hide);
}

void Toast::say(const QString& message) {
  setText(message);
  adjustSize();
  move((parentWidget()->width() - width()) / 2, parentWidget()->height() - height() - 16);
  show();
  raise();
  life_.start(std::chrono::seconds(4));
}

void Toast::paintEvent(QPaintEvent* event) {
  {
    QPainter painter(this);
    paint_rounded(painter, rect(), 7, palette().color(QPalette::Text), palette().color(QPalette::Text));
  }
  QLabel::paintEvent(event);
}

}  // namespace cltare

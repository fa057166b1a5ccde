#pragma once

#include <QLabel>
#include <QTimer>

namespace cltare {

/// A message that floats over the foot of its parent for a few seconds, and so moves and covers no control.
class Toast : public QLabel {
 public:
  explicit Toast(QWidget& parent);

  void say(const QString& message);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  QTimer life_;
};

}  // namespace cltare

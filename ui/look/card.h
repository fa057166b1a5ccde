// The pieces that pages are laid out with.
#pragma once

#include <QSplitter>

class QScrollArea;
class QVBoxLayout;

namespace cltare {

/// Between cards, and around a page.
constexpr int card_gap = 8;

/// A rounded panel that holds a column of widgets.
class Card : public QWidget {
 public:
  Card();
  explicit Card(QWidget* content);

  [[nodiscard]] QVBoxLayout& column() const { return *column_; }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  QVBoxLayout* column_;
};

/// Cards with a gap between them that can be dragged. It asks for no more room than they need.
class CardSplitter : public QSplitter {
 public:
  struct Part {
    QWidget* widget;
    int weight;
  };

  CardSplitter(Qt::Orientation orientation, std::initializer_list<Part> parts);

  [[nodiscard]] QSize sizeHint() const override { return minimumSizeHint(); }
};

/// Dims its parent while it is shown, and lets the mouse through. It marks results that no longer fit the
/// controls.
class Veil : public QWidget {
 public:
  explicit Veil(QWidget& parent);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;
  void showEvent(QShowEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
};

/// A column with the gaps of cards, and `margin` around it.
QVBoxLayout* card_column(QWidget* owner, int margin = card_gap);

/// It has no frame, and resizes its content to fill it.
QScrollArea* plain_scroll_area();

/// `content` in such an area, which takes no focus.
QWidget* scrolling(QWidget* content, QPalette::ColorRole background);

}  // namespace cltare

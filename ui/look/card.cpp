#include "ui/look/card.h"

#include <QBoxLayout>
#include <QPaintEvent>
#include <QPainter>
#include <QScrollArea>

#include "ui/look/flat_style.h"
#include "ui/look/theme.h"

namespace cltare {

Card::Card() : column_(new QVBoxLayout(this)) {
  column_->setContentsMargins(12, 7, 12, 7);
  column_->setSpacing(4);
}

Card::Card(QWidget* content) : Card() {
  column_->addWidget(content);
}

void Card::paintEvent(QPaintEvent* event) {
  constexpr int radius = 7;
  QPainter painter(this);
  // Most repaints lie well inside, where a plain fill is much quicker.
  if (rect().adjusted(radius, 2, -radius, -2).contains(event->rect())) {
    painter.fillRect(event->rect(), palette().base());
  } else {
    paint_rounded(painter, rect(), radius, palette().color(QPalette::Base),
                  tint(palette(), palette().color(role::border), 0.6));
  }
}

CardSplitter::CardSplitter(Qt::Orientation orientation, std::initializer_list<Part> parts)
    : QSplitter(orientation) {
  setChildrenCollapsible(false);
  setHandleWidth(card_gap);
  QList<int> weights;
  for (const auto& [widget, weight] : parts) {
    addWidget(widget);
    weights.append(1000 * weight);  // Sizes past the room that there is count as proportions.
  }
  setSizes(weights);
}

Veil::Veil(QWidget& parent) : QWidget(&parent) {
  setObjectName("Veil");
  setAttribute(Qt::WA_TransparentForMouseEvents);
  parent.installEventFilter(this);
  hide();
}

bool Veil::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Resize) resize(parentWidget()->size());
  return false;
}

void Veil::showEvent(QShowEvent* /*event*/) {
  raise();
}

void Veil::paintEvent(QPaintEvent* event) {
  QColor haze = palette().color(QPalette::Window);
  haze.setAlpha(130);
  QPainter(this).fillRect(event->rect(), haze);
}

QVBoxLayout* card_column(QWidget* owner, int margin) {
  auto* column = new QVBoxLayout(owner);
  column->setContentsMargins(margin, margin, margin, margin);
  column->setSpacing(card_gap);
  return column;
}

QScrollArea* plain_scroll_area() {
  auto* area = new QScrollArea;
  area->setFrameShape(QFrame::NoFrame);
  area->setWidgetResizable(true);
  return area;
}

QWidget* scrolling(QWidget* content, QPalette::ColorRole background) {
  QScrollArea* area = plain_scroll_area();
  area->setFocusPolicy(Qt::NoFocus);
  area->setWidget(content);
  area->setBackgroundRole(background);
  area->setAutoFillBackground(true);
  content->setBackgroundRole(background);
  return area;
}

}  // namespace cltare

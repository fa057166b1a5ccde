#include "ui/common/export_buttons.h"

#include <QBoxLayout>
#include <QPainter>
#include <QPushButton>

#include "ui/common/plain_text.h"
#include "ui/look/theme.h"

namespace cltare {
namespace {

/// Its icon is drawn, so that it follows the palette and any scale.
class DestinationButton : public QPushButton {
 public:
  explicit DestinationButton(Destination destination) : destination_(destination) {
    setFlat(true);
    setFixedSize(24, 24);
  }

 protected:
  void paintEvent(QPaintEvent* event) override {
    QPushButton::paintEvent(event);
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(palette().color(role::quiet), 1.2));
    painter.translate(0.5, 0.5);
    if (destination_ == Destination::clipboard) {
      painter.drawRoundedRect(QRectF(9, 9, 8, 8), 1.5, 1.5);
      painter.drawPolyline(QPolygonF({{6, 14}, {6, 6}, {14, 6}}));
    } else {
      painter.drawLine(QPointF(12, 5), QPointF(12, 13));
      painter.drawPolyline(QPolygonF({{9, 10}, {12, 13}, {15, 10}}));
      painter.drawPolyline(QPolygonF({{6, 14}, {6, 17}, {18, 17}, {18, 14}}));
    }
  }

 private:
  Destination destination_;
};

}  // namespace

ExportButtons::ExportButtons(const QString& chart) {
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  row->setSpacing(0);
  const auto add = [&](const QString& verb, const QString& tip, Destination destination) {
    auto* button = new DestinationButton(destination);
    button->setToolTip(tip);
    row->addWidget(named(button, verb + " " + chart));
    connect(button, &QPushButton::clicked, this, [this, destination] { Q_EMIT asked(destination); });
  };
  add("Copy", "Copy this chart as a picture", Destination::clipboard);
  add("Export", "Save this chart as PNG or SVG", Destination::file);
}

}  // namespace cltare

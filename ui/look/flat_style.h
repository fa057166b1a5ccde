#pragma once

#include <QProxyStyle>

namespace cltare {

/// Qt's Fusion style with flat, rounded controls. Unlike a style sheet, it follows the palette, and costs
/// nothing when a widget is made. A default button is filled, and a flat one looks like a link.
class FlatStyle : public QProxyStyle {
 public:
  FlatStyle() : QProxyStyle("Fusion") {}

  void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override;
  void drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                   const QWidget* widget) const override;
  void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                          const QWidget* widget) const override;
  QSize sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& contents,
                         const QWidget* widget) const override;
  int pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const override;
  int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                QStyleHintReturn* result) const override;
};

/// With a border one pixel wide, unless that is transparent.
void paint_rounded(QPainter& painter, const QRectF& box, double radius, const QColor& fill,
                   const QColor& border);

}  // namespace cltare

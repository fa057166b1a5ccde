#pragma once

#include <QColor>
#include <QPalette>

#include "core/model/category.h"

class QPainter;

namespace cltare {

/// The same in every view. Compute is the only deep blue, and what is not overhead is grey.
QColor category_colour(const QPalette& palette, Category category);

/// For kinds of overhead that are too small to show one by one.
constexpr QRgb other_overhead_colour = 0x5F8F8B;

/// Of the first and the second device's share, which no category has.
constexpr std::array<QRgb, 2> share_colours{0x6A55D0, 0x35A5A5};

/// Marks a box of `colour` as inferred time. The stripes are lines, since a pattern would be lost in an SVG.
void paint_stripes(QPainter& painter, const QRectF& box, const QColor& colour);

/// Black or white, whichever reads better on `background`.
QColor text_colour_on(const QColor& background);

}  // namespace cltare

#pragma once

#include <QBrush>
#include <QColor>
#include <QPalette>

#include "core/model/category.h"

namespace cltare {

/// The same in every view. Compute is the only deep blue, and what is not overhead is grey.
QColor category_colour(const QPalette& palette, Category category);

/// Inferred time is striped.
QBrush category_brush(const QPalette& palette, Category category, bool inferred);

/// Black or white, whichever reads better on `background`.
QColor text_colour_on(const QColor& background);

}  // namespace cltare

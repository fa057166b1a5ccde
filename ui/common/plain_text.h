// Qt takes text that looks like HTML for HTML. Names from drivers, files and users go through these.
#pragma once

#include <QString>
#include <string_view>

class QLabel;

namespace cltare {

QString to_qt(std::string_view text);

/// For text that wraps: a figure is not parted from its unit.
QString to_paragraph(std::string_view text);

/// For tooltips and Qt Charts, which can't be told that their text is plain.
QString as_markup(const QString& text);

/// A label that never renders markup.
QLabel* plain_label(const QString& text = {});
QLabel* bold_label(const QString& text = {}, double scale = 1.0);

/// Makes it wrap, and lets its text be copied.
QLabel* as_paragraph(QLabel* label);

}  // namespace cltare

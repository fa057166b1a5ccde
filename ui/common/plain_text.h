// Qt takes text that looks like HTML for HTML. Names from drivers, files and users go through these.
#pragma once

#include <QFont>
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

/// One line that takes the room that it is given. What doesn't fit is left to its tooltip.
QLabel* line_label(const QString& text = {});

QFont bold(QFont font, double scale = 1.0);

/// Gives it the colour of text that matters less.
QLabel* quiet(QLabel* label);

/// For screen readers and for tests.
template <class Widget>
Widget* named(Widget* widget, const QString& name) {
  widget->setObjectName(name);
  widget->setAccessibleName(name);
  return widget;
}

/// Makes it wrap, and lets its text be copied.
QLabel* as_paragraph(QLabel* label);

}  // namespace cltare

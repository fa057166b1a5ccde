// Qt takes text that looks like HTML for HTML. Names from drivers, files and users go through these.
#pragma once

#include <QFont>
#include <QString>
#include <string_view>

class QAbstractItemView;
class QFontMetrics;
class QLabel;

namespace cltare {

QString to_qt(std::string_view text);

/// The window has controls in place of the flags that a sentence names in parentheses.
QString without_flags(QString text);

/// For text that wraps: a figure is not parted from its unit, and flags are left out.
QString to_paragraph(std::string_view text);

/// For tooltips and Qt Charts, which can't be told that their text is plain.
QString as_markup(const QString& text);

/// A label that never renders markup.
QLabel* plain_label(const QString& text = {});
QLabel* bold_label(const QString& text = {}, double scale = 1.0);

/// As much as fits that many pixels. Unlike Qt's own, it never cuts through a figure.
QString elided(const QString& text, const QFontMetrics& metrics, int width);
/// Makes its cells end like that.
void elide_by_figures(QAbstractItemView& view);

/// One line that takes the room that it is given. What doesn't fit is left to its tooltip. With a
/// `least_scale`, its font shrinks that far first.
QLabel* line_label(const QString& text = {}, double least_scale = 1.0);
/// What a label has room to show.
QString visible_text(const QLabel& label);

QFont bold(QFont font, double scale = 1.0);
/// For an axis or a caption.
QFont small(QFont font);

/// For code, and for what a program prints.
QFont fixed_font();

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

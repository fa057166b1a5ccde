#include "ui/common/plain_text.h"

#include <QLabel>
#include <QRegularExpression>

#include "core/model/text.h"

namespace cltare {

QString to_qt(std::string_view text) {
  return QString::fromStdString(printable_lines(text));
}

QString to_paragraph(std::string_view text) {
  static const QRegularExpression before_unit("(?<=[0-9]) (?=([nµm]?s|[KMG]i?B)\\b)");
  return to_qt(text).replace(before_unit, QString(QChar::Nbsp));
}

QString as_markup(const QString& text) {
  return "<p style='white-space:pre; margin:0'>" + text.toHtmlEscaped() + "</p>";
}

QLabel* plain_label(const QString& text) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  return label;
}

QLabel* bold_label(const QString& text, double scale) {
  QLabel* label = plain_label(text);
  QFont font = label->font();
  font.setBold(true);
  font.setPointSizeF(font.pointSizeF() * scale);
  label->setFont(font);
  return label;
}

QLabel* as_paragraph(QLabel* label) {
  label->setWordWrap(true);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  return label;
}

}  // namespace cltare

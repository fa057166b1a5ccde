#include "ui/common/plain_text.h"

#include <QHelpEvent>
#include <QLabel>
#include <QPainter>
#include <QRegularExpression>
#include <QToolTip>

#include "core/model/text.h"
#include "ui/look/theme.h"

namespace cltare {
namespace {

class LineLabel : public QLabel {
 protected:
  bool event(QEvent* event) override {
    if (event->type() != QEvent::ToolTip || shown_text() == text()) return QLabel::event(event);
    QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), as_markup(text()), this);
    return true;
  }

  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter(this).drawText(rect(), static_cast<int>(alignment() | Qt::AlignVCenter), shown_text());
  }

 private:
  [[nodiscard]] QString shown_text() const {
    return fontMetrics().elidedText(text(), Qt::ElideRight, width());
  }
};

}  // namespace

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
  label->setFont(bold(label->font(), scale));
  return label;
}

QLabel* line_label(const QString& text) {
  auto* label = new LineLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  return label;
}

QFont bold(QFont font, double scale) {
  font.setBold(true);
  font.setPointSizeF(font.pointSizeF() * scale);
  return font;
}

QLabel* quiet(QLabel* label) {
  label->setForegroundRole(role::quiet);
  return label;
}

QLabel* as_paragraph(QLabel* label) {
  label->setWordWrap(true);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  return label;
}

}  // namespace cltare

#include "ui/common/plain_text.h"

#include <QAbstractItemView>
#include <QFontDatabase>
#include <QHelpEvent>
#include <QLabel>
#include <QPainter>
#include <QRegularExpression>
#include <QStyledItemDelegate>
#include <QToolTip>

#include "core/model/text.h"
#include "core/report/table.h"
#include "ui/look/theme.h"

namespace cltare {
namespace {

class LineLabel : public QLabel {
 public:
  explicit LineLabel(double least_scale) : least_scale_(least_scale) {}

  [[nodiscard]] QString shown_text() const { return elided(text(), QFontMetrics(fitted_font()), width()); }

 protected:
  bool event(QEvent* event) override {
    if (event->type() != QEvent::ToolTip || shown_text() == text()) return QLabel::event(event);
    QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), as_markup(text()), this);
    return true;
  }

  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    painter.setFont(fitted_font());
    painter.drawText(rect(), static_cast<int>(alignment() | Qt::AlignVCenter), shown_text());
  }

 private:
  [[nodiscard]] QFont fitted_font() const {
    constexpr double step = 0.95;
    QFont fitted = font();
    while (QFontMetrics(fitted).horizontalAdvance(text()) > width() &&
           step * fitted.pointSizeF() >= least_scale_ * font().pointSizeF())
      fitted.setPointSizeF(step * fitted.pointSizeF());
    return fitted;
  }

  double least_scale_;
};

class ElidingDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    QStyleOptionViewItem unbounded = option;
    unbounded.rect = {};
    return QStyledItemDelegate::sizeHint(unbounded, index);
  }

 protected:
  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
    QStyledItemDelegate::initStyleOption(option, index);
    const int margins = 2 * (option->widget->style()->pixelMetric(QStyle::PM_FocusFrameHMargin) + 1);
    if (option->rect.isValid())
      option->text = elided(option->text, option->fontMetrics, option->rect.width() - margins);
    option->textElideMode = Qt::ElideNone;
  }
};

}  // namespace

QString elided(const QString& text, const QFontMetrics& metrics, int width) {
  if (metrics.horizontalAdvance(text) <= width) return text;
  const std::string whole = text.toStdString();
  // Qt's own cut is near the right one.
  for (qsizetype length = metrics.elidedText(text, Qt::ElideRight, width).size(); length > 1; --length) {
    QString part = QString::fromStdString(shortened(whole, length));
    if (metrics.horizontalAdvance(part) <= width) return part.size() > 1 ? part : QString();
  }
  return {};
}

void elide_by_figures(QAbstractItemView& view) {
  view.setItemDelegate(new ElidingDelegate(&view));
}

QString visible_text(const QLabel& label) {
  const auto* line = dynamic_cast<const LineLabel*>(&label);
  return line != nullptr ? line->shown_text() : label.text();
}

QString without_flags(QString text) {
  static const QRegularExpression flag(R"( \(--(cold|calls-only|no-stacks|local|repeat)\))");
  return text.remove(flag);
}

QString to_qt(std::string_view text) {
  return QString::fromStdString(printable_lines(text));
}

QString to_paragraph(std::string_view text) {
  static const QRegularExpression before_unit("(?<=[0-9]) (?=([nµm]?s|[KMG]i?B)\\b)");
  return without_flags(to_qt(text)).replace(before_unit, QString(QChar::Nbsp));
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

QLabel* line_label(const QString& text, double least_scale) {
  auto* label = new LineLabel(least_scale);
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

QFont small(QFont font) {
  font.setPointSizeF(0.82 * font.pointSizeF());
  return font;
}

QFont fixed_font() {
  return QFontDatabase::systemFont(QFontDatabase::FixedFont);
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

#include "ui/results/advice_parts.h"

#include <QBoxLayout>
#include <QLabel>

#include "ui/common/plain_text.h"
#include "ui/look/theme.h"

namespace cltare {

QLabel* wrapping(QLabel* label) {
  as_paragraph(label);
  // Otherwise one long name would widen the entry past the panel.
  QSizePolicy policy = label->sizePolicy();
  policy.setHorizontalPolicy(QSizePolicy::Ignored);
  label->setSizePolicy(policy);
  return label;
}

QVBoxLayout* ruled_column(QWidget* owner) {
  auto* rule = new QWidget;
  rule->setFixedHeight(1);
  rule->setAutoFillBackground(true);
  rule->setBackgroundRole(role::border);
  auto* column = new QVBoxLayout(owner);
  column->setContentsMargins(0, 2, 0, 2);
  column->setSpacing(4);
  column->addWidget(rule);
  column->addSpacing(2);
  return column;
}

QHBoxLayout* advice_heading(QLabel* action, const std::string& saving, bool is_known) {
  QLabel* gain = named(bold_label(to_qt(saving)), "Saving");
  gain->setForegroundRole(is_known ? role::good : role::quiet);
  auto* row = new QHBoxLayout;
  row->addWidget(action, 1);
  row->addWidget(gain, 0, Qt::AlignTop);
  return row;
}

}  // namespace cltare

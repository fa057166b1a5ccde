#include "ui/common/figure_row.h"

#include <QBoxLayout>
#include <QLabel>

#include "ui/common/plain_text.h"
#include "ui/look/card.h"

namespace cltare {

FigureRow::FigureRow() {
  setObjectName("Figures");
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  row->setSpacing(card_gap);
  for (Labels& labels : labels_) {
    auto* card = new Card;
    labels = {card, quiet(line_label()), line_label(), line_label()};
    labels.value->setFont(bold(font(), 1.9));
    card->column().setSpacing(0);
    for (QLabel* label : {labels.caption, labels.value, labels.detail}) card->column().addWidget(label);
    row->addWidget(card, 1);
  }
}

void FigureRow::show_figures(const std::vector<KeyFigure>& figures) {
  for (std::size_t index = 0; index < labels_.size(); ++index) {
    const Labels& labels = labels_.at(index);
    labels.card->setVisible(index < figures.size());
    if (index >= figures.size()) continue;
    const auto& [caption, value, detail] = figures[index];
    labels.caption->setText(to_qt(caption));
    labels.value->setText(value.empty() ? "–" : to_qt(value));
    labels.detail->setText(to_qt(detail));
    // With every card in use, equal widths would cut the longer figures short.
    const int width = std::max(labels.value->fontMetrics().horizontalAdvance(to_qt(value)),
                               fontMetrics().horizontalAdvance(to_qt(detail)));
    static_cast<QBoxLayout*>(layout())->setStretch(
        static_cast<int>(index), figures.size() == labels_.size() ? width + 4 * card_gap : 1);
  }
}

}  // namespace cltare

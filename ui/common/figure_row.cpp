#include "ui/common/figure_row.h"

#include <QBoxLayout>
#include <QLabel>

#include "ui/common/plain_text.h"
#include "ui/look/card.h"

namespace cltare {

FigureRow::FigureRow() {
  setObjectName("Figures");
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Preferred);
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  row->setSpacing(card_gap);
  for (Labels& labels : labels_) {
    auto* card = new Card;
    labels = {card, quiet(line_label({}, 0.8)), line_label({}, 0.5), plain_label()};
    labels.detail->setWordWrap(true);
    labels.detail->setAlignment(Qt::AlignTop);
    labels.detail->setMinimumWidth(1);
    labels.value->setFont(bold(font(), 1.9));
    card->column().setSpacing(0);
    for (QLabel* label : {labels.caption, labels.value, labels.detail}) card->column().addWidget(label);
    card->column().setStretchFactor(labels.detail, 1);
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
    // Widths stay equal while all fits, so that the cards don't move with the slider.
    const auto width_of = [](const QLabel* label) {
      return label->fontMetrics().horizontalAdvance(label->text());
    };
    const int least_width = figures.size() < labels_.size() ? 36 * fontMetrics().averageCharWidth() : 0;
    const int width = std::max(
        {width_of(labels.caption), width_of(labels.value), 2 * width_of(labels.detail) / 3, least_width});
    static_cast<QBoxLayout*>(layout())->setStretch(static_cast<int>(index), width + 4 * card_gap);
  }
}

}  // namespace cltare

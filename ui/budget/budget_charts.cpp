#include "ui/budget/budget_charts.h"

#include <QBoxLayout>
#include <QEvent>
#include <QLabel>

#include "ui/budget/bars_view.h"
#include "ui/common/legend.h"
#include "ui/common/plain_text.h"

namespace cltare {

BudgetCharts::BudgetCharts() : legend_(new Legend) {
  auto* row = new QHBoxLayout;
  row->setSpacing(16);
  for (Pane& pane : panes_) {
    pane = {new QWidget, quiet(line_label()), new BarsView};
    pane.bars->setObjectName(&pane == panes_.data() ? "Left bars" : "Right bars");
    auto* inside = new QVBoxLayout(pane.box);
    inside->setContentsMargins(0, 0, 0, 0);
    inside->setSpacing(0);
    inside->addWidget(pane.title);
    inside->addWidget(pane.bars, 1);
    row->addWidget(pane.box, 1);
  }
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 4, 0, 0);
  column->setSpacing(0);
  column->addLayout(row, 1);
  column->addWidget(legend_);
}

void BudgetCharts::show_groups(const std::vector<BarGroup>& groups, Scale scale, bool holds_axes) {
  for (std::size_t index = 0; index < panes_.size(); ++index) {
    const auto& [box, title, bars] = panes_.at(index);
    const BarGroup group = index < groups.size() ? groups[index] : BarGroup{};
    box->setVisible(index < groups.size());
    title->setText(to_qt(group.title));
    bars->show_bars(group, scale, holds_axes);
    const auto rows = std::max(2, static_cast<int>(group.bars.size()));
    bars->setMinimumHeight(fontMetrics().height() * (rows * 17 + 15) / 10);
  }
  fill_legend();
}

void BudgetCharts::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) fill_legend();
}

void BudgetCharts::fill_legend() {
  std::vector<BarPart> parts;
  for (const Pane& pane : panes_) {
    for (const BarPart& part : pane.bars->parts()) {
      const bool is_unseen =
          part.is_sliver && part.kinds[0].category >= Category::wait && !part.is_other_overhead();
      if (!is_unseen && std::ranges::count(parts, part.name(), &BarPart::name) == 0) parts.push_back(part);
    }
  }
  std::ranges::sort(parts, {}, [](const BarPart& part) {
    return std::tuple(part.is_other_overhead(), part.kinds[0].category, part.kinds[0].inferred);
  });
  std::vector<LegendEntry> entries;
  for (const BarPart& part : parts) {
    const bool is_other = part.is_other_overhead();
    entries.push_back({colour_of(part, palette()), to_qt(part.name()),
                       is_other ? "kinds that take under 3% each; point at a bar's name to see them"
                                : to_qt(meaning(part.kinds[0].category)),
                       part.kinds[0].inferred && !is_other});
  }
  legend_->set_entries(std::move(entries));
}

}  // namespace cltare

#include "ui/budget/budget_panel.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QPushButton>

#include "ui/common/panel_header.h"

namespace cltare {

BudgetPanel::BudgetPanel(bool has_iterations) : charts_(new BudgetCharts(has_iterations)) {
  const PanelHeader header = make_panel_header("Overhead against compute", {"Time", "Percent"}, nullptr);
  header.choices->button(static_cast<int>(scale_))->setChecked(true);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(3);
  column->addLayout(header.row);
  column->addWidget(charts_, 1);

  export_buttons_ = header.export_buttons;
  connect(header.choices, &QButtonGroup::idClicked, this, [this](int id) {
    scale_ = static_cast<Scale>(id);
    show_selection(selection_);
  });
  show_run({});
}

void BudgetPanel::show_run(const Shown& shown) {
  shown_ = shown;
  show_selection(std::nullopt);
}

void BudgetPanel::show_selection(std::optional<BarGroup> bars) {
  selection_ = std::move(bars);
  if (selection_) {
    charts_->show_groups(*selection_, steady_bars(shown_), scale_);
  } else {
    charts_->show_run(shown_, scale_);
  }
}

}  // namespace cltare

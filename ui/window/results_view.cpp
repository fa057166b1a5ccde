#include "ui/window/results_view.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QTabWidget>

#include "ui/budget/budget_panel.h"
#include "ui/common/panel_header.h"
#include "ui/common/plain_text.h"
#include "ui/export/pictures.h"
#include "ui/findings/findings_panel.h"
#include "ui/iterations/iterations_chart.h"
#include "ui/totals/totals_view.h"
#include "ui/window/file_actions.h"

namespace cltare {

ResultsView::ResultsView(FileActions& files, QWidget* output)
    : timeline_(new TimelinePanel(output == nullptr)),
      budget_(new BudgetPanel(output == nullptr)),
      kernels_(new TotalsView(TotalsColumn::failures)),
      calls_(new TotalsView(TotalsColumn::waiting)),
      findings_(new FindingsPanel),
      export_buttons_{timeline_->export_button(), budget_->export_button()} {
  kernels_->setObjectName("Kernels");
  calls_->setObjectName("Calls");
  auto* summaries = new QTabWidget;
  summaries->setDocumentMode(true);
  summaries->setTabPosition(QTabWidget::South);
  summaries->addTab(budget_, "Budget");
  summaries->addTab(kernels_, "Kernels");
  summaries->addTab(calls_, "Calls");
  auto* charts = new QSplitter(Qt::Vertical);
  charts->setChildrenCollapsible(false);
  charts->addWidget(timeline_);
  charts->addWidget(summaries);
  charts->setSizes({1000, 1050});
  setChildrenCollapsible(false);
  addWidget(charts);
  addWidget(make_side_column(files, output));
  setStretchFactor(0, 1);
  setSizes({920, 340});

  connect(timeline_->export_button(), &QPushButton::clicked, this,
          [this, &files] { files.export_picture(timeline_picture(timeline_->excerpt())); });
  connect(budget_->export_button(), &QPushButton::clicked, this,
          [this, &files] { files.export_picture(budget_picture(shown_, budget_->scale())); });
  connect(findings_, &FindingsPanel::place_chosen, timeline_, &TimelinePanel::show_excerpt);
}

QWidget* ResultsView::make_side_column(FileActions& files, QWidget* output) {
  auto* side = new QWidget;
  auto* column = new QVBoxLayout(side);
  column->setContentsMargins(4, 0, 0, 0);
  column->setSpacing(3);
  column->addWidget(findings_, 1);
  if (output != nullptr) {
    column->addWidget(bold_label("Output"));
  } else {
    const PanelHeader header = make_panel_header("Distribution", {}, nullptr);
    export_buttons_.push_back(header.export_button);
    connect(header.export_button, &QPushButton::clicked, this,
            [this, &files] { files.export_picture(iterations_picture(shown_)); });
    column->addLayout(header.row);
    iterations_ = new IterationsChart;
  }
  QWidget* bottom = output != nullptr ? output : iterations_;
  bottom->setFixedHeight(14 * fontMetrics().height());
  column->addWidget(bottom);
  return side;
}

void ResultsView::show_run(const Shown& shown) {
  shown_ = shown;
  const Snapshot& run = *shown.current;
  timeline_->show_run(shown);
  budget_->show_run(shown);
  kernels_->show_totals(run.trace.plan(), run.analysis.kernels);
  calls_->show_totals(run.trace.plan(), run.analysis.calls);
  findings_->show_run(shown);
  if (iterations_ != nullptr) iterations_->show_run(shown);
  for (QPushButton* button : export_buttons_) button->setEnabled(shown.has_results());
}

}  // namespace cltare

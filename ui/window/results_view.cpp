#include "ui/window/results_view.h"

#include <QBoxLayout>
#include <QLabel>
#include <QTabWidget>

#include "ui/budget/budget_panel.h"
#include "ui/common/panel_header.h"
#include "ui/common/plain_text.h"
#include "ui/export/pictures.h"
#include "ui/findings/findings_panel.h"
#include "ui/iterations/iterations_chart.h"
#include "ui/timeline/timeline_panel.h"
#include "ui/totals/totals_view.h"
#include "ui/window/file_actions.h"

namespace cltare {

ResultsView::ResultsView(SelectionModel& selection, FileActions& files, QWidget* output)
    : selection_(selection),
      timeline_(new TimelinePanel(selection, output == nullptr)),
      budget_(new BudgetPanel(output == nullptr)),
      summaries_(new QTabWidget),
      kernels_(new TotalsView(TotalsColumn::failures)),
      calls_(new TotalsView(TotalsColumn::waiting)),
      findings_(new FindingsPanel),
      export_buttons_{timeline_->export_buttons(), budget_->export_buttons()} {
  kernels_->setObjectName("Kernels");
  calls_->setObjectName("Calls");
  kernels_->setAccessibleName("Kernels");
  calls_->setAccessibleName("Calls");
  summaries_->setDocumentMode(true);
  summaries_->setTabPosition(QTabWidget::South);
  summaries_->addTab(budget_, "Budget");
  summaries_->addTab(kernels_, "Kernels");
  summaries_->addTab(calls_, "Calls");
  auto* charts = new QSplitter(Qt::Vertical);
  charts->setChildrenCollapsible(false);
  charts->addWidget(timeline_);
  charts->addWidget(summaries_);
  charts->setSizes({1000, 1050});
  setChildrenCollapsible(false);
  addWidget(charts);
  addWidget(make_side_column(files, output));
  setStretchFactor(0, 1);
  setSizes({920, 340});

  connect(timeline_->export_buttons(), &ExportButtons::asked, this, [this, &files](Destination to) {
    files.export_picture(to, timeline_picture(timeline_->excerpt()));
  });
  connect(budget_->export_buttons(), &ExportButtons::asked, this, [this, &files](Destination to) {
    files.export_picture(to, budget_picture(shown_, budget_->scale(), budget_->selection()));
  });
  connect(&tasks_, &TaskRunner::failed, this, &ResultsView::failed);
  connect(&selection_, &SelectionModel::range_changed, this, &ResultsView::show_range);
  connect(timeline_, &TimelinePanel::name_picked, this, &ResultsView::show_name);
  for (TotalsView* table : {kernels_, calls_})
    connect(table, &TotalsView::name_chosen, timeline_, &TimelinePanel::find_name);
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
    export_buttons_.push_back(header.export_buttons);
    connect(header.export_buttons, &ExportButtons::asked, this,
            [this, &files](Destination to) { files.export_picture(to, iterations_picture(shown_)); });
    column->addLayout(header.row);
    iterations_ = new IterationsChart;
  }
  QWidget* bottom = output != nullptr ? output : iterations_;
  bottom->setFixedHeight(12 * fontMetrics().height());
  column->addWidget(bottom);
  return side;
}

void ResultsView::show_run(const Shown& shown) {
  shown_ = shown;
  const Snapshot& run = *shown.current;

  budget_->show_run(shown);
  tasks_.cancel();
  show_totals(run.recording.devices, run.analysis.kernels, run.analysis.calls, false);
  timeline_->show_run(shown);  // After those, since a range that it keeps replaces them again.
  findings_->show_run(shown);
  if (iterations_ != nullptr) iterations_->show_run(shown);
  for (ExportButtons* button : export_buttons_) button->setEnabled(shown.has_results());
}

void ResultsView::focus_search() {
  timeline_->focus_search();
}

void ResultsView::show_range() {
  const std::optional<Interval>& range = selection_.selection().range;
  if (!range) {
    tasks_.cancel();
    const Snapshot& all = *shown_.current;
    budget_->show_selection(std::nullopt);
    show_totals(all.recording.devices, all.analysis.kernels, all.analysis.calls, false);
    return;
  }
  tasks_.start([this, run = selection_.run(), span = *range](const Task& task) {
    const CallFilter counts = [&](Nanos begin) { return span.contains(begin); };
    task.post(
        [this, run,
         bars = selection_bars(*run, budgets_within(run->analysis.activities, run->analysis.regions, span)),
         kernels = total_kernels(run->recording, run->analysis.timing, counts),
         calls = total_calls(run->recording, run->analysis.timing, run->analysis.activities, counts)] {
          budget_->show_selection(bars);
          show_totals(run->recording.devices, kernels, calls, true);
        });
  });
}

void ResultsView::show_totals(const std::vector<DeviceInfo>& devices, const std::vector<Total>& kernels,
                              const std::vector<Total>& calls, bool are_selected) {
  for (const auto& [table, totals] : {std::pair(kernels_, &kernels), {calls_, &calls}}) {
    table->show_totals(devices, *totals);
    const char* part = table == kernels_ ? " enqueued in the selection" : " made in the selection";
    const QString title = table->objectName() + (are_selected ? part : "");
    if (const int tab = summaries_->indexOf(table); summaries_->tabText(tab) != title)
      summaries_->setTabText(tab, title);
  }
}

void ResultsView::show_name(const std::string& name) {
  for (TotalsView* table : {kernels_, calls_}) {
    if (table->select_name(name) && summaries_->currentWidget() != budget_)
      summaries_->setCurrentWidget(table);
  }
}

}  // namespace cltare

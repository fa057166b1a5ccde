#include "ui/results/results_view.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QTabWidget>

#include "ui/budget/budget_charts.h"
#include "ui/charts/iterations_chart.h"
#include "ui/code/flame_view.h"
#include "ui/code/program_tabs.h"
#include "ui/common/controls.h"
#include "ui/common/figure_row.h"
#include "ui/common/plain_text.h"
#include "ui/export/pictures.h"
#include "ui/files/file_actions.h"
#include "ui/results/advice_panel.h"
#include "ui/results/totals_view.h"
#include "ui/timeline/timeline_panel.h"

namespace cltare {

ResultsView::ResultsView(SelectionModel& selection, FileActions& files, QWidget* output)
    : selection_(selection),
      is_for_jobs_(output == nullptr),
      figures_(new FigureRow),
      timeline_(new TimelinePanel(selection, is_for_jobs_)),
      tabs_(named(new QTabWidget, "Summaries")),
      bars_(new BudgetCharts),
      kernels_(named(new TotalsView(TotalsColumn::failures), "Kernels")),
      calls_(named(new TotalsView(TotalsColumn::waiting), "Calls")),
      iterations_(new IterationsChart),
      export_tab_(new ExportButtons("summary")),
      advice_(new AdvicePanel(is_for_jobs_ ? "Undo" : "Compare")),
      veil_(new Veil(*this)) {
  make_tabs(files, output);
  auto* summaries = new Card(tabs_);
  summaries->column().setContentsMargins(12, 3, 12, 5);
  auto* evidence = new QWidget;
  QVBoxLayout* column = card_column(evidence, 0);
  column->addWidget(figures_);
  // A job is about its bars, and a program about what happened when.
  column->addWidget(is_for_jobs_ ? new CardSplitter(Qt::Vertical, {{summaries, 5}, {timeline_, 6}})
                                 : new CardSplitter(Qt::Vertical, {{timeline_, 5}, {summaries, 5}}),
                    1);
  card_column(this, 0)->addWidget(new CardSplitter(Qt::Horizontal, {{evidence, 11}, {advice_, 4}}));

  connect(timeline_->export_buttons(), &ExportButtons::asked, this, [this, &files](Destination to) {
    files.export_picture(to, timeline_picture(timeline_->excerpt()));
  });
  connect(&tasks_, &TaskRunner::failed, this, &ResultsView::failed);
  connect(&selection_, &SelectionModel::range_changed, this, &ResultsView::show_range);
  connect(timeline_, &TimelinePanel::name_picked, this, &ResultsView::show_name);
  for (TotalsView* table : {kernels_, calls_})
    connect(table, &TotalsView::name_chosen, timeline_, &TimelinePanel::find_name);
  connect_lines();
}

void ResultsView::connect_lines() {
  connect(advice_, &AdvicePanel::finding_chosen, this,
          [this](const Excerpt& place, const std::vector<SiteId>& sites) {
            timeline_->find_line({sites}, place);
            if (!sites.empty() && program_tabs_ != nullptr) program_tabs_->turn_to_code();
          });
  if (program_tabs_ == nullptr) return;
  connect(program_tabs_, &ProgramTabs::line_chosen, this, [this](const SiteChoice& line) {
    line.sites.empty() ? selection_.choose_line(line) : timeline_->find_line(line);
  });
  connect(program_tabs_, &ProgramTabs::failed, this, &ResultsView::failed);
  connect(&selection_, &SelectionModel::line_changed, this, [this] {
    const SiteChoice& line = selection_.selection().line;
    program_tabs_->select_line(line);
    advice_->mark_sites(line.is_own_code ? std::vector<SiteId>{} : line.sites);
  });
}

void ResultsView::make_tabs(FileActions& files, QWidget* output) {
  tabs_->setDocumentMode(true);
  tabs_->addTab(bars_, is_for_jobs_ ? "Overhead against compute" : "Budget");
  tabs_->addTab(kernels_, "Kernels");
  tabs_->addTab(calls_, "Calls");
  if (!is_for_jobs_) program_tabs_ = new ProgramTabs(*tabs_, iterations_);
  tabs_->addTab(is_for_jobs_ ? iterations_ : output, is_for_jobs_ ? "Iterations" : "Output");

  auto* corner = new QWidget;
  auto* row = new QHBoxLayout(corner);
  row->setContentsMargins(0, 0, 0, 0);
  row->addStretch();
  QButtonGroup* scales = add_choices(*row, {"Time", "Percent"});
  scales->button(static_cast<int>(scale_))->setChecked(true);
  row->addWidget(export_tab_);
  tabs_->setCornerWidget(corner);
  connect(scales, &QButtonGroup::idClicked, this, [this](int id) {
    scale_ = static_cast<Scale>(id);
    bars_->show_groups(bar_groups(), scale_);
  });
  connect(tabs_, &QTabWidget::currentChanged, this, [this, scales] {
    const QWidget* front = tabs_->currentWidget();
    for (QAbstractButton* button : scales->buttons()) button->setVisible(front == bars_);
    export_tab_->setVisible(front == bars_ || front->isAncestorOf(iterations_) ||
                            flames_in_front() != nullptr);
  });
  connect(export_tab_, &ExportButtons::asked, this, [this, &files](Destination to) {
    if (const FlameView* flames = flames_in_front()) {
      files.export_picture(to, flame_picture(*shown_.current, flames->flames(), selected_bars_.has_value()));
    } else {
      files.export_picture(to, tabs_->currentWidget() == bars_ ? budget_picture(shown_, bar_groups(), scale_)
                                                               : iterations_picture(shown_));
    }
  });
}

const FlameView* ResultsView::flames_in_front() const {
  return program_tabs_ != nullptr ? program_tabs_->flames_in_front() : nullptr;
}

void ResultsView::show_run(const Shown& shown, Options options) {
  shown_ = shown;
  tasks_.cancel();
  selected_bars_.reset();
  figures_->show_figures(is_for_jobs_ || shown.current->is_program() ? figures_of(shown)
                                                                     : blank_program_figures());
  show_totals(shown.current->analysis, options.holds_axes);
  // The timeline comes after the totals, since a range that it keeps replaces those again.
  timeline_->show_run(shown, options.holds_axes);
  advice_->show_run(shown, options.can_try);
  iterations_->show_run(shown);
  for (ExportButtons* buttons : {export_tab_, timeline_->export_buttons()})
    buttons->setEnabled(shown.has_results());
}

void ResultsView::set_stale(bool is_stale) {
  veil_->setVisible(is_stale);
  advice_->enable_trying(!is_stale);
}

bool ResultsView::is_stale() const {
  return !veil_->isHidden();
}

void ResultsView::focus_search() {
  timeline_->focus_search();
}

void ResultsView::turn_to(QWidget& tab) {
  tabs_->setCurrentWidget(&tab);
}

std::vector<BarGroup> ResultsView::bar_groups() const {
  if (!is_for_jobs_ && !shown_.current->is_program()) return {{}};
  std::vector<BarGroup> groups = bars_of_run(shown_);
  if (selected_bars_) groups[0] = *selected_bars_;
  return groups;
}

void ResultsView::show_range() {
  const std::optional<Interval>& range = selection_.selection().range;
  if (!range) {
    tasks_.cancel();
    selected_bars_.reset();
    show_totals(shown_.current->analysis, false);
    return;
  }
  tasks_.start([this, run = selection_.run(), span = *range](const Task& task) {
    task.post(
        [this,
         bars = selection_bars(*run, budgets_within(run->analysis.activities, run->analysis.regions, span)),
         totals = totals_within(run->analysed(), span)] {
          selected_bars_ = bars;
          show_totals(totals, false);
        });
  });
}

void ResultsView::show_totals(const Totals& totals, bool holds_axes) {
  bars_->show_groups(bar_groups(), scale_, holds_axes);
  if (program_tabs_ != nullptr)
    program_tabs_->show_totals(shown_.current, totals, selected_bars_.has_value());
  for (const auto& [table, rows] : {std::pair(kernels_, &totals.kernels), {calls_, &totals.calls}}) {
    table->show_totals(shown_.current->recording.devices, *rows);
    const QString title = table->objectName() + (selected_bars_ ? " in the selection" : "");
    if (const int tab = tabs_->indexOf(table); tabs_->tabText(tab) != title) tabs_->setTabText(tab, title);
  }
}

void ResultsView::show_name(const std::string& name) {
  const bool is_on_a_table = tabs_->currentWidget() == kernels_ || tabs_->currentWidget() == calls_;
  for (TotalsView* table : {kernels_, calls_}) {
    if (table->select_name(name) && is_on_a_table) tabs_->setCurrentWidget(table);
  }
}

}  // namespace cltare

#include "ui/code/program_tabs.h"

#include <QTabWidget>

#include "ui/code/code_view.h"
#include "ui/code/rows_view.h"
#include "ui/common/plain_text.h"

namespace cltare {

ProgramTabs::ProgramTabs(QTabWidget& tabs, QWidget* iterations)
    : QObject(&tabs),
      tabs_(tabs),
      code_(named(new CodeView, "Your code")),
      variants_(named(new RowsView, "Work sizes")),
      transfers_(named(new RowsView, "Transfers")),
      builds_(named(new RowsView, "Builds")),
      loops_(named(new RowsView, "Loops")) {
  auto* loops = new QSplitter;
  loops->addWidget(loops_);
  loops->addWidget(iterations);
  loops->setSizes({600, 400});
  tabs.setTabVisible(tabs.insertTab(0, code_, code_->objectName()), false);
  for (RowsView* table : {variants_, transfers_, builds_, loops_}) {
    tabs.setTabVisible(
        tabs.addTab(table == loops_ ? static_cast<QWidget*>(loops) : table, table->objectName()), false);
    connect(table, &RowsView::line_chosen, this, &ProgramTabs::line_chosen);
  }
  connect(code_, &CodeView::line_chosen, this, &ProgramTabs::line_chosen);
  connect(code_, &CodeView::failed, this, &ProgramTabs::failed);
}

void ProgramTabs::show_totals(const SnapshotPointer& run, const Totals& totals, bool is_selection) {
  // Whether a tab is there goes by the whole run, so that none jumps while a range is dragged.
  const auto show_tab = [&](QWidget* page, bool has_rows) {
    const int tab = tabs_.indexOf(page);
    const bool is_new = has_rows && !tabs_.isTabVisible(tab);
    if (has_rows != tabs_.isTabVisible(tab)) tabs_.setTabVisible(tab, has_rows);
    return is_new;
  };
  const SiteTotals& all = run->analysis.by_site;
  code_->show_totals(run, totals);
  variants_->show_rows(variant_rows(run->recording, totals));
  transfers_->show_rows(transfer_rows(run->analysed(), totals));
  builds_->show_rows(build_rows(run->analysed(), totals));
  loops_->show_rows(loop_rows(run->analysed()));
  show_tab(variants_, !all.launches.empty());
  show_tab(transfers_, !all.transfers.empty());
  show_tab(builds_, !all.builds.empty());
  show_tab(loops_->parentWidget(), !run->analysis.loops.empty());
  if (show_tab(code_, !all.sites.empty()) && tabs_.currentIndex() == 1) turn_to_code();
  tabs_.setTabText(0, code_->objectName() + (is_selection ? " in the selection" : ""));
}

void ProgramTabs::select_line(const SiteChoice& line) {
  code_->select_line(line);
}

void ProgramTabs::turn_to_code() {
  tabs_.setCurrentWidget(code_);
}

}  // namespace cltare

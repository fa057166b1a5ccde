#include "ui/code/program_tabs.h"

#include <QScrollArea>
#include <QTabWidget>

#include "ui/code/code_view.h"
#include "ui/code/flame_view.h"
#include "ui/code/rows_view.h"
#include "ui/common/plain_text.h"
#include "ui/look/card.h"

namespace cltare {
namespace {

QWidget* scrolled(FlameView* flames) {
  QScrollArea* area = plain_scroll_area();
  area->setFocusPolicy(Qt::NoFocus);
  area->setWidget(flames);
  return area;
}

}  // namespace

ProgramTabs::ProgramTabs(QTabWidget& tabs, QWidget* iterations)
    : QObject(&tabs),
      tabs_(tabs),
      code_(named(new CodeView, "Your code")),
      flames_(named(new FlameView, "Flame graph")),
      flame_page_(scrolled(flames_)),
      processes_(named(new RowsView, "Processes")),
      variants_(named(new RowsView, "Work sizes")),
      transfers_(named(new RowsView, "Transfers")),
      builds_(named(new RowsView, "Builds")),
      loops_(named(new RowsView, "Loops")) {
  auto* loops = new QSplitter;
  loops->addWidget(loops_);
  loops->addWidget(iterations);
  loops->setSizes({600, 400});
  tabs.setTabVisible(tabs.insertTab(0, code_, code_->objectName()), false);
  tabs.setTabVisible(tabs.insertTab(1, flame_page_, flames_->objectName()), false);
  connect(flames_, &FlameView::line_chosen, this, &ProgramTabs::line_chosen);
  for (RowsView* table : {variants_, transfers_, builds_, loops_, processes_}) {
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
  flames_->show_flames(flame_graph(run->analysed(), totals));
  processes_->show_rows(process_rows(run->analysed()));
  show_tab(flame_page_, run->has_code());
  show_tab(processes_, run->analysis.processes.size() > 1);
  show_tab(variants_, !all.launches.empty());
  show_tab(transfers_, !all.transfers.empty());
  show_tab(builds_, !all.builds.empty());
  show_tab(loops_->parentWidget(), !run->analysis.loops.empty());
  if (show_tab(code_, run->has_code()) && tabs_.currentIndex() == 2) turn_to_code();
  tabs_.setTabText(0, code_->objectName() + (is_selection ? " in the selection" : ""));
}

void ProgramTabs::select_line(const SiteChoice& line) {
  code_->select_line(line);
  flames_->select_line(line);
}

const FlameView* ProgramTabs::flames_in_front() const {
  return tabs_.currentWidget() == flame_page_ ? flames_ : nullptr;
}

void ProgramTabs::turn_to_code() {
  tabs_.setCurrentWidget(code_);
}

}  // namespace cltare

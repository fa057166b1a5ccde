#include "ui/results/totals_view.h"

#include <QHeaderView>
#include <QScrollBar>
#include <algorithm>

#include "ui/common/plain_text.h"
#include "ui/common/table_style.h"

namespace cltare {
namespace {

constexpr int name_column = static_cast<int>(TotalsColumn::name);

Qt::Alignment alignment_of(int column) {
  return (is_text(static_cast<TotalsColumn>(column)) ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter;
}

}  // namespace

TotalsView::TotalsView(TotalsColumn last) {
  style_as_table(*this);
  setRootIsDecorated(false);
  setColumnCount(static_cast<int>(last) + 1);
  for (int column = 0; column < columnCount(); ++column) {
    headerItem()->setText(column, to_qt(word(static_cast<TotalsColumn>(column))));
    headerItem()->setTextAlignment(column, alignment_of(column));
    // Makes the first click put the largest on top.
    if (!is_text(static_cast<TotalsColumn>(column)))
      headerItem()->setData(column, Qt::InitialSortOrderRole, Qt::DescendingOrder);
  }
  headerItem()->setToolTip(static_cast<int>(TotalsColumn::p99), "The 99th percentile");
  if (last == TotalsColumn::waiting)
    headerItem()->setToolTip(static_cast<int>(last),
                             "The part of the total in which the call only waited for earlier work");
  header()->setStretchLastSection(false);
  header()->setSectionsClickable(true);
  header()->setSortIndicatorShown(true);
  header()->setSortIndicator(static_cast<int>(TotalsColumn::total), Qt::DescendingOrder);
  const auto choose = [this](const QTreeWidgetItem* line) {
    Q_EMIT name_chosen(line->text(name_column).toStdString());
  };
  connect(this, &QTreeWidget::itemClicked, this, choose);
  connect(this, &QTreeWidget::itemActivated, this, choose);
  connect(header(), &QHeaderView::sortIndicatorChanged, this, &TotalsView::fill);
}

void TotalsView::show_totals(const std::vector<DeviceInfo>& devices, const std::vector<Total>& totals) {
  devices_ = devices;
  totals_ = totals;
  if (isVisible()) fill();
}

bool TotalsView::select_name(const std::string& name) {
  selected_ = to_qt(name);
  highlight_selected();
  return std::ranges::any_of(totals_, [&](const Total& total) { return to_qt(total.name) == selected_; });
}

void TotalsView::highlight_selected() {
  // Two devices can have a kernel of one name.
  if (currentItem() != nullptr && currentItem()->text(name_column) == selected_) return;
  setCurrentItem(findItems(selected_, Qt::MatchExactly, name_column).value(0));
}

void TotalsView::showEvent(QShowEvent* event) {
  fill();
  QTreeWidget::showEvent(event);
}

void TotalsView::fill() {
  const auto order = static_cast<TotalsColumn>(header()->sortIndicatorSection());
  std::vector<Total> rows = totals_;
  sort_totals(devices_, rows, order);
  if (is_text(order) != (header()->sortIndicatorOrder() == Qt::AscendingOrder)) std::ranges::reverse(rows);
  const int scrolled = verticalScrollBar()->value();
  clear();
  for (const Total& row : rows) {
    auto* line = new QTreeWidgetItem(this);
    for (int column = 0; column < columnCount(); ++column) {
      line->setText(column, to_qt(cell_text(devices_, row, static_cast<TotalsColumn>(column))));
      line->setTextAlignment(column, alignment_of(column));
    }
  }
  doItemsLayout();
  verticalScrollBar()->setValue(scrolled);
  highlight_selected();
}

}  // namespace cltare

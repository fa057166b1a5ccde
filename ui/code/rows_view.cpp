#include "ui/code/rows_view.h"

#include <QScrollBar>

#include "core/model/text.h"
#include "ui/common/plain_text.h"
#include "ui/common/table_style.h"

namespace cltare {

RowsView::RowsView() {
  style_as_table(*this);
  setRootIsDecorated(false);
  const auto choose = [this](const QTreeWidgetItem* item) {
    if (const auto site = item->data(0, Qt::UserRole).toUInt(); site != 0)
      Q_EMIT line_chosen({{static_cast<SiteId>(site)}});
  };
  connect(this, &QTreeWidget::itemClicked, this, choose);
  connect(this, &QTreeWidget::itemActivated, this, choose);
}

void RowsView::show_rows(const SiteRows& table) {
  constexpr std::size_t most_rows = 500;
  const auto fill = [&](QTreeWidgetItem& item, const TableRow& cells) {
    for (int column = 0; column < columnCount(); ++column) {
      const bool is_last = column + 1 == columnCount();
      // Text that follows a figure needs room to be told from it.
      const bool follows_figure =
          column > 0 && table.alignment[column - 1] == 'r' && table.alignment[column] == 'l';
      item.setText(column, (follows_figure ? "   " : "") +
                               to_qt(is_last ? cells[column] : shortened(cells[column], 60)));
      item.setTextAlignment(
          column, (table.alignment[column] == 'l' ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
    }
  };
  const int scrolled = verticalScrollBar()->value();
  clear();
  setColumnCount(static_cast<int>(table.header.size()));
  fill(*headerItem(), table.header);
  for (const SiteRows::Row& row : std::span(table.rows).first(std::min(table.rows.size(), most_rows))) {
    auto* item = new QTreeWidgetItem(this);
    fill(*item, row.cells);
    item->setData(0, Qt::UserRole, static_cast<std::uint32_t>(row.site));
    if (row.more.empty()) continue;
    for (const std::string_view text : split(row.more, '\n')) {
      auto* line = new QTreeWidgetItem(item, {to_qt(text)});
      line->setFont(0, fixed_font());
      line->setFirstColumnSpanned(true);
    }
    item->setExpanded(true);
  }
  doItemsLayout();
  verticalScrollBar()->setValue(scrolled);
}

}  // namespace cltare

#include "ui/study/study_table.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QScrollBar>

#include "ui/common/plain_text.h"

namespace cltare {

StudyTable::StudyTable() {
  setEditTriggers(NoEditTriggers);
  setSelectionMode(SingleSelection);
  setFrameShape(NoFrame);
  setShowGrid(false);
  setWordWrap(false);
  setTabKeyNavigation(false);
  horizontalHeader()->hide();
  horizontalHeader()->setStretchLastSection(true);
  verticalHeader()->hide();
  verticalHeader()->setMinimumSectionSize(1);
  verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 4);
  connect(this, &QTableWidget::itemClicked, this, &StudyTable::choose);
}

void StudyTable::show_tables(const std::vector<Table>& tables) {
  tables_ = tables;
  const int scrolled = verticalScrollBar()->value();
  clearSpans();
  setRowCount(0);
  std::size_t columns = 0;
  for (const Table& table : tables) columns = std::max(columns, table.header.size());
  setColumnCount(static_cast<int>(columns) + 1);  // The spare one takes the rest of the width.
  std::vector<int> title_rows;
  for (const Table& table : tables) {
    title_rows.push_back(rowCount());
    insertRow(rowCount());
    std::vector<Cell> header;
    for (const std::string& text : table.header) header.push_back({text});
    add_row(table, header, true);
    for (const std::vector<Cell>& cells : table.rows) add_row(table, cells, false);
  }
  // Before the titles are there, or they would widen the first column.
  for (int column = 0; column + 1 < columnCount(); ++column) {
    int widest = 0;
    for (int row = 0; row < rowCount(); ++row) {
      if (const QTableWidgetItem* cell = item(row, column))
        widest = std::max(widest, fontMetrics().horizontalAdvance(cell->text()));
    }
    setColumnWidth(column, widest + 24);
  }
  for (std::size_t index = 0; index < tables.size(); ++index) {
    auto* title = new QTableWidgetItem(to_qt(tables[index].title));
    title->setFont(bold(font()));
    title->setBackground(palette().alternateBase());
    setItem(title_rows[index], 0, title);
    setSpan(title_rows[index], 0, 1, columnCount());
  }
  updateGeometries();
  verticalScrollBar()->setValue(scrolled);
}

void StudyTable::add_row(const Table& table, const std::vector<Cell>& cells, bool is_header) {
  const int row = rowCount();
  insertRow(row);
  for (std::size_t column = 0; column < cells.size(); ++column) {
    auto* cell = new QTableWidgetItem;
    const bool is_left = column < table.alignment.size() && table.alignment[column] == 'l';
    cell->setText((is_left && column > 0 ? "    " : "") + to_qt(cells[column].text));
    cell->setTextAlignment((is_left ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
    if (is_header) cell->setForeground(palette().placeholderText());
    if (const auto trial = cells[column].trial) {
      cell->setData(Qt::UserRole, qulonglong{*trial});
      cell->setForeground(palette().link());
      cell->setToolTip("Click for its timeline.");
    }
    setItem(row, static_cast<int>(column), cell);
  }
}

void StudyTable::choose(const QTableWidgetItem* cell) {
  const QVariant trial = cell != nullptr ? cell->data(Qt::UserRole) : QVariant();
  if (trial.isValid()) Q_EMIT trial_chosen(trial.toULongLong());
}

/// The cells hold colours of the earlier palette.
void StudyTable::changeEvent(QEvent* event) {
  QTableWidget::changeEvent(event);
  if (event->type() == QEvent::PaletteChange) show_tables(tables_);
}

void StudyTable::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
    choose(currentItem());
  } else {
    QTableWidget::keyPressEvent(event);
  }
}

}  // namespace cltare

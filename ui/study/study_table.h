#pragma once

#include <QTableWidget>

#include "core/study/result.h"

namespace cltare {

/// A study's tables, one below the other.
class StudyTable : public QTableWidget {
  Q_OBJECT

 public:
  StudyTable();

  void show_tables(const std::vector<Table>& tables);

 Q_SIGNALS:
  void trial_chosen(std::size_t trial);

 protected:
  void changeEvent(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void add_row(const Table& table, const std::vector<Cell>& cells, bool is_header);
  void choose(const QTableWidgetItem* cell);

  std::vector<Table> tables_;
};

}  // namespace cltare

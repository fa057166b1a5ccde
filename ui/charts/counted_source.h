#pragma once

#include <QWidget>

#include "core/analysis/kernel_verdict.h"

namespace cltare {

/// A kernel's highlighted source. With counts, each line has its runs, and below it a row for each access.
class CountedSource : public QWidget {
  Q_OBJECT

 public:
  CountedSource();

  void show_text(const std::string& source);
  /// The inspection must have counts. Past `most_rows`, it leaves out the lines that say least.
  void show_counts(const Inspection& inspection, const KernelVerdict& verdict,
                   std::size_t most_rows = SIZE_MAX);
  /// From the top. 0 if it doesn't have that line.
  [[nodiscard]] int position_of(const std::string& file, std::uint32_t line) const;

 Q_SIGNALS:
  void line_chosen(const std::string& file, std::uint32_t line);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void moveEvent(QMoveEvent* /*event*/) override { update(); }
  bool event(QEvent* event) override;

 private:
  /// A line, one of its accesses, or a heading.
  struct Row {
    std::string file;
    std::uint32_t line = 0;  ///< 0 for a heading.
    QString code;
    QString runs;
    bool is_access = false;
    bool is_blamed = false;
    bool is_culprit = false;
    bool is_in_comment = false;  ///< At its start.
    QString pattern;
    QString use;
    /// For each neighbour, where its bytes begin and end in the picture, from 0 to 1.
    std::vector<std::pair<double, double>> marks;
  };

  void set_rows(std::vector<Row> rows, bool has_counts);
  void paint_row(QPainter& painter, const Row& row, const QRect& area) const;
  [[nodiscard]] const Row* row_at(int y) const;
  [[nodiscard]] int row_height() const { return fontMetrics().height() + 3; }

  std::vector<Row> rows_;
  bool has_counts_ = false;
};

}  // namespace cltare

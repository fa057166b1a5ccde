#pragma once

#include <QTreeWidget>

#include "core/report/totals_table.h"

namespace cltare {

/// The table of calls or of kernels. A click on a column's name sorts by it.
class TotalsView : public QTreeWidget {
 public:
  explicit TotalsView(TotalsColumn last);

  void show_totals(const Plan& plan, const std::vector<Total>& totals);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void fill();

  Plan plan_;
  std::vector<Total> totals_;
};

}  // namespace cltare

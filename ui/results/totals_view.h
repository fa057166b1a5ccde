#pragma once

#include <QTreeWidget>

#include "core/report/totals_table.h"

namespace cltare {

/// The table of calls or of kernels. A click on a column's name sorts by it.
class TotalsView : public QTreeWidget {
  Q_OBJECT
 public:
  explicit TotalsView(TotalsColumn last);

  void show_totals(const std::vector<DeviceInfo>& devices, const std::vector<Total>& totals);
  /// False if it has no such row.
  bool select_name(const std::string& name);

 Q_SIGNALS:
  /// By the user.
  void name_chosen(const std::string& name);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void fill();
  void highlight_selected();

  std::vector<DeviceInfo> devices_;
  std::vector<Total> totals_;
  QString selected_;
};

}  // namespace cltare

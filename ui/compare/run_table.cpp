#include "ui/compare/run_table.h"

#include <QDateTime>
#include <QHeaderView>
#include <QScrollBar>

#include "core/analysis/comparison/comparison.h"
#include "ui/common/plain_text.h"
#include "ui/common/table_style.h"

namespace cltare {
namespace {

using Circumstances = std::vector<Circumstance>;

/// The first circumstance always has a column, so it is not among these.
std::vector<std::string_view> differing_names(const std::vector<Circumstances>& all) {
  std::vector<std::string_view> names;
  for (const Circumstances& one : all) {
    const Circumstances& first_of_kind =
        *std::ranges::find(all, one[0].name, [](const Circumstances& other) { return other[0].name; });
    for (std::size_t index = 1; index < one.size(); ++index) {
      if (one[index] != first_of_kind[index] && std::ranges::count(names, one[index].name) == 0)
        names.push_back(one[index].name);
    }
  }
  return names;
}

QString describe_source(const ListedRun& listed) {
  if (!listed.name.isEmpty()) return to_qt(listed.name.toStdString());
  if (!listed.head.run) return to_qt(listed.path.filename().string());
  const QDateTime time = QDateTime::fromSecsSinceEpoch(listed.head.run->unix_time);
  return time.toString(time.date() == QDate::currentDate() ? "HH:mm:ss" : "yyyy-MM-dd HH:mm");
}

}  // namespace

RunTable::RunTable() {
  style_as_table(*this);
  setRootIsDecorated(false);
  elide_by_figures(*this);
  header()->setMaximumSectionSize(50 * fontMetrics().averageCharWidth());
}

void RunTable::show_runs(const RunHistory& history, int before, int after) {
  const std::vector<ListedRun>& runs = history.runs();
  std::vector<DeviceInfo> devices;
  for (const ListedRun& listed : runs) {
    for (const DeviceInfo& device : listed.head.devices) {
      if (std::ranges::count(devices, device.id, &DeviceInfo::id) == 0) devices.push_back(device);
    }
  }
  std::vector<Circumstances> all;
  for (const ListedRun& listed : runs)
    all.push_back(listed.head.run ? circumstances_of(listed.head, devices) : Circumstances{{}});
  const std::vector<std::string_view> names = differing_names(all);

  const QSignalBlocker not_the_user(this);
  const int scrolled = verticalScrollBar()->value();
  clear();
  QStringList titles{"", "#", "from", "took", "what"};
  for (const std::string_view name : names) titles << to_qt(name);
  setColumnCount(static_cast<int>(titles.size()));
  setHeaderLabels(titles);
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const int run = runs[index].number;
    QStringList cells{run == after ? "after" : "", QString::number(run), describe_source(runs[index]),
                      runs[index].took, to_qt(all[index][0].value)};
    if (run == before) cells[0] = history.pinned() != 0 ? "before (pinned)" : "before";
    for (const std::string_view name : names) {
      const auto found = std::ranges::find(all[index], name, &Circumstance::name);
      cells << (found != all[index].end() ? to_qt(found->value) : "");
    }
    auto* line = new QTreeWidgetItem(this, cells);
    line->setFont(0, bold(font()));
    if (run == after) setCurrentItem(line);
  }
  doItemsLayout();
  verticalScrollBar()->setValue(scrolled);
  scrollToItem(currentItem());
}

}  // namespace cltare

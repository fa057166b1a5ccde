#pragma once

#include <QTimer>

#include "ui/model/kept_runs.h"
#include "ui/model/task_runner.h"

namespace cltare {

class WindowModel;

/// The runs that were made here, which outlast the window, and the files that were opened. A run is known by
/// its number, and 0 is none.
class RunHistory : public QObject {
  Q_OBJECT

 public:
  // Past either, the oldest go. Those with a name stay, as do the pinned one and the newest two of each kind.
  static constexpr int most_of_a_kind = 100;
  static constexpr std::uintmax_t most_bytes = 500'000'000;

  explicit RunHistory(WindowModel& model);
  ~RunHistory() override;

  /// The newest first.
  [[nodiscard]] const std::vector<ListedRun>& runs() const { return runs_; }
  /// Null if there is none.
  [[nodiscard]] const ListedRun* find(int number) const;
  [[nodiscard]] Shown page_of(const SnapshotPointer& run) const;
  /// The latest complete run of the same kind before it, and of the same program if there is one.
  [[nodiscard]] int run_before(int number) const;
  /// Why runs can't be kept on disk, or empty.
  [[nodiscard]] const QString& trouble() const { return trouble_; }

  /// Lists a run that was not made just now, unless it is listed already. `path` may be empty.
  int add_opened(const SnapshotPointer& run, const QString& name, const std::filesystem::path& path);
  /// Reads its file in the background, unless that has been done, and then emits `changed` or `failed`.
  void load(int number);
  /// A run with a name is kept until it is removed.
  void rename(int number, const QString& name);
  /// A file that was opened only leaves the list.
  void remove(int number);
  [[nodiscard]] int pinned() const { return pinned_; }
  void pin(int number) { pinned_ = number; }

 Q_SIGNALS:
  /// It was measured just now.
  void added(int number);
  void changed();
  void failed(const QString& message);

 private:
  ListedRun* entry(int number);
  void add_measured(const SnapshotPointer& run);
  void keep_later(ListedRun& listed);
  void write_pending();
  void drop_old_runs();
  void free_memory();

  WindowModel& model_;
  std::vector<ListedRun> runs_ = list_kept_runs();
  int runs_so_far_ = 0;
  int pinned_ = 0;
  std::vector<int> pending_;  ///< Not yet written.
  std::vector<int> loading_;
  QString trouble_;
  QTimer write_delay_;  ///< Writing waits for a pause, since it would take a core from the next run.
  TaskRunner files_;
};

}  // namespace cltare

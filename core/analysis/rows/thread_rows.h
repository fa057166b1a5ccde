#pragma once

#include <map>

#include "core/analysis/rows/row.h"
#include "core/analysis/rows/row_chooser.h"
#include "core/model/recording.h"

namespace cltare {

struct ThreadRow {
  DeviceIndex device = no_device;  ///< Set if the row's thread serves only that device.
  SharedRow row;
  std::optional<std::uint32_t> process;  ///< Set if all its threads are of that one.
};

/// Sorts the parts of calls into the timeline's rows. A device's own thread has a row to itself. Other
/// threads share one if their calls don't overlap in time, as the many programs of a script do. A few
/// processes have rows to themselves, in the order of their ranks.
class ThreadRows {
 public:
  /// Borrows the recording. `calls` are all of them, in the order in which their parts will be added.
  ThreadRows(const Recording& recording, std::span<const Call> calls);

  /// `name` is as for `Row::append`.
  void add(const Call& call, const Item& part, std::uint32_t name) {
    if (!row_ || call.thread != thread_) turn_to(call);
    rows_[*row_].row.append(part, name);
  }
  std::vector<ThreadRow> finish() &&;

 private:
  struct GrowingRow {
    DeviceIndex device = no_device;
    Row row;
    std::optional<std::uint32_t> process;
  };

  void turn_to(const Call& call);

  const Recording& recording_;
  std::map<ThreadId, Nanos> last_ends_;
  std::map<ThreadId, std::size_t> rows_by_thread_;
  std::vector<GrowingRow> rows_;  ///< The devices' own come first.
  bool separates_processes_ = false;
  /// By process, with their rows.
  std::map<std::uint32_t, std::pair<RowChooser, std::vector<std::size_t>>> choosers_;
  ThreadId thread_{};  ///< Of the last call, with its row.
  std::optional<std::size_t> row_;
};

}  // namespace cltare

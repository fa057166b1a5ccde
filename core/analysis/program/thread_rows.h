#pragma once

#include <map>
#include <span>

#include "core/analysis/row.h"
#include "core/model/trace.h"

namespace cltare {

/// Sorts a traced program's calls into the timeline's rows. Threads whose calls don't overlap in time share
/// one, as the programs of a script do.
class ThreadRows {
 public:
  /// `calls` are all of them, by their begins, and are then added in that order.
  explicit ThreadRows(std::span<const Call> calls);

  void add(const Call& call, const Item& part) {
    if (rows_.empty() || call.thread != thread_) turn_to(call);
    rows_[row_].append(part);
  }
  std::vector<Row> rows() && { return std::move(rows_); }

 private:
  void turn_to(const Call& call);

  std::map<ThreadId, Nanos> last_ends_;
  std::map<ThreadId, std::size_t> places_;
  std::vector<Nanos> taken_until_;  ///< For each row.
  std::vector<Row> rows_;
  ThreadId thread_{};  ///< Of the last call, with its row.
  std::size_t row_ = 0;
};

}  // namespace cltare

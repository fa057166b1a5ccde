#include "ui/model/run_history.h"

#include "core/io/recording_file.h"
#include "core/model/text.h"
#include "core/model/user_folders.h"
#include "core/report/rerun.h"
#include "ui/common/plain_text.h"
#include "ui/model/window_model.h"

namespace cltare {
namespace {

constexpr std::chrono::seconds delay_before_writing{1};

/// No two runs begin in the same nanosecond.
bool is_same_recording(const Snapshot& a, const Snapshot& b) {
  return whole_span(a) == whole_span(b) && a.recording.run == b.recording.run &&
         a.recording.events() == b.recording.events();
}

std::uintmax_t bytes_of(const ListedRun& listed) {
  std::error_code error;
  const std::uintmax_t bytes = file_size(listed.path, error);
  return error ? 0 : bytes;
}

}  // namespace

RunHistory::RunHistory(WindowModel& model) : model_(model) {
  runs_so_far_ = static_cast<int>(runs_.size());
  for (int number = runs_so_far_; ListedRun & listed : runs_) listed.number = number--;
  write_delay_.setSingleShot(true);
  connect(&model, &WindowModel::run_finished, this, &RunHistory::add_measured);
  connect(&write_delay_, &QTimer::timeout, this, [this] {
    if (model_.measuring() == Measurement::none) {
      write_pending();
    } else {
      write_delay_.start(delay_before_writing);
    }
  });
}

RunHistory::~RunHistory() {
  files_.stop();  // Only reading heeds that.
  write_pending();
  files_.wait();
}

const ListedRun* RunHistory::find(int number) const {
  const auto found = std::ranges::find(runs_, number, &ListedRun::number);
  return found != runs_.end() ? &*found : nullptr;
}

ListedRun* RunHistory::entry(int number) {
  const auto found = std::ranges::find(runs_, number, &ListedRun::number);
  return found != runs_.end() ? &*found : nullptr;
}

Shown RunHistory::page_of(const SnapshotPointer& run) const {
  const auto listed = std::ranges::find(runs_, run, &ListedRun::run);
  return listed != runs_.end() && listed->page ? *listed->page : model_.page_of(run);
}

int RunHistory::run_before(int number) const {
  const ListedRun* later = find(number);
  int of_same_kind = 0;
  for (const ListedRun& one : runs_) {
    if (later == nullptr || one.number >= number || !one.head.complete() ||
        (one.head.program() != nullptr) != (later->head.program() != nullptr))
      continue;
    if (is_same_program(one.head, later->head)) return one.number;
    // The sample, or whatever else was opened, is no "before" of another program that ran here.
    if (of_same_kind == 0 && (one.head.program() == nullptr || one.is_kept || !later->is_kept))
      of_same_kind = one.number;
  }
  return of_same_kind;
}

void RunHistory::add_measured(const SnapshotPointer& run) {
  // A program that never reached OpenCL has left no file, and nothing to compare.
  if (run->is_program() && model_.program_file().empty()) return;
  ListedRun& listed = *runs_.insert(runs_.begin(), {++runs_so_far_});
  listed.take(run);
  if (run->is_program()) {
    listed.path = model_.program_file();
    listed.is_kept = listed.path.parent_path() == runs_folder();
    if (listed.is_kept) write_to_index(listed);
    write_delay_.start(delay_before_writing);
  } else {
    keep_later(listed);
  }
  free_memory();
  Q_EMIT added(runs_so_far_);
  Q_EMIT changed();
}

int RunHistory::add_opened(const SnapshotPointer& run, const QString& name,
                           const std::filesystem::path& path) {
  auto listed = std::ranges::find_if(runs_, [&](const ListedRun& one) {
    return one.run ? is_same_recording(*one.run, *run) : one.is_kept && one.path == path;
  });
  if (listed == runs_.end())
    listed = runs_.insert(runs_.begin(), {.number = ++runs_so_far_, .name = name, .path = path});
  listed->take(run);
  listed->page.reset();
  const int number = listed->number;
  free_memory();
  Q_EMIT changed();
  return number;
}

void RunHistory::keep_later(ListedRun& listed) {
  listed.is_kept = true;
  listed.path = runs_folder() / (kept_stem("run-" + std::to_string(listed.number)) + ".cltare");
  pending_.push_back(listed.number);
  write_delay_.start(delay_before_writing);
}

void RunHistory::write_pending() {
  for (const int number : std::exchange(pending_, {})) {
    const ListedRun* listed = find(number);
    if (listed == nullptr) continue;
    Shown page = page_of(listed->run);
    page.dot_runs.clear();  // Each is kept by itself.
    const auto write = [this, page, copy = *listed](const Task& task) {
      QString trouble;
      try {
        if (make_runs_folder().empty())
          throw Failure(ErrorCode::write_failed,
                        "The folder " + in_quotes(runs_folder().string()) + " can't be written.");
        save_shown(copy.path, page);
        write_to_index(copy);
      } catch (const Failure& failure) {
        trouble = "Runs are not being kept. " + to_qt(failure.what());
      }
      task.post([this, trouble] {
        if (std::exchange(trouble_, trouble) != trouble) Q_EMIT changed();
      });
    };
    files_.start(write, TaskRunner::IfSuperseded::keep);
  }
  files_.start([this](const Task& task) { task.post([this] { drop_old_runs(); }); },
               TaskRunner::IfSuperseded::keep);
}

void RunHistory::drop_old_runs() {
  std::array<int, 2> counts{};
  std::uintmax_t bytes = 0;
  std::vector<int> old;
  for (const ListedRun& listed : runs_) {
    if (!listed.is_kept || !listed.name.isEmpty()) continue;
    const int count = ++counts.at(listed.head.program() != nullptr ? 1 : 0);
    const std::uintmax_t with_it = bytes + bytes_of(listed);
    if (count > 2 && listed.number != pinned_ && (count > most_of_a_kind || with_it > most_bytes)) {
      old.push_back(listed.number);
    } else {
      bytes = with_it;
    }
  }
  for (const int number : old) remove(number);
}

/// So that an afternoon of large traces doesn't fill the memory. Each can be read again.
void RunHistory::free_memory() {
  std::size_t events = 0;
  for (ListedRun& listed : runs_) {
    if (!listed.run) continue;
    events += listed.run->recording.events();
    // Any other holder would keep it in memory anyway.
    if (events > most_events && listed.run.use_count() == 1 && bytes_of(listed) > 0) listed.run.reset();
  }
}

void RunHistory::load(int number) {
  const ListedRun* listed = find(number);
  if (listed == nullptr || listed->run || std::ranges::count(loading_, number) > 0) return;
  loading_.push_back(number);
  const auto read = [this, number, path = listed->path](const Task& task) {
    std::optional<Shown> page;
    QString problem;
    try {
      const auto stop_if_asked = [&](double /*share*/) {
        if (task.should_stop()) throw Failure(ErrorCode::interrupted, "");
      };
      page = shown_from(std::get<Recording>(load_file(path, stop_if_asked)));
    } catch (const std::exception& error) {
      problem = to_qt(error_of(error).message);
    }
    task.post([this, number, page, problem] {
      std::erase(loading_, number);
      free_memory();
      if (ListedRun* found = entry(number); found != nullptr && page) {
        found->take(page->current);
        if (!page->current->is_program()) found->page = page;
      }
      Q_EMIT page ? changed() : failed(problem);
    });
  };
  files_.start(read, TaskRunner::IfSuperseded::keep);
}

void RunHistory::rename(int number, const QString& name) {
  ListedRun* listed = entry(number);
  if (listed == nullptr) return;
  listed->name = name.trimmed();
  if (listed->is_kept) {
    // Behind any write that is under way, which has the earlier name.
    files_.start([copy = *listed](const Task& /*task*/) { write_to_index(copy); },
                 TaskRunner::IfSuperseded::keep);
  } else if (listed->run) {
    keep_later(*listed);
  }
  Q_EMIT changed();
}

void RunHistory::remove(int number) {
  const ListedRun* listed = find(number);
  if (listed == nullptr) return;
  if (listed->is_kept)
    files_.start([copy = *listed](const Task& /*task*/) { delete_kept_run(copy); },
                 TaskRunner::IfSuperseded::keep);
  std::erase_if(runs_, [&](const ListedRun& one) { return one.number == number; });
  if (pinned_ == number) pinned_ = 0;
  Q_EMIT changed();
}

}  // namespace cltare

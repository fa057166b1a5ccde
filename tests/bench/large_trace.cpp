// Opening and painting large traces, which it makes up. Takes how many other calls go with each launch.
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <QApplication>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTemporaryDir>
#include <QTimer>

#include "core/io/clock.h"
#include "core/io/codec.h"
#include "core/io/frames.h"
#include "core/io/output_file.h"
#include "core/io/recording_file.h"
#include "core/model/text.h"
#include "core/system/own_files.h"
#include "ui/files/file_actions.h"
#include "ui/look/theme.h"
#include "ui/model/run_history.h"
#include "ui/model/window_model.h"
#include "ui/program/program_page.h"
#include "ui/timeline/timeline_view.h"

namespace cltare {
namespace {

/// Sets arguments and launches, from two lines in turn, and waits after every tenth launch.
class LoopMaker {
 public:
  explicit LoopMaker(int arguments) : arguments_(arguments) {}

  void write(std::size_t events, const std::function<void(std::string_view)>& sink) {
    sink(stream_header());
    batch_ = {{.names = {"clSetKernelArg", "clEnqueueNDRangeKernel", "clFinish", "step"},
               .threads = {{ThreadId{1}}},
               .queues = {{queue, 0}},
               .variants = {{.digest = 1}},
               .marks = {{.time = now_, .phase = Phase::program}},
               .accesses = {{.memory = MemoryId{1}, .is_last = true}}},
              RunInfo{Program{.arguments = {"loop"}, .stacks = Program::Stacks::on, .knows_memory = true}},
              {{.id = "gpu", .name = "GPU", .type = DeviceType::gpu}}};
    for (std::uint32_t line = 1; line <= launch_lines + 2; ++line) {
      batch_.locations.push_back({.module = "loop", .frames = {{"main", "loop.c", line}}});
      batch_.stacks.push_back({LocationId{line}, StackId{line > 1 ? 1U : 0U}});
    }
    for (std::size_t written = 0; written < events; batch_ = {}) {
      while (batch_.events() < 4000) add_launch();
      written += batch_.events();
      sink(encode(batch_));
    }
    batch_.marks = {{.time = now_, .phase = Phase::program, .is_end = true}};
    batch_.outcome = Outcome{};
    sink(encode(batch_));
  }

 private:
  static constexpr QueueId queue{1};
  /// The first stack is the caller of all, the second the wait's, and then come those of the launches.
  static constexpr std::uint32_t launch_lines = 2;

  Call& add_call(std::uint32_t name, Nanos length) {
    const Nanos begin = now_ + 30 + std::ssize(batch_.calls) * 7919 % 50;
    now_ = begin + length;
    return batch_.calls.emplace_back(
        Call{begin, now_, ThreadId{1}, NameId{name}, name > 1 ? queue : QueueId{}});
  }

  void add_launch() {
    for (int argument = 0; argument < arguments_; ++argument) add_call(1, 90);
    const CommandId id{++launches_};
    Call& launch = add_call(2, 2000);
    launch.command = id;
    launch.detail = DetailId{1};
    launch.stack = StackId{3 + launches_ % launch_lines};
    const auto queued = static_cast<std::uint64_t>(launch.begin + 500);
    const std::uint64_t start = std::max(queued + 4000, busy_until_ + 300);
    busy_until_ = start + 3000 + launches_ * 7919U % 900;
    batch_.commands.push_back(
        {.id = id, .queue = queue, .name = NameId{4}, .kind = CommandKind::kernel, .accesses = AccessId{1}});
    batch_.completions.push_back(
        {id, 0, static_cast<Nanos>(busy_until_) + 2000, {queued, queued + 900, start, busy_until_}});
    if (launches_ % 10 == 0) add_call(3, static_cast<Nanos>(busy_until_) + 1500 - now_).stack = StackId{2};
  }

  int arguments_;
  Batch batch_;
  Nanos now_ = second;
  std::uint64_t busy_until_ = 0;
  std::uint32_t launches_ = 0;
};

/// In a process of its own, so that the peak is this work's. `work` ends that process.
void measure(const char* name, std::size_t events, const std::function<void()>& work) {
  std::fflush(stdout);
  std::vector<Nanos> times;
  rusage usage{};
  for (int round = 0; round < 5; ++round) {
    const Nanos begin = host_time();
    const pid_t child = fork();
    if (child == 0) work();
    int status = 0;
    wait4(child, &status, 0, &usage);
    if (status != 0) throw Failure(ErrorCode::crash, std::string(name) + " failed.");
    times.push_back(host_time() - begin);
  }
  const Spread spread = spread_of(times);
  fmt::print("  {}: {} ({} to {}), at a peak of {:.1f} bytes an event\n", name,
             format_duration(spread.median), format_duration(spread.low), format_duration(spread.high),
             1024 * static_cast<double>(usage.ru_maxrss) / static_cast<double>(events));
}

Nanos frame_at_slowest_zoom(const SnapshotPointer& run) {
  SelectionModel selection;
  TimelineView view(selection);
  view.resize(1920, 400);
  QImage screen(view.size(), QImage::Format_RGB32);
  const Interval all = whole_span(*run);
  Nanos slowest = 0;
  for (Nanos length = all.length(); length > microsecond; length /= 3) {
    std::vector<Nanos> times;
    for (int place = 0; place < 15; ++place) {
      const Nanos from = all.begin + (all.length() - length) * place / 14;
      view.show_excerpt({run, {from, from + length}});
      const Nanos begin = host_time();
      view.render(&screen);
      times.push_back(host_time() - begin);
    }
    slowest = std::max(slowest, spread_of(times).median);
  }
  return slowest;
}

/// In turns, so that a slow spell of the machine hits both.
void time_frames(const SnapshotPointer& small, const SnapshotPointer& large) {
  std::vector<Nanos> small_times;
  std::vector<Nanos> large_times;
  for (int round = 0; round < 9; ++round) {
    small_times.push_back(frame_at_slowest_zoom(small));
    large_times.push_back(frame_at_slowest_zoom(large));
  }
  fmt::print("A frame at its slowest zoom: {} with {} events, and {} with {}\n",
             format_duration(spread_of(large_times).median), large->recording.events(),
             format_duration(spread_of(small_times).median), small->recording.events());
}

void time_live_trace() {
  QWidget window;
  WindowModel model;
  FileActions files(window, model);
  RunHistory history(model);
  ProgramPage page(model, files, history);
  page.resize(1340, 800);
  page.show();
  page.findChild<QLineEdit*>("Program")->setText(engine_program().replace_filename("cost_client").c_str());
  page.findChild<QLineEdit*>("Arguments")->setText("flood 10");
  page.findChild<QPushButton*>("Run program")->click();
  Nanos longest = 0;
  Nanos last_tick = host_time();
  QTimer timer;
  QObject::connect(&timer, &QTimer::timeout, [&] {
    longest = std::max(longest, host_time() - last_tick);
    last_tick = host_time();
    if (!model.program().is_running) QApplication::exit();
  });
  timer.start(5);
  QApplication::exec();
  const Recording& recording = model.program().current->recording;
  const QString last_line =
      page.findChild<QPlainTextEdit*>("Output")->toPlainText().trimmed().section('\n', -1);
  fmt::print("Live, {} events in 10 s, {} lost: the window paused for at most {}, and the program for {}\n",
             recording.events(), recording.heartbeat.value_or(Heartbeat{}).lost_records,
             format_duration(longest), format_duration(last_line.toLongLong()));
}

void run(int argc, char** argv) {
  const QTemporaryDir folder;
  const auto path = [&](std::size_t events) {
    return folder.filePath(QString::number(events)).toStdString();
  };
  const auto open = [&](std::size_t events) {
    return make_snapshot(std::get<Recording>(load_file(path(events))));
  };
  const int arguments = argc > 1 ? std::stoi(argv[1]) : 3;
  for (const std::size_t events : {10'000, 2'500'000, 10'000'000}) {
    save_stream(path(events), {file_kinds::recording},
                [&](const auto& sink) { LoopMaker(arguments).write(events, sink); });
    if (events < 1'000'000) continue;
    fmt::print("{} events\n", events);
    measure("opening", events, [&] {
      const SnapshotPointer opened = open(events);
      _exit(0);  // Before it is freed, which is no part of opening.
    });
    measure("cltare report", events, [&] {
      if (std::freopen("/dev/null", "w", stdout) != nullptr)
        execl(engine_program().c_str(), "cltare", "report", path(events).c_str(), nullptr);
      _exit(1);
    });
  }
  qputenv("XDG_CONFIG_HOME", folder.path().toUtf8());
  qputenv("XDG_STATE_HOME", folder.path().toUtf8());
  const QApplication application(argc, argv);
  apply_look();
  time_frames(open(10'000), open(10'000'000));
  time_live_trace();
}

}  // namespace
}  // namespace cltare

int main(int argc, char** argv) {
  try {
    cltare::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

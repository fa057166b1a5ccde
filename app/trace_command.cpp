#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "app/commands.h"
#include "app/job_steps.h"
#include "app/terminal.h"
#include "core/analysis/comparison/measures.h"
#include "core/io/codec.h"
#include "core/io/frames.h"
#include "core/io/recording_file.h"
#include "core/model/text.h"
#include "core/report/rerun.h"
#include "core/report/table.h"
#include "core/tracing/user_process.h"

namespace cltare {
namespace {

struct Traced {
  Recording recording;
  int status = 0;
  bool is_cut_short = false;  ///< By a crash or a stop.
};

/// Gives each run the same input, where that can be done.
class RepeatedInput {
 public:
  /// False for a pipe that a run has read from.
  [[nodiscard]] bool rewind() const {
    if (start_ >= 0) return lseek(STDIN_FILENO, start_, SEEK_SET) >= 0;
    const PipeState now = pipe_state();
    const auto is_drained = [](const PipeState& pipe) { return pipe.is_closed && pipe.bytes == 0; };
    return isatty(STDIN_FILENO) != 0 || (now.bytes >= pipe_.bytes && is_drained(now) == is_drained(pipe_));
  }

 private:
  struct PipeState {
    int bytes = 0;
    bool is_closed = false;
  };

  static PipeState pipe_state() {
    pollfd input{STDIN_FILENO};
    PipeState state{.is_closed = poll(&input, 1, 0) > 0};
    ioctl(STDIN_FILENO, FIONREAD, &state.bytes);
    return state;
  }

  off_t start_ = lseek(STDIN_FILENO, 0, SEEK_CUR);
  PipeState pipe_ = pipe_state();
};

/// `file` may be null. Throws Failure if nothing was recorded.
Traced trace_once(const Launch& launch, GrowingFile* file) {
  Recording recording;
  const auto keep = [&](const Batch& batch) {
    if (file != nullptr) file->add(batch);
    recording.append(batch);
  };
  const auto announce_end = [&] {
    const bool is_saved = file != nullptr && recording.outcome && !file->error();
    print_message("the recording has ended" +
                  (is_saved ? " and is whole in " + in_quotes(file->file().path().string()) : "") +
                  ". The program runs on, and the report follows when it ends");
  };
  const bool was_stopped = trace_program(launch, {.on_batch = keep, .on_recording_end = announce_end});
  if (recording.outcome->is_empty()) throw Failure(*recording.error());
  const int status = recording.outcome->exit_status.value_or(own_failure);
  const bool is_cut_short = was_stopped || !recording.complete();
  return {std::move(recording), status, is_cut_short};
}

/// Goes on from the `first` run, which `file` holds, and leaves the typical one there. A run that crashes
/// takes its place, since that is then the one to look at.
Traced trace_again(const Arguments& arguments, Traced first, GrowingFile& file, const RepeatedInput& input) {
  if (arguments.trace_runs > 1 && !input.rewind()) {
    print_message(
        "only one run was made, since it has used up its input, which is a pipe. Give that as a file, with < "
        "FILE");
    return first;
  }
  std::vector<std::string> runs;  // Encoded, they take a tenth of the memory.
  std::vector<Repeat> totals;
  Traced last = std::move(first);
  for (const int first_status = last.status; !last.is_cut_short && last.status == first_status;) {
    totals.push_back(as_repeat({last.recording, analyse(last.recording)}));
    runs.push_back(encode(last.recording));
    if (runs.size() == arguments.trace_runs) break;
    print_message(fmt::format("run {} of {}", runs.size() + 1, *arguments.trace_runs));
    std::ignore = input.rewind();
    try {
      last = trace_once(arguments.launch, nullptr);
    } catch (const Failure& failure) {
      print_message(failure.what());
      last = {{}, own_failure, true};
    }
  }
  if (runs.size() != arguments.trace_runs)
    print_message(fmt::format("run {} was cut short or ended with another status ({}), so no more were made",
                              runs.size() + 1, last.status));
  if (runs.empty()) return last;
  if (const Error* error = last.recording.error();
      error == nullptr || error->code == ErrorCode::interrupted) {
    std::vector<Nanos> walls(totals.size());
    std::ranges::transform(totals, walls.begin(), &Repeat::wall);
    std::string bytes =
        stream_header() + runs[std::ranges::find(walls, spread_of(walls).median) - walls.begin()];
    last.recording = std::get<Recording>(read_stream([&] { return std::exchange(bytes, {}); }));
    last.recording.repeats = totals;
  }
  file.start_again();
  file.write(encode(last.recording), true);
  return last;
}

/// The traces that a new one displaces. They are opened before it begins, and so stay readable.
class EarlierTraces {
 public:
  explicit EarlierTraces(const OutputFile& file)
      : latest_(opened(file.working_path() != file.path() ? file.path() : "")),
        older_(opened(file.previous_path())) {}

  /// The one to compare with. A first try at a fix often fails, so a good run outlasts a failed one as the
  /// previous trace.
  [[nodiscard]] std::optional<Recording> take_before(const OutputFile& file) const {
    std::optional<Recording> latest = read(latest_);
    if (!latest || has_succeeded(*latest) || file.kept_path().empty()) return latest;
    std::optional<Recording> older = read(older_);
    if (!older || !has_succeeded(*older) || !is_same_program(*older, *latest)) return latest;
    // This process still holds the lock of the file that is there.
    std::filesystem::remove(file.kept_path());
    save_recording(file.kept_path(), *older);
    return older;
  }

 private:
  static Descriptor opened(const std::filesystem::path& path) {
    return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  }

  static bool has_succeeded(const Recording& run) {
    return run.complete() && run.outcome->exit_status.value_or(0) == 0;
  }

  static std::optional<Recording> read(const Descriptor& file) {
    if (!file) return std::nullopt;
    FileContent content = read_stream([&] { return file.read_some().value_or(""); });
    auto* recording = std::get_if<Recording>(&content);
    return recording != nullptr ? std::optional(std::move(*recording)) : std::nullopt;
  }

  Descriptor latest_;
  Descriptor older_;
};

/// What has changed since the trace before. Empty if that is no comparable run of this program.
std::string change_since(const EarlierTraces& earlier, const OutputFile& file, const AnalysedRun& run) try {
  const std::optional<Recording> before = earlier.take_before(file);
  if (!before || !is_same_program(*before, run.recording)) return "";
  const std::optional<Rerun> rerun = describe_rerun({*before, analyse(*before)}, run);
  if (!rerun) return "";
  return "Since the run before: " + rerun->change + "\n" +
         (rerun->remarks.empty() ? "" : "  " + wrapped(join(rerun->remarks, " "), 2)) + "\n";
} catch (const std::exception&) {
  return "";  // The earlier file is damaged or too large, which takes nothing from this run's report.
}

void print_report(const Recording& recording, const Arguments& arguments, const GrowingFile& file,
                  const EarlierTraces& earlier) {
  constexpr std::size_t lines_of_messages = 4;
  try {
    const Analysis analysis = analyse(recording);
    const ShownRun run({recording, analysis});
    const std::string change = change_since(earlier, file.file(), run);
    const bool is_saved = !file.error() && file.file().is_regular();
    print_beside_program(
        "\n" + change +
        text_report(run, arguments, is_saved ? file.file().path().string() : "",
                    lines_of_a_screen - lines_of_messages - std::ranges::count(change, '\n')));
  } catch (const std::bad_alloc&) {
    print_message("there is not enough memory for the report");
  }
}

void announce_file(const OutputFile& file, const Recording& recording) {
  if (!file.kept_path().empty()) {
    print_message(fmt::format(
        "the trace before this one is kept as {0}. See what changed with `cltare compare {0} {1}`",
        in_quotes(file.kept_path().string()), in_quotes(file.path().string())));
  }
  const bool has_source = std::ranges::any_of(recording.locations, [](const Location& location) {
    return std::ranges::any_of(location.frames, [](const Frame& frame) { return !frame.source.empty(); });
  });
  print_message("saved to " + in_quotes(file.path().string()) +
                ", which `cltare report` and cltare-gui open. It holds " +
                (has_source ? "source lines and " : "no source lines, but ") + "the command line" +
                (file.is_regular() ? ", so only you can read it" : ""));
}

int trace_and_report(const Arguments& arguments) {
  const std::filesystem::path program = find_program(arguments.launch.program.arguments.front(), {}, {});
  GrowingFile file =
      arguments.output ? *open_output(arguments) : announced(GrowingFile::named_after(program, {}));
  const EarlierTraces earlier(file.file());
  const RepeatedInput input;
  Traced traced;
  try {
    traced = trace_once(arguments.launch, &file);
  } catch (const Failure&) {
    if (!file.has_calls()) file.discard();
    throw;
  }
  if (arguments.trace_runs) traced = trace_again(arguments, std::move(traced), file, input);
  print_report(traced.recording, arguments, file, earlier);
  if (file.error()) throw Failure(*file.error());
  announce_file(file.file(), traced.recording);
  return traced.status;
}

}  // namespace

int trace_command(const Arguments& arguments) {
  return beside_program([&] { return trace_and_report(arguments); });
}

}  // namespace cltare

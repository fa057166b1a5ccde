#include "core/report/sample_words.h"

#include <fmt/format.h>

#include "core/model/text.h"

namespace cltare {
namespace {

bool does_own_code_matter(const Analysis& analysis) {
  constexpr Nanos least_time = 200 * millisecond;
  constexpr double least_share = 0.25;
  Nanos running = 0;
  for (const OwnCode& row : analysis.own_code)
    running = bounded_sum(running,
                          std::min(Interval{row.asleep + row.tracing, row.time}.length(), row.device_idle));
  return (running >= least_time && fraction(running, analysis.total.overall.wall()) >= least_share) ||
         std::ranges::any_of(analysis.findings,
                             [](const Finding& one) { return one.remedy() == Remedy::speed_up_own_code; });
}

void add_note_on_turns(const AnalysedRun& run, std::vector<std::string>& notes) {
  constexpr double least_share = 0.05;
  const auto share_of = [](const ProcessTotal& one) {
    return fraction(bounded_sum(one.waited, one.shared), one.budget.wall());
  };
  const std::vector<ProcessTotal>& all = run.analysis.processes;
  const auto worst = std::ranges::max_element(all, {}, share_of);
  if (worst == all.end() || share_of(*worst) < least_share) return;
  const bool waits = worst->waited >= worst->shared;
  notes.push_back(fmt::format(
      waits ? fmt::runtime("The processes take turns on a device: for {1} ({2} of its time), {0} "
                           "had work ready while only another's ran.")
            : fmt::runtime("The processes compete for a device: for {1} ({2} of its time), {0} had work "
                           "under way beside another's. Its commands' times include the waits for its turn."),
      process_name(run, worst->id), format_duration(std::max(worst->waited, worst->shared)),
      format_percent(fraction(std::max(worst->waited, worst->shared), worst->budget.wall()))));
}

}  // namespace

std::string function_label(const SiteTable& sites, SiteId site) {
  const std::string& name = sites.function_name(site);
  if (name != "<module>") return printable(name);
  // A package is known by its folder.
  return "top level of " + printable(base_name(replaced(sites[site].frame->file, "/__init__.py", "")));
}

std::string_view describe_state(Sample::State state) {
  constexpr auto words = word_list("running", "in the system", "waiting for a core", "blocked", "asleep",
                                   "waiting for a thread", "waiting for input");
  return words.at(static_cast<std::size_t>(state));
}

std::string process_name(const AnalysedRun& run, std::uint32_t process) {
  const std::vector<ProcessTotal>& all = run.analysis.processes;
  const auto found = std::ranges::find(all, process, &ProcessTotal::id);
  const ProcessInfo* info = found != all.end() ? found->info : nullptr;
  if (info != nullptr && info->rank) return fmt::format("rank {}", *info->rank);
  if (info == nullptr || info->arguments.empty()) return fmt::format("process {}", system_id_of(process));
  const auto script =
      std::ranges::find_if(info->arguments, [](const std::string& word) { return word.ends_with(".py"); });
  return fmt::format("{} ({})",
                     printable(base_name(script != info->arguments.end() ? *script : info->arguments[0])),
                     system_id_of(process));
}

std::string thread_name(const AnalysedRun& run, ThreadId thread) {
  const Thread* own = run.recording.thread(thread);
  if (own == nullptr || run.analysis.processes.size() < 2)
    return fmt::format("thread {}", static_cast<std::uint32_t>(thread));
  const auto number =
      std::ranges::count(run.recording.threads.data(), own + 1, own->process, &Thread::process);
  return process_name(run, own->process) + (number > 1 ? fmt::format(", thread {}", number) : "");
}

std::vector<std::string> notes_on_samples(const AnalysedRun& run) {
  constexpr double least_lost_share = 0.01;
  const auto& [recording, analysis] = run;
  std::vector<std::string> notes;
  const Program::Sampling sampling = recording.program()->sampling;
  if (sampling == Program::Sampling::forbidden && does_own_code_matter(analysis)) {
    notes.emplace_back(
        "Your own code's functions can't be named, since this system forbids perf events, which "
        "`sudo sysctl kernel.perf_event_paranoid=2` allows until it restarts.");
  }
  if (sampling == Program::Sampling::refused && does_own_code_matter(analysis)) {
    notes.emplace_back(
        "Your own code's functions can't be named, since perf events were refused, as they are in a "
        "container that was started without `--cap-add PERFMON`, or with too low a `ulimit -l`.");
  }
  const auto lost = static_cast<std::int64_t>(
      std::min<std::uint64_t>(recording.heartbeat ? recording.heartbeat->lost_samples : 0, latest_time));
  if (lost > 0 && fraction(lost, lost + std::ssize(recording.samples)) >= least_lost_share) {
    notes.push_back("Sampling lost " + format_count(lost, "event") +
                    " that cltare was too late to read, so the functions' times may be too short.");
  }
  if (const Nanos time = unplaced_system_time(analysis.samples);
      time >= 100 * millisecond && 10 * time >= analysis.total.overall.wall()) {
    notes.push_back("Your own code spent " + format_duration(time) +
                    " in system calls whose lines an ordinary user's samples can't "
                    "see, unless `sudo sysctl kernel.perf_event_paranoid=1` allows that.");
  }
  add_note_on_turns(run, notes);
  return notes;
}

}  // namespace cltare

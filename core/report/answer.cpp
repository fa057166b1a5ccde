#include "core/report/answer.h"

#include <fmt/format.h>

#include <cmath>

#include "core/analysis/budgets/job_figures.h"
#include "core/model/text.h"
#include "core/report/finding_words.h"
#include "core/report/program_summary.h"
#include "core/report/summary.h"
#include "core/workload/description.h"

namespace cltare {
namespace {

std::string share_of(const Budget& budget, Nanos time) {
  return format_percent(fraction(time, budget.wall()));
}

/// The bar to speak of, and " on H100" if that is not the whole job's budget. The plain CPU has no overhead,
/// and saying only that would deny what the other device's bar shows.
std::pair<const Budget*, std::string> budget_with_overhead(const Recording& recording,
                                                           const Budgets& budgets) {
  DeviceIndex device = budgets.last_device;
  if (device == no_device) return {&budgets.overall, ""};
  if (recording.devices[device].type == DeviceType::host || budgets.devices[device].overhead() == 0) {
    const auto most = std::ranges::max_element(budgets.devices, {}, &Budget::overhead);
    if (most->overhead() > 0) device = static_cast<DeviceIndex>(most - budgets.devices.begin());
  }
  // Devices can take turns at being last, and then the job's budget is no one device's.
  const Budget& budget = budgets.devices[device];
  const bool is_jobs =
      share_of(budget, budget.overhead()) == share_of(budgets.overall, budgets.overall.overhead());
  return {&budget, is_jobs ? "" : " on " + recording.device_name(device)};
}

/// ", mostly upload".
std::string lead_of(const Budget& budget) {
  const auto largest = budget.largest_overhead();
  if (!largest) return "";
  return (2 * budget[*largest] > budget.overhead() ? ", mostly " : ", led by ") +
         segment_name(*largest, false);
}

/// "4% compute". Until a device has given its timestamps, its compute is not known to be zero.
std::string describe_work_share(const Budget& budget) {
  using enum Category;
  return budget[wait] > budget[compute] ? share_of(budget, budget[wait]) + " waiting for a device"
                                        : share_of(budget, budget[compute]) + " compute";
}

/// "87% compile, <1% compute".
std::string describe_first(const Recording& recording, const Budgets& budgets) {
  const auto [budget, place] = budget_with_overhead(recording, budgets);
  const auto largest = budget->largest_overhead();
  if (!largest) return describe_work_share(*budget);
  return fmt::format("{} {}, {}{}", share_of(*budget, (*budget)[*largest]), segment_name(*largest, false),
                     describe_work_share(*budget), place);
}

/// "48% overhead, mostly upload". It names the device unless that one's bar is the whole job's.
std::string describe_overhead(const Recording& recording, const Budgets& budgets) {
  const auto [budget, place] = budget_with_overhead(recording, budgets);
  if (budget->overhead() == 0) return describe_work_share(*budget);
  return share_of(*budget, budget->overhead()) + " overhead" + place + lead_of(*budget);
}

KeyFigure speed_figure(const AnalysedRun& job) {
  const Plan* plan = job.recording.job();
  const auto& steady = job.analysis.steady;
  const auto rate = plan != nullptr && steady ? job_gflops(*plan, *steady) : std::nullopt;
  if (!rate) return {"Speed"};
  return {"Speed", format_number(*rate) + " GFLOP/s", "with all overhead counted"};
}

/// "8.97 ms ±3%".
std::string typical_time(const Steady& steady, const char* after_time) {
  const Spread& spread = steady.spread;
  const Nanos time = steady.typical.overall.wall();
  const double half_range = fraction(spread.upper_quartile - spread.lower_quartile, 2 * time);
  // Past this, a percentage says less than the two ends do.
  constexpr double widest_half_range = 0.5;
  if (half_range > widest_half_range)
    return format_duration(spread.lower_quartile) + " to " + format_duration(spread.upper_quartile) +
           after_time;
  return format_duration(time) +
         (spread.count > 1 ? " ±" + format_fixed(std::ceil(100 * half_range), 0) + "%" : "") + after_time;
}

/// "71% compile, 20% own code".
std::string describe_largest(const Budget& with_tracing) {
  constexpr double least_share_to_mention = 0.05;
  const Budget budget = with_tracing.without_tracing();
  auto ranked = all_categories;
  std::ranges::stable_sort(ranked, std::greater{}, [&](Category category) { return budget[category]; });
  const auto part = [&](Category category) {
    return share_of(budget, budget[category]) + " " + segment_name(category, false);
  };
  return part(ranked[0]) +
         (fraction(budget[ranked[1]], budget.wall()) >= least_share_to_mention ? ", " + part(ranked[1]) : "");
}

std::vector<KeyFigure> loop_figures(const Analysis& analysis, const Loop& loop, KeyFigure whole) {
  const Budget& all = analysis.total.overall;
  const Budget& typical = loop.later.typical.overall;
  const bool follows_another = std::ranges::any_of(analysis.loops, [&](const Loop& other) {
    return other.extent.end <= loop.extent.begin && 10 * other.span > loop.span;
  });
  const std::string name = follows_another ? "main loop" : "loop";
  std::string detail = describe_largest(typical);
  if (detail.find(segment_name(Category::compute, false)) == std::string::npos &&
      typical[Category::wait] == 0)
    detail += ", " + describe_work_share(typical);
  // A few long iterations can have much of a loop's time.
  constexpr double least_excess = 1.25;
  if (fraction(loop.span, loop.count()) > least_excess * static_cast<double>(typical.wall()))
    detail += "; " + format_duration(loop.span) + " in all";
  whole.detail = describe_work_share(all) + ", " + share_of(all, all.overhead()) + " overhead";
  return {{"Before the " + name, format_duration(loop.before.overall.wall()),
           describe_largest(loop.before.overall)},
          {fmt::format("The {}, {}", name, format_count(loop.count(), "time")),
           typical_time(loop.later, " each"), detail},
          whole};
}

std::vector<KeyFigure> program_figures(const AnalysedRun& run) {
  using enum Category;
  const Budget& all = run.analysis.total.overall;
  const bool is_untimed = all[wait] > all[compute];
  const Nanos work = all[is_untimed ? wait : compute];
  KeyFigure kernels{is_untimed ? "Waiting for devices" : "Kernels computed for", format_duration(work),
                    share_of(all, work) + " of the time" + (is_untimed ? ", with no timestamps" : "")};
  if (const std::string why = why_no_kernel_ran(run); !why.empty() && run.recording.outcome)
    kernels = {"Kernels", is_fully_recorded(run.recording) ? "None ran" : "None seen", why};
  const bool is_part = run.recording.program()->is_recorded_in_part() ||
                       std::ranges::any_of(run.recording.gaps(), &Gap::ends_recording);
  const std::string doubt =
      !run.recording.gaps().empty() && !is_part && work > 0 ? "; some may be missing" : "";
  const KeyFigure whole{is_part                 ? "The recorded part took"
                        : run.recording.outcome ? "The program took"
                                                : "The program so far",
                        format_duration(all.wall()),
                        share_of(all, all[host] - all.tracing()) + " of it in its own code"};
  if (const Loop* loop = run.analysis.main_loop(); loop != nullptr && work > 0) {
    std::vector<KeyFigure> figures = loop_figures(run.analysis, *loop, whole);
    figures.back().detail += doubt;
    return figures;
  }
  kernels.detail += doubt;
  return {whole,
          kernels,
          {"OpenCL's overhead", format_duration(all.overhead()),
           share_of(all, all.overhead()) + " of the time" + lead_of(all)}};
}

/// It takes the last figure's place. With nothing to save, the wall time gets cltare's own share.
void add_prediction(const AnalysedRun& run, std::vector<KeyFigure>& figures) {
  constexpr double least_share_to_mention = 0.02;
  const Analysis& analysis = run.analysis;
  const auto& [untraced, fixed] = analysis.prediction;
  const Nanos wall = analysis.total.overall.wall();
  const bool has_cost = fraction(analysis.tracing_cost(), wall) >= least_share_to_mention;
  if (fixed && *fixed < untraced && run.recording.outcome && is_fully_recorded(run.recording)) {
    figures.back() = {"With the changes",
                      format_duration(untraced) + " → " + format_prediction(*fixed, untraced - *fixed),
                      format_duration(untraced) != format_duration(wall)
                          ? "predicted; with tracing, it took " + format_duration(wall)
                          : "predicted"};
  } else if (has_cost) {
    const auto whole = std::ranges::find(figures, format_duration(wall), &KeyFigure::value);
    if (whole != figures.end() && is_fully_recorded(run.recording))
      whole->detail = (tracing_costs_more(run) ? "over " : "") +
                      share_of(analysis.total.overall, analysis.tracing_cost()) + " tracing, " +
                      whole->detail;
  }
}

KeyFigure own_events_figure(const Analysis& analysis) {
  const Budget& covered = analysis.own_timing->covered;
  const Budget rest = analysis.total.overall.without(covered);
  return {"Your events say", format_duration(covered.wall()),
          "the other " + format_duration(rest.wall()) + " is " + describe_parts(rest)};
}

}  // namespace

KeyFigure first_result_figure(const AnalysedRun& job) {
  const auto& [recording, analysis] = job;
  if (!recording.run || analysis.total.overall.wall() == 0) return {"First result"};
  const Budgets& budgets = analysis.first ? *analysis.first : analysis.total;
  std::string caption = analysis.first ? "First result" : "No result after";
  if (analysis.first && recording.run->start != Start::new_process)
    caption += recording.run->start == Start::cold ? ", from cold" : ", warm";
  return {caption, format_duration(budgets.overall.wall()), describe_first(recording, budgets)};
}

std::string later_caption(const Recording& job) {
  const Plan plan = job.job() != nullptr ? *job.job() : Plan{};
  return "Each later " + std::string(plan.batch > 1 ? "batch" : facts_of(plan).noun);
}

KeyFigure later_figure(const AnalysedRun& job) {
  KeyFigure figure{later_caption(job.recording)};
  const auto& steady = job.analysis.steady;
  if (!steady) return {figure.caption, "", job.recording.complete() ? "This job has no repeats" : ""};
  figure.value = typical_time(*steady, "");
  if (steady->spread.is_noisy()) figure.caption += " (noisy)";
  figure.detail = describe_overhead(job.recording, steady->typical);
  return figure;
}

KeyFigure second_device_figure(const AnalysedRun& job, const SplitCurve& curve) {
  const Recording& recording = job.recording;
  if (recording.job() == nullptr || recording.devices.size() != 2) return speed_figure(job);
  const std::string question = "Does " + recording.device_name(1) + " help?";
  const std::string first = recording.device_name(0);
  const auto [help, best, alone] = curve.verdict();
  if (curve.points().empty()) return {question, "Not measured", "That takes a finished run with repeats"};
  if (help == SplitVerdict::Help::unknown)
    return {question, "Not measured",
            alone != nullptr ? "It has had no rows yet" : first + " has not run alone"};
  if (help != SplitVerdict::Help::yes)
    return {question, help == SplitVerdict::Help::no ? "No" : "Not so far",
            "Nothing clearly beats " + first + " alone"};
  const std::string split = describe_split(recording, best->percent);
  if (alone == nullptr || alone->time <= best->time) return {question, "Yes", "The best is " + split};
  return {question, "Yes", split + " is " + describe_change(alone->time, best->time)};
}

std::vector<KeyFigure> key_figures(const ShownRun& run) {
  if (run.recording.program() == nullptr)
    return {first_result_figure(run.first), later_figure(run), second_device_figure(run, run.curve)};
  std::vector<KeyFigure> figures = program_figures(run);
  add_prediction(run, figures);
  if (run.analysis.own_timing) figures.push_back(own_events_figure(run.analysis));
  return figures;
}

std::vector<KeyFigure> blank_program_figures() {
  return {{"The program took"}, {"Kernels computed for"}, {"OpenCL's overhead"}};
}

std::string headline(const ShownRun& run) {
  std::vector<std::string> sentences;
  for (const Finding& finding : run.analysis.findings) {
    if (const auto* unseen = std::get_if<evidence::UnseenWork>(&finding.evidence))
      sentences.push_back("Some work may be missing: " + describe_first_gap(*unseen) + ".");
  }
  if (const std::string why = run.recording.program() != nullptr ? why_no_kernel_ran(run) : "";
      !why.empty()) {
    const std::string time = format_duration(run.analysis.total.overall.wall());
    sentences.push_back(is_fully_recorded(run.recording)
                            ? fmt::format("No kernel ran in the {} that the program took. {}.", time, why)
                            : fmt::format("No kernel was seen in the {} that were recorded. {}.", time, why));
    return join(sentences, " ");
  }
  for (const auto& [caption, value, detail] : key_figures(run)) {
    if (value.empty()) continue;
    sentences.push_back(
        fmt::format("{}{} {} ({}).", caption, caption.ends_with('?') ? "" : ":", value, detail));
  }
  return run.analysis.total.overall.wall() == 0 ? "Nothing was timed." : join(sentences, " ");
}

std::string describe_change(Nanos before, Nanos after) {
  constexpr double least_factor = 2;
  constexpr double largest_factor = 100;
  if (before == after) return "the same";
  if (before == 0 || after == 0) return before == 0 ? "new" : "gone";
  const bool is_faster = after < before;
  const double factor = is_faster ? fraction(before, after) : fraction(after, before);
  if (factor < least_factor)
    return format_percent(fraction(std::abs(after - before), before)) + (is_faster ? " faster" : " slower");
  return (factor > largest_factor ? "over 100×" : format_factor(factor)) +
         (is_faster ? " as fast" : " as long");
}

std::string describe_point(const SplitPoint& point) {
  constexpr auto ages = word_list("", ", in turn with the search's other splits",
                                  ", before the search, so it no longer counts");
  const std::string_view when = point.has_other_cores
                                    ? ", on another number of cores"
                                    : ages.at(std::min<std::size_t>(static_cast<std::size_t>(point.age), 2));
  return fmt::format(
      "{} on the first device: {}{}\nThe middle half of {} took {} to {}", format_share(point.percent),
      format_duration(point.time), when, format_count(static_cast<std::int64_t>(point.spread.count), "time"),
      format_duration(point.spread.lower_quartile), format_duration(point.spread.upper_quartile));
}

std::string describe_split(const Recording& job, double percent) {
  if (percent <= 0 || percent >= 100) return job.device_name(percent > 0 ? 0 : 1) + " alone";
  return format_share(percent) + " on " + job.device_name(0);
}

std::string describe_parts(const Budget& budget) {
  constexpr double most = 0.8;
  std::vector<Segment> parts = budget.segments();
  std::ranges::stable_sort(parts, std::greater{}, &Segment::time);
  const auto share = [&](const Segment& part) { return fraction(part.time, budget.wall()); };
  const auto name = [](const Segment& part) { return segment_name(part.category, part.inferred); };
  if (parts.empty()) return "nothing";
  if (share(parts[0]) >= most) return "mostly " + name(parts[0]);
  return fmt::format("{} {} and {} {}", format_percent(share(parts[0])), name(parts[0]),
                     format_percent(share(parts[1])), name(parts[1]));
}

}  // namespace cltare

#include "core/report/inspection_words.h"

#include <fmt/format.h>

#include "core/model/short_name.h"
#include "core/model/text.h"
#include "core/workload/description.h"

namespace cltare {
namespace {

/// Rounded up, since it is given as a bound.
std::string format_error(double error) {
  return fmt::format("{:.1e}", error * 1.05);
}

std::string compare_speed(Nanos before, Nanos after) {
  return fraction(after, before) < 1.005 ? format_factor(fraction(before, after)) + " as fast"
                                         : format_factor(fraction(after, before)) + " as slow";
}

std::string advice_on_local_size(const Grid& grid) {
  if (grid.local[0] == 0) return "Pass NULL as the local size, which leaves it to the driver.";
  return "Launch it with a local size of " + format_sides(grid.local) +
         ", which must divide the global size of every launch.";
}

std::string advice_on_swapped_launch(const CapturedLaunch& launch, const std::optional<Grid>& local) {
  return "Swap the first two numbers of the launch's global size and offset. " +
         (local                            ? advice_on_local_size(*local)
          : launch.swap_keeps_local_size() ? "Keep the local size."
                                           : "Swap them in the local size too.");
}

KernelAdvice words_for_change(const Inspection& inspection, const KernelFinding& finding) {
  using enum KernelFinding::Kind;
  const Experiment& experiment = *finding.experiment;
  const std::optional<Grid>& local = experiment.change.local;
  const std::string option =
      "Add " + printable(experiment.change.added_options) + " to the build's options. ";
  switch (finding.kind) {
    case swap:
      return {"strided-access", "swap-dimensions", "Swap the two dimensions",
              "With dimensions 0 and 1 swapped",
              "Swap 0 and 1 in the kernel's get_global_id and its like. " +
                  advice_on_swapped_launch(inspection.launch, local)};
    case local_size:
      return {"work-size", "set-local-size", "Change the local size",
              "With " + describe_change(experiment.change), advice_on_local_size(local.value_or(Grid{}))};
    case optimiser:
      return {"build-options", "optimise", "Turn the optimiser on", "Without -cl-opt-disable",
              "Remove -cl-opt-disable from the build's options."};
    case single_constants:
      return {"double-precision", "single-precision-constants", "Make the constants floats",
              "With its constants as floats",
              option +
                  "Or write 0.5f for 0.5 in this kernel, since the option changes the program's other "
                  "kernels too."};
    case relaxed_maths:
      return {
          "build-options", "relax-maths", "Allow relaxed maths", "With relaxed maths",
          option +
              "It lets the compiler assume that there is no NaN or infinity, and reorder sums, which undoes "
              "a compensated one. That holds for the program's other kernels too."};
    default: break;
  }
  const std::string name =
      short_name(experiment.other_device.value_or(DeviceInfo{}), {&inspection.device, 1});
  return {"unused-device",
          "use-other-device",
          "Run it on " + name,
          "On " + name + ", where a launch with all its transfers took " +
              format_duration(experiment.with_transfers),
          "Choose " + full_label(experiment.other_device.value_or(DeviceInfo{})) +
              " for this kernel's context and queue.",
          finding.needs_resident_data ? "That gains only if the data stays on that device for many launches."
                                      : ""};
}

KeyFigure figure_of_launch(const Inspection& inspection) {
  const CapturedLaunch& launch = inspection.launch;
  std::string share = std::to_string(launch.launches) + (launch.launches == 1 ? " launch" : " launches");
  if (launch.program_time > 0 && launch.all_launches_time > 0)
    share = format_percent(std::min(fraction(launch.all_launches_time, launch.program_time), 1.0)) +
            " of your program, over " + share;
  return {"In your program", launch.time > 0 ? format_duration(launch.time) : "not timed", share};
}

KeyFigure figure_of_edit(const Experiment& edited, const Experiment& original, bool is_checked) {
  const std::string caption = "With " + name_of(edited);
  if (edited.rejection) return {caption, "Failed", "It gave no result."};
  const std::string times =
      format_duration(original.best_estimate()) + " → " + format_duration(edited.best_estimate());
  // Where even the original gives another result, the edit's says nothing.
  if (!edited.has_right_result() && original.has_right_result())
    return {caption, "Wrong result", printable(edited.agreement.difference)};
  if (!is_checked) return {caption, times, "but its result can't be checked"};
  const bool is_clear = is_clearly_faster(edited, original) || is_clearly_faster(original, edited);
  const std::string speed = compare_speed(original.best_estimate(), edited.best_estimate());
  // Nothing says that an edit's small difference is one of rounding.
  const bool shows_element = !edited.edited_file.empty() && edited.agreement.match == Agreement::Match::close;
  return {caption, times,
          speed + (is_clear ? ", " : " (may be noise), ") + describe_result(edited) +
              (shows_element ? ", but not the same: " + printable(edited.agreement.difference) : "")};
}

void add_notes_on_counts(std::vector<std::string>& notes, const Inspection& inspection) {
  if (!inspection.why_uncounted.empty())
    notes.push_back("Its lines were not counted, since " + printable(inspection.why_uncounted) + ".");
  if (inspection.counts && (inspection.limits.gbps == 0 || inspection.limits.gflops == 0))
    notes.emplace_back("The device's limits could not be measured, so the counts were not judged.");
  if (inspection.counts && !inspection.counts->uncounted_calls.empty())
    notes.push_back("The counts leave out the work of " +
                    printable(join(inspection.counts->uncounted_calls, ", ")) + ".");
}

void add_notes_on_untried(std::vector<std::string>& notes, const Inspection& inspection,
                          const Experiment& original, const KernelVerdict& verdict) {
  const CapturedLaunch& launch = inspection.launch;
  if (launch.needs_exact_maths)
    notes.emplace_back(
        "Relaxed maths was not tried, since the source seems to rely on NaN, infinity or a compensated sum.");
  if (launch.has_source() && launch.uses_groups)
    notes.emplace_back(
        "No other local size was tried, since the kernel may depend on its work-groups or local memory.");
  for (const Experiment& one : inspection.experiments) {
    if (one.has_right_result() && one.finals.size() < Contender::least_rounds &&
        !is_clearly_faster(one, original) && fraction(one.best_estimate(), original.best_estimate()) < 0.75 &&
        verdict.best == nullptr) {
      notes.push_back(in_quotes(name_of(one)) +
                      " may be faster, but the time ran out before that was confirmed.");
      break;
    }
  }
  if (inspection.untried > 0) {
    notes.push_back(
        format_count(inspection.untried, "more change") + " went untried" +
        (inspection.was_stopped ? ", since it was stopped." : ", for lack of time. Give it more seconds."));
  }
}

}  // namespace

KernelAdvice advice_for(const Inspection& inspection, const KernelFinding& finding) {
  KernelAdvice cause = finding.cause && inspection.counts
                           ? advice_for_cause(inspection, *inspection.counts, *finding.cause)
                           : KernelAdvice{};
  if (finding.experiment == nullptr) {
    cause.saving =
        finding.saving ? "up to " + format_prediction(*finding.saving, *finding.saving) : "not measured";
    return cause;
  }
  KernelAdvice words = words_for_change(inspection, finding);
  if (finding.cause) {
    words.id = cause.id;
    words.evidence = cause.evidence + " " + words.evidence;
  }
  const Experiment& experiment = *finding.experiment;
  const std::string speed = compare_speed(inspection.original()->best_estimate(), experiment.best_estimate());
  const Agreement& agreement = experiment.agreement;
  words.evidence +=
      ", the kernel measured " + speed +
      (agreement.match == Agreement::Match::same
           ? ", with the same result."
           : ". Its rounding changed, by up to " + format_error(agreement.largest_error) + " of a value.");
  words.advice = std::string(trimmed(words.advice)) + " The result was checked only for this launch's data.";
  words.saving = !finding.saving ? speed
                                 : (words.condition.empty() ? "about " : "up to ") +
                                       format_prediction(*finding.saving, *finding.saving);
  return words;
}

std::string describe_lack_of_advice(const Inspection& inspection) {
  if (inspection.experiments.empty()) return "Nothing has been tried yet.";
  if (!is_checked(inspection))
    return "No change is advised, since none could be checked against your program's result.";
  const KernelVerdict verdict = verdict_of(inspection);
  if (verdict.edited != nullptr && !verdict.edited->has_right_result())
    return "Your edit doesn't give your program's result, so its time doesn't count.";
  if (verdict.roofline && verdict.roofline->is_near_limit()) {
    return "Nothing to change: it is near this device's limit. Only " +
           std::string(verdict.limit == KernelVerdict::Limit::memory ? "moving fewer bytes"
                                                                     : "doing fewer operations") +
           " would make it much faster.";
  }
  if (verdict.roofline && verdict.time < launch_time_floor)
    return "This launch is too short to gain much. Give each launch more work, and make fewer.";
  if (verdict.roofline) {
    return std::string(verdict.edited != nullptr            ? "Your edit was measured"
                       : inspection.experiments.size() == 1 ? "No change was tried"
                                                            : "No change is clearly faster") +
           ", and the counts show no single cause. Its time may go to integer work, to branches and "
           "barriers, or to steps that each wait for the one before.";
  }
  if (inspection.experiments.size() == 1) return "No change was tried.";
  return "None of these changes is clearly faster. That doesn't say that the kernel's own code couldn't be.";
}

std::string describe_launch(const CapturedLaunch& launch) {
  return fmt::format("launch {} of {}{} · {} work-items{} · {} of buffers", launch.number, launch.launches,
                     launch.site.empty() ? "" : ", from " + printable(launch.site),
                     format_sides(launch.grid.global),
                     launch.grid.local[0] > 0 ? " in groups of " + format_sides(launch.grid.local) : "",
                     format_bytes(launch.bytes()));
}

std::string name_of(const Experiment& experiment) {
  if (!experiment.edited_file.empty()) {
    return printable(base_name(experiment.edited_file)) +
           (experiment.change.swaps_dimensions ? " and swapped sizes" : "");
  }
  if (experiment.other_device) return "On " + short_name(*experiment.other_device, {});
  std::string name =
      replaced(replaced(describe_change(experiment.change), relaxed_maths_option, "relaxed maths"),
               single_constants_option, "float constants");
  name = replaced(name, "constants relaxed", "constants, relaxed");
  name = replaced(name, "dimensions swapped, ", "swapped, ");
  if (name[0] >= 'a' && name[0] <= 'z') name[0] = static_cast<char>(name[0] - 'a' + 'A');
  return name;
}

std::string describe_result(const Experiment& experiment) {
  if (experiment.rejection) return "failed: " + printable(split(experiment.rejection->message, '\n').front());
  const Agreement& agreement = experiment.agreement;
  if (agreement.match == Agreement::Match::same) return "same result";
  return agreement.match == Agreement::Match::close ? "result within " + format_error(agreement.largest_error)
                                                    : "result differs: " + printable(agreement.difference);
}

std::string describe_agreement(const Agreement& agreement, bool has_changed_memory) {
  const std::string varies =
      agreement.varies ? " This kernel's own runs differ from each other, as through atomics or a race." : "";
  if (agreement.match == Agreement::Match::same) {
    return has_changed_memory
               ? "The result is your program's own, bit for bit."
               : "The launch changed no memory, in your program or here, so its work can't be checked. "
                 "Capture its first launch instead.";
  }
  if (agreement.match == Agreement::Match::differs)
    return "The result is not your program's: " + printable(agreement.difference) + "." + varies;
  return fmt::format(
      "The result is your program's within {} of a value, where the tolerance is {:.0e} for float and {:.0e} "
      "for double.{}",
      format_error(agreement.largest_error), float_tolerance, double_tolerance, varies);
}

std::vector<KeyFigure> key_figures(const Inspection& inspection, const Inspection* edit) {
  std::vector<KeyFigure> figures{figure_of_launch(inspection)};
  const Experiment* original = inspection.original();
  if (original == nullptr) return figures;
  figures.push_back({"Replayed", format_duration(original->best_estimate()),
                     "on " + short_name(inspection.device, {}) + ", " + describe_result(*original)});
  const KernelVerdict verdict = verdict_of(inspection);
  const Experiment* rival = edit != nullptr && edit->original() != nullptr ? edit->original() : original;
  if (verdict.edited != nullptr)
    figures.push_back(figure_of_edit(*verdict.edited, *rival, is_checked(inspection)));
  if (verdict.roofline) figures.push_back(figure_of_limit(*verdict.roofline, verdict, inspection.limits));
  if (verdict.best != nullptr) {
    figures.push_back(figure_of_edit(*verdict.best, *original, true));
    figures.back().caption = "With the changes";
  }
  return figures;
}

std::vector<std::string> notes_on(const Inspection& inspection) {
  const CapturedLaunch& launch = inspection.launch;
  std::vector<std::string> notes;
  if (!launch.has_source()) {
    notes.emplace_back(
        "The program gave the driver no source, so this kernel can't be changed or split. If it loads a "
        "binary from a cache of its own, capture it again with --cold, or with that cache removed.");
  }
  const Experiment* original = inspection.original();
  if (original == nullptr) return notes;
  if (original->agreement.match != Agreement::Match::same || !is_checked(inspection))
    notes.push_back(describe_agreement(original->agreement, is_checked(inspection)));
  if (!launch.ran_on(inspection.device)) {
    notes.push_back("Your program ran it on " + full_label(launch.device) + ", with driver " +
                    printable(launch.device.driver_version) + ", so no saving is given for the program.");
  } else if (const double ratio = fraction(original->best_estimate(), launch.time);
             launch.time > 0 && (ratio < 0.75 || ratio > 1.33)) {
    notes.emplace_back(
        "The replay's time is not the program's. Caches, the device's clock and other work can differ, and "
        "the program's time is of one launch only.");
  }
  add_notes_on_counts(notes, inspection);
  const KernelVerdict verdict = verdict_of(inspection);
  if (const Experiment* edited = verdict.edited) {
    if (edited->change.swaps_dimensions) {
      notes.insert(notes.begin(), "Your edit is right only if your program swaps its launch too. " +
                                      advice_on_swapped_launch(launch, {}));
    }
    if (launch.number == 1 && launch.launches > 1 && edited->has_right_result() && is_checked(inspection)) {
      notes.push_back(fmt::format(
          "The edit was checked only on the first of {} launches, whose data is often too plain to show a "
          "slip. Capture a later one too, as with --launch {}.",
          launch.launches, launch.launches / 2 + 1));
    }
    return notes;
  }
  add_notes_on_untried(notes, inspection, *original, verdict);
  return notes;
}

const Error* error_of(const Inspection& inspection) {
  for (const Experiment& one : inspection.experiments) {
    if (one.rejection && (&one == inspection.experiments.data() || !one.edited_file.empty()))
      return &*one.rejection;
  }
  return nullptr;
}

}  // namespace cltare

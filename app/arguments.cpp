#include "app/arguments.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "core/inspection/inspector.h"
#include "core/job/option_values.h"
#include "core/model/error.h"
#include "core/model/text.h"
#include "core/model/version.h"
#include "core/session/listing.h"
#include "core/study/result.h"
#include "core/study/run_study.h"
#include "core/tuning/tuner.h"
#include "core/workload/built_in.h"

namespace cltare {
namespace {

using Action = Arguments::Command;

constexpr std::uint32_t most_trace_runs = 1000;

/// `take` gets the value as text, and may throw Failure.
CLI::Option* add_parsed(CLI::App& app, const std::string& name, const std::string& type,
                        const std::string& help, const std::function<void(const std::string&)>& take) {
  return app.add_option_function<std::string>(name, take, help)->type_name(type);
}

CLI::Option* add_optional(CLI::App& app, const std::string& name, std::optional<std::string>& value,
                          const std::string& type, const std::string& help) {
  return add_parsed(app, name, type, help, [&value](const std::string& text) { value = text; });
}

std::string names_something(const std::string& text) {
  return text.empty() ? "The name is empty" : "";
}

/// Values stay text here, so that the window's fields and these flags get the same checks and messages.
CLI::App* add_job_flags(CLI::App& app, Arguments& arguments) {
  JobOptions& job = arguments.job;
  CLI::App* flags = app.add_option_group("Job");
  const auto add = [&](const std::string& name, std::string& value, const std::string& type,
                       const std::string& help) {
    return flags->add_option(name, value, help + " (default: " + value + ")")->type_name(type);
  };
  flags
      ->add_option(
          "--device", job.devices,
          "An id or index from `cltare devices`, gpu, cpu, host, or part of a name. Repeat it to split the "
          "job (default: the first two that exist of gpu, cpu and host)")
      ->type_name("DEVICE")
      ->allow_extra_args(false);
  add_optional(*flags, "--split", job.split, "PERCENT",
               "The first device's share of the rows, such as 70; one a device, such as 60,30,10; or auto, "
               "which measures (default: equal)");
  add("--workload", job.workload, "NAME", list_of_choices(workload_names()));
  flags
      ->add_option("--capture", job.capture,
                   "Run a launch that `cltare capture` has saved, in the place of a workload")
      ->type_name("FILE")
      ->check(names_something);
  add_optional(*flags, "--size", job.size, "N|MxNxK",
               "C is MxN, A is MxK and B is KxN (default: 1024); or a vector's length (default: 1048576)");
  add("--batch", job.batch, "COUNT", "Independent multiplies in one launch");
  add("--precision", job.precision, "NAME", "f32 or f64");
  add("--kernel", job.kernel, "NAME|FILE", "naive, tiled, tuned, or a .cl file that holds your own");
  add_optional(*flags, "--local", job.local, "WxH",
               "The local size for a kernel file (default: the driver's choice)");
  flags->add_flag("--beside-tuned", job.beside_tuned,
                  "Also run the tuned kernel, and show the two side by side");
  add("--transfer", job.transfer, "NAME",
      "pageable, pinned, mapped, pipelined (copies beside compute) or resident (the data stays on the "
      "device)");
  add("--cores", job.cores, "COUNT", "Cores for each CPU device");
  add("--repeat", job.repeat, "COUNT", "Iterations after the first");
  flags->add_flag("--cold", job.cold, "Start with empty driver caches. Your own are left alone");
  add("--timeout", job.timeout, "SECONDS", "Time without progress before a driver counts as hung")
      ->each([&](const std::string& text) { arguments.listing_timeout = parse_seconds("timeout", text); });
  return flags;
}

void add_seconds_flag(CLI::App& app, Arguments& arguments, const std::string& help) {
  add_parsed(app, "--seconds", "SECONDS", help,
             [&arguments](const std::string& text) { arguments.time_allowed = parse_seconds("time", text); });
}

void add_full_flag(CLI::App& app, Arguments& arguments) {
  app.add_flag("--full", arguments.is_full, "Print the whole report, and not only what fits a screen");
}

void add_report_flags(CLI::App& app, Arguments& arguments) {
  add_full_flag(app, arguments);
  const auto names = words_of(TotalsColumn{});
  const std::string choices = list_of_choices({names.begin(), names.end()});
  const auto choose = [&arguments](const std::string& text) {
    arguments.order = parse_word<TotalsColumn>("column", text);
    arguments.is_full = true;
  };
  add_parsed(app, "--sort", "COLUMN", "Implies --full. Order the tables of calls and kernels by " + choices,
             choose);
}

void add_launch_flags(CLI::App& app, Launch& launch) {
  app.remove_option(app.get_option("--json"));
  app.add_flag("--cold", launch.is_cold, "Give the drivers empty caches. Your own are left alone");
  app.add_option("--loader", launch.loader, "The libOpenCL that the program picks, if cltare asks for it")
      ->type_name("FILE");
}

void add_capture_flags(CLI::App& app, Arguments& arguments) {
  app.add_option("--kernel", arguments.kernel, "The kernel's name")
      ->type_name("NAME")
      ->required()
      ->check(names_something);
  add_parsed(app, "--launch", "NUMBER", "Which of its launches, counted from 1 (default: 1)",
             [&arguments](const std::string& text) { arguments.launch_number = parse_launch_number(text); });
  add_optional(app, "-o,--output", arguments.output, "FILE",
               "Where to save it (default: NAME.capture.cltare)");
  add_launch_flags(app, arguments.launch);
  app.footer("Put the program and its arguments last: cltare capture --kernel blur -- ./program 1024");
}

void add_inspect_flags(CLI::App& app, Arguments& arguments) {
  app.add_option("FILE", arguments.job.capture, "What `cltare capture` has saved")
      ->type_name("")
      ->required()
      ->check(names_something);
  add_optional(app, "--device", arguments.device, "DEVICE",
               "Where to run it (default: where the program did)");
  app.add_option("--kernel", arguments.kernel, "Try only this edited source, beside the program's own")
      ->type_name("FILE")
      ->check(names_something);
  add_seconds_flag(
      app, arguments,
      "Time for all changes together (default: " + std::to_string(default_inspection_time / second) + ")");
  add_optional(app, "-o,--output", arguments.output, "FILE", "Save the results as a .cltare file");
}

void add_trace_flags(CLI::App& app, Arguments& arguments) {
  Launch& launch = arguments.launch;
  add_optional(app, "-o,--output", arguments.output, "FILE",
               "Where to save the recording (default: PROGRAM.cltare, with the one before kept as "
               "PROGRAM.previous.cltare)");
  add_parsed(
      app, "--repeat", "COUNT",
      "Run the program this often, and keep a typical run with the totals of all, so that compare knows "
      "the noise",
      [&arguments](const std::string& text) {
        arguments.trace_runs = parse_count("repeat count", text, 1, most_trace_runs);
      });
  app.add_flag("--calls-only", launch.program.is_calls_only,
               "Add no events, which slows the program less but times no kernel");
  app.add_flag_callback(
      "--no-stacks", [&launch] { launch.wants_stacks = false; },
      "Record no call stacks, and so no lines, loops, samples or source text");
  app.add_flag_callback(
      "--no-samples", [&launch] { launch.wants_samples = false; },
      "Take no samples, and so name no function of your own code");
  add_launch_flags(app, launch);
  add_parsed(
      app, "--after", "SECONDS", "Begin to record this long after the program starts",
      [&launch](const std::string& text) { launch.program.records_after = parse_seconds("delay", text, 0); });
  add_parsed(
      app, "--for", "SECONDS", "Record for this long, and let the program run on",
      [&launch](const std::string& text) { launch.program.records_for = parse_seconds("duration", text); });
  add_report_flags(app, arguments);
  app.footer("Put the program and its arguments last: cltare trace --cold -- ./program 1024");
}

/// Where a traced program's own words begin. CLI11 would split and expand some of them.
std::size_t start_of_program(std::span<char*> words) {
  if (!runs_program(words)) return words.size();
  for (std::size_t index = 2; index < words.size(); ++index) {
    const std::string_view text = words[index];
    if (text == "--" || !text.starts_with('-')) return index;
    constexpr std::array with_values{"-o",    "--output", "--loader", "--sort",  "--after",
                                     "--for", "--repeat", "--kernel", "--launch"};
    if (std::ranges::count(with_values, text) > 0) ++index;
  }
  return words.size();
}

std::string list_studies() {
  std::vector<std::string> lines;
  for (const std::string_view name : words_of(StudyKind{}))
    lines.push_back(std::string(name) + ": " + std::string(question_of(parse_study(name))));
  return join(lines, "\n");
}

/// False if --help or --version was answered instead.
bool parse(CLI::App& app, std::span<char*> words) {
  app.set_version_flag("--version", app.get_name() + " " + std::string(version()));
  try {
    app.parse(static_cast<int>(words.size()), words.data());
  } catch (const CLI::Success& request) {
    app.exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    const std::string command = app.get_name() + (chosen.empty() ? "" : " " + chosen[0]->get_name());
    throw Failure(ErrorCode::bad_argument, printable(error.what()) + ". See `" + command + " --help`.");
  }
  return true;
}

}  // namespace

bool runs_program(std::span<char*> words) {
  return words.size() > 1 &&
         (words[1] == std::string_view("trace") || words[1] == std::string_view("capture"));
}

Arguments parse_cli_arguments(std::span<char*> words) {
  Arguments arguments{.listing_timeout = default_listing_timeout};
  CLI::App app("Shows where an OpenCL program's time goes.", "cltare");
  app.footer("Start with `cltare run --cold`. The window is cltare-gui.");
  app.require_subcommand(0, 1);
  const auto add_command = [&](const std::string& name, Action command,
                               const std::string& help) -> CLI::App& {
    CLI::App* added =
        app.add_subcommand(name, help)->callback([&arguments, command] { arguments.command = command; });
    added->add_flag("--json", arguments.json, "Print one JSON document");
    return *added->footer("");
  };

  CLI::App& devices =
      add_command("devices", Action::devices, "List the devices, and what is missing or broken");
  devices.add_flag("--verbose", arguments.verbose, "Describe each device in plain words");
  add_parsed(devices, "--timeout", "SECONDS",
             "Time before a driver counts as hung (default: " +
                 std::to_string(default_listing_timeout / second) + ")",
             [&](const std::string& text) { arguments.listing_timeout = parse_seconds("timeout", text); });
  CLI::App& run = add_command("run", Action::run, "Run a job, and report where the time went");
  add_optional(run, "-o,--output", arguments.output, "FILE", "Save the recording as a .cltare file");
  add_full_flag(run, arguments);
  add_job_flags(run, arguments);
  add_trace_flags(add_command("trace", Action::trace, "Profile your own OpenCL program, unmodified"),
                  arguments);
  add_capture_flags(add_command("capture", Action::capture, "Save one launch of your program's kernel"),
                    arguments);
  add_inspect_flags(
      add_command("inspect", Action::inspect, "Count a captured launch's lines, and try changes on it"),
      arguments);
  CLI::App& study = add_command("study", Action::study, "Answer a common question by measuring");
  study.add_option("NAME", arguments.study, list_studies())->type_name("")->required();
  add_optional(study, "-o,--output", arguments.output, "FILE", "Save the study as a .cltare file");
  add_seconds_flag(study, arguments,
                   "Time for each device, after which no point is measured again (default: 5 to 20)");
  study.footer(
      "A study takes every device that suits it, unless you name some. For size and transfer, --size ends "
      "the range.");
  add_job_flags(study, arguments);
  CLI::App& tuner = add_command("tune", Action::tune, "Find and remember the fastest tiling for a multiply");
  add_seconds_flag(
      tuner, arguments,
      "Time for all devices together (default: " + std::to_string(default_tuning_time / second) + ")");
  add_job_flags(tuner, arguments);
  CLI::App& report = add_command("report", Action::report, "Report on a saved recording");
  add_report_flags(report, arguments);
  add_optional(report, "FILE", arguments.input, "", "A .cltare file")->required();
  CLI::App& comparer = add_command("compare", Action::compare, "Compare two saved runs, or two traces");
  comparer.add_option("BEFORE", arguments.baseline, "A .cltare file")->type_name("")->required();
  add_optional(comparer, "AFTER", arguments.input, "", "Another")->required();
  add_parsed(comparer, "--fail-above", "PERCENT", "Exit with 3 if the wall time grew by more than this",
             [&](const std::string& text) { arguments.fail_above = parse_percent("limit", text); });
  CLI::App& exporter =
      add_command("export", Action::export_file,
                  "Write a recording for a spreadsheet or for Perfetto, or its folded stacks");
  exporter.remove_option(exporter.get_option("--json"));
  add_optional(exporter, "FILE", arguments.input, "", "A .cltare file")->required();
  exporter.add_option("--format", arguments.format, "csv, perfetto or folded")->type_name("NAME")->required();
  exporter.add_option("--separator", arguments.separator, "Between CSV cells: , or ; (default: ,)")
      ->type_name("MARK");
  add_optional(exporter, "-o,--output", arguments.output, "FILE", "The file to write, or - for stdout")
      ->required();
  add_command("engine", Action::engine, "Private: the process that talks to drivers").group("");

  std::span<char*> program = words.subspan(start_of_program(words));
  if (!parse(app, words.first(words.size() - program.size()))) return {};
  if (!program.empty() && program[0] == std::string_view("--")) program = program.subspan(1);
  arguments.launch.program.arguments.assign(program.begin(), program.end());
  if (arguments.command == Action::trace && program.empty()) {
    throw Failure(ErrorCode::bad_argument, "Name the program to trace, as in `cltare trace -- ./program`.");
  }
  if (arguments.command == Action::capture && program.empty()) {
    throw Failure(ErrorCode::bad_argument,
                  "Name the program to run, as in `cltare capture --kernel blur -- ./program`.");
  }
  if (arguments.command == Action::none) {
    throw Failure(ErrorCode::bad_argument,
                  "Name a command: devices, run, trace, capture, inspect, study, tune, report, compare or "
                  "export. See `cltare --help`.");
  }
  return arguments;
}

Arguments parse_gui_arguments(std::span<char*> words) {
  Arguments arguments{.command = Action::window, .listing_timeout = default_listing_timeout};
  CLI::App app("The window of cltare, which shows where an OpenCL program's time goes.", "cltare-gui");
  add_optional(app, "FILE", arguments.input, "", "A .cltare file to open");
  add_optional(app, "--export-png", arguments.png_folder, "DIR",
               "Show no window: run the job or open FILE, print the report, and write a PNG for each chart");
  app.add_option("--png-width", arguments.png_width,
                 "Their width in pixels (default: " + std::to_string(picture_width::usual) + ")")
      ->check(CLI::Range(picture_width::least, picture_width::most))
      ->needs("--export-png");
  const CLI::App* job_flags = add_job_flags(app, arguments);
  if (!parse(app, words)) return {};
  arguments.has_job_flags = job_flags->count_all() > 0;
  return arguments;
}

}  // namespace cltare

#include "app/arguments.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "core/model/error.h"
#include "core/model/text.h"
#include "core/model/version.h"
#include "core/session/listing.h"

namespace cltare {
namespace {

using Command = Arguments::Command;

CLI::Option* add_optional(CLI::App& app, const std::string& name, std::optional<std::string>& value,
                          const std::string& type, const std::string& help) {
  return app
      .add_option_function<std::string>(
          name, [&value](const std::string& text) { value = text; }, help)
      ->type_name(type);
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
          "job (default: the first GPU and the CPU)")
      ->type_name("DEVICE")
      ->allow_extra_args(false);
  add_optional(
      *flags, "--split", job.split, "PERCENT",
      "The first device's share of the rows, such as 70, or one a device, such as 60,30,10 (default: equal)");
  add("--size", job.size, "N|MxNxK", "C is MxN, A is MxK and B is KxN");
  add("--workload", job.workload, "NAME", "gemm, a matrix multiply");
  add("--precision", job.precision, "NAME", "f32 or f64");
  add("--kernel", job.kernel, "NAME|FILE", "naive, tiled, tuned, or a .cl file that holds your own");
  add_optional(*flags, "--local", job.local, "WxH",
               "The local size for a kernel file (default: the driver's choice)");
  flags->add_flag("--beside-tuned", job.beside_tuned,
                  "Also run the tuned kernel, and show the two side by side");
  add("--transfer", job.transfer, "NAME", "pageable or pinned");
  add("--cores", job.cores, "COUNT", "Cores for each CPU device");
  add("--repeat", job.repeat, "COUNT", "Iterations after the first");
  flags->add_flag("--cold", job.cold, "Start with empty driver caches. Your own are left alone");
  add("--timeout", job.timeout, "SECONDS", "Time without progress before a driver counts as hung")
      ->each([&](const std::string& text) { arguments.listing_timeout = parse_timeout(text); });
  return flags;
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

Arguments parse_cli_arguments(std::span<char*> words) {
  Arguments arguments{.listing_timeout = default_listing_timeout};
  CLI::App app("Shows where an OpenCL program's time goes.", "cltare");
  app.footer("Start with `cltare run --cold`. The window is cltare-gui.");
  app.require_subcommand(0, 1);
  const auto add_command = [&](const std::string& name, Command command,
                               const std::string& help) -> CLI::App& {
    CLI::App* added =
        app.add_subcommand(name, help)->callback([&arguments, command] { arguments.command = command; });
    added->add_flag("--json", arguments.json, "Print one JSON document");
    return *added->footer("");
  };

  CLI::App& devices =
      add_command("devices", Command::devices, "List the devices, and what is missing or broken");
  devices.add_flag("--verbose", arguments.verbose, "Describe each device in plain words");
  devices
      .add_option_function<std::string>(
          "--timeout", [&](const std::string& text) { arguments.listing_timeout = parse_timeout(text); },
          "Time before a driver counts as hung (default: " +
              std::to_string(default_listing_timeout / second) + ")")
      ->type_name("SECONDS");
  CLI::App& run = add_command("run", Command::run, "Multiply two matrices, and report where the time went");
  add_optional(run, "-o,--output", arguments.output, "FILE", "Save the recording as a .cltare file");
  add_job_flags(run, arguments);
  add_optional(add_command("report", Command::report, "Report on a saved recording"), "FILE", arguments.input,
               "", "A .cltare file")
      ->required();
  add_command("engine", Command::engine, "Private: the process that talks to drivers").group("");

  if (!parse(app, words)) return {};
  if (arguments.command == Command::none) {
    throw Failure(ErrorCode::bad_argument, "Name a command: devices, run or report. See `cltare --help`.");
  }
  return arguments;
}

Arguments parse_gui_arguments(std::span<char*> words) {
  Arguments arguments{.command = Command::window, .listing_timeout = default_listing_timeout};
  CLI::App app("The window of cltare, which shows where an OpenCL program's time goes.", "cltare-gui");
  add_optional(app, "FILE", arguments.input, "", "A .cltare file to open");
  add_optional(app, "--export-png", arguments.png_folder, "DIR",
               "Show no window: run the job or open FILE, print the report, and write a PNG for each chart");
  const CLI::App* job_flags = add_job_flags(app, arguments);
  if (!parse(app, words)) return {};
  arguments.has_job_flags = job_flags->count_all() > 0;
  return arguments;
}

}  // namespace cltare

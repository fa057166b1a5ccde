// Both programs' command lines.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "core/job/job_options.h"
#include "core/report/picture_width.h"
#include "core/report/totals_table.h"
#include "core/tracing/trace_program.h"

namespace cltare {

struct Arguments {
  /// `none` after --help or --version, which are already answered.
  enum class Command : std::uint8_t {
    none,
    devices,
    run,
    trace,
    capture,
    inspect,
    study,
    tune,
    report,
    compare,
    export_file,
    engine,
    window
  };

  Command command = Command::none;
  JobOptions job;
  bool has_job_flags = false;
  Nanos listing_timeout = 0;
  Launch launch;
  std::optional<std::uint32_t> trace_runs;
  std::string kernel;  ///< The name of the one to capture, or the edited file to inspect.
  std::int64_t launch_number = 1;
  std::optional<std::string> device;
  std::optional<TotalsColumn> order;
  std::string study;
  std::optional<Nanos> time_allowed;  ///< A study's is for each device.
  std::string format;
  std::string separator = ",";
  std::string baseline;
  std::optional<double> fail_above;
  int png_width = picture_width::usual;
  std::optional<std::string> input;
  std::optional<std::string> output;
  std::optional<std::string> png_folder;
  bool json = false;
  bool verbose = false;
  bool is_full = false;  ///< The whole text report, and not only what fits a screen.
};

/// Whether the command runs the user's program, whose stdout it then shares.
bool runs_program(std::span<char*> words);

// Both throw Failure (bad_argument).

Arguments parse_cli_arguments(std::span<char*> words);
Arguments parse_gui_arguments(std::span<char*> words);

}  // namespace cltare

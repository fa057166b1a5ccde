#include "app/job_steps.h"

#include "app/terminal.h"
#include "core/model/text.h"
#include "core/session/listing.h"
#include "core/tuning/store.h"

namespace cltare {

std::vector<DeviceInfo> devices_for_job(const Arguments& arguments) {
  check_options(arguments.job);
  const DeviceList list = list_devices(arguments.listing_timeout, is_interrupted);
  for (const std::string& problem : list.problems) print_message("note: " + problem);
  return list.devices;
}

std::optional<GrowingFile> open_output(const Arguments& arguments) {
  if (!arguments.output) return std::nullopt;
  if (arguments.output == "-") {
    throw Failure(ErrorCode::bad_argument,
                  "A recording can't go to stdout, which is for the results. Name a file, or write ./- for "
                  "one of that name.");
  }
  return announced({*arguments.output, arguments.command == Arguments::Command::trace});
}

GrowingFile announced(GrowingFile output) {
  if (output.file().working_path() != output.file().path())
    print_message("recording to " + in_quotes(output.file().working_path().string()) + " until the run ends");
  return output;
}

Plan tuned(Plan plan) {
  for (const std::string& note : apply_tuning(plan)) print_message("note: " + note);
  return plan;
}

Recording record_job(const Plan& plan, const Session::BatchSink& observer) {
  Recording recording;
  const auto sink = [&](const Batch& batch) {
    recording.append(batch);
    if (observer) observer(batch);
  };
  Session().run(plan, sink, [] { return is_interrupted() ? Interruption::stop : Interruption::none; });
  return recording;
}

}  // namespace cltare

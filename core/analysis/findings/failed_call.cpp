#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/analysis/findings/rules.h"
#include "core/analysis/program/failures.h"
#include "core/model/result_code.h"
#include "core/model/text.h"

namespace cltare::rules {
namespace {

struct Failed {
  std::string what;
  std::int32_t code = 0;
  std::int64_t count = 0;
  Interval first;
};

const char* advice_for(std::int32_t code) {
  const std::string result = describe_result(code);
  const auto names = [&](auto... parts) { return (... || (result.find(parts) != std::string::npos)); };
  if (names("ALLOCATION_FAILURE", "OUT_OF_HOST_MEMORY", "INVALID_BUFFER_SIZE"))
    return "Use smaller buffers, and release those that are no longer needed.";
  if (names("PROFILING_INFO_NOT_AVAILABLE"))
    return "Make the queue with CL_QUEUE_PROFILING_ENABLE, and wait for the event before asking for its "
           "times.";
  if (names("BUILD_PROGRAM_FAILURE"))
    return "Print the log that clGetProgramBuildInfo gives, which names the line.";
  if (names("INVALID_KERNEL_ARGS")) return "Set every argument of the kernel before launching it.";
  if (names("INVALID_WORK_GROUP_SIZE", "INVALID_WORK_ITEM_SIZE"))
    return "Use a local size that divides the global size and fits CL_KERNEL_WORK_GROUP_SIZE.";
  return "Check each call's result code, since what follows a failure is often wrong or never runs.";
}

}  // namespace

void failed_call(const ProgramRun& run, Findings& findings) {
  std::vector<Failed> all;
  const auto add = [&](const std::string& what, std::int32_t code, Interval span) {
    constexpr std::size_t most_kinds = 8;
    auto known =
        std::ranges::find_if(all, [&](const Failed& one) { return one.what == what && one.code == code; });
    if (known == all.end() && all.size() == most_kinds) return;
    if (known == all.end()) known = all.insert(all.end(), {what, code, 0, span});
    ++known->count;
  };
  std::map<CommandId, std::int32_t> statuses;
  for (const Command& command : run.trace.commands) {
    if (command.status != 0) statuses[command.id] = command.status;
  }
  for (const Call& call : run.program.calls.all()) {
    const auto status = statuses.find(call.command);
    if (call.result != 0 ? is_harmless_query(run.trace, call) : status == statuses.end()) continue;
    const std::uint32_t command = run.program.calls.link_of(call).command;
    const std::string kernel =
        printable(command != no_index ? run.trace.name(run.trace.commands[command].name) : "");
    const std::string what = printable(run.trace.name(call.name)) + (kernel.empty() ? "" : " for " + kernel);
    add(call.result != 0 ? what : "The command of " + what, call.result != 0 ? call.result : status->second,
        call.span());
  }
  for (const Failed& failed : all) {
    findings.push_back({"failed-call", Finding::Kind::failure, 0,
                        fmt::format("{} failed {} with {}.", failed.what,
                                    failed.count == 1 ? "once" : format_count(failed.count, "time"),
                                    describe_result(failed.code)),
                        advice_for(failed.code), failed.first});
  }
}

}  // namespace cltare::rules

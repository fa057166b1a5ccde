#include "core/analysis/findings/rules.h"
#include "core/model/text.h"

namespace cltare::rules {
namespace {

const char* advice_for(const Error& error, const Plan& plan) {
  const bool is_users = plan.kernel == Kernel::file;
  switch (error.code) {
    case ErrorCode::build_failed:
      return is_users ? "Mend the kernel where the message says, and run again."
                      : "Try another kernel, or update the driver.";
    case ErrorCode::out_of_memory: return "Use a smaller size, or close programs that hold memory.";
    case ErrorCode::hang: return "Try a smaller size, to tell a slow run from one that never ends.";
    case ErrorCode::wrong_result:
    case ErrorCode::crash:
    case ErrorCode::driver_error:
      return is_users ? "Run the kernel at a small size on Oclgrind, which finds bad indexes and races."
                      : "Run this device alone with the naive kernel; if that fails too, update its driver.";
    default: return "Remove the cause that the message names, and run again.";
  }
}

Finding crash_of_program(const Trace& trace, const Error& error, Interval whole) {
  Finding finding{"failure",
                  Finding::Kind::failure,
                  0,
                  printable(error.message),
                  "The fault lies in the program's own code, or in a kernel that a CPU device was running. "
                  "Run it in a debugger.",
                  whole};
  if (!trace.pulse || trace.pulse->open_calls.empty()) return finding;
  const Call& call = trace.pulse->open_calls.back();
  finding.message += " It was in " + printable(trace.name(call.name)) + ".";
  finding.advice =
      "Check that call's arguments, and run the kernels at a small size on Oclgrind, which finds bad "
      "indexes.";
  finding.place = call.span();
  return finding;
}

}  // namespace

void failure(const Trace& trace, const Analysis& analysis, Findings& findings) {
  const Error* error = trace.error();
  if (error == nullptr || error->code == ErrorCode::interrupted) return;
  if (trace.program() != nullptr) {
    if (error->code == ErrorCode::crash)
      findings.push_back(crash_of_program(trace, *error, analysis.total.span));
    return;
  }
  // A build log follows the first line, and is shown with the error itself.
  std::string_view line = split(error->message, '\n').front();
  line = line.substr(0, line.find(" The driver's log:"));
  const Interval place = analysis.steps.empty() ? Interval{} : analysis.steps.back().span;
  findings.push_back(
      {"failure", Finding::Kind::failure, 0, printable(line), advice_for(*error, trace.plan()), place});
}

}  // namespace cltare::rules

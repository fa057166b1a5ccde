// The words for what undermines a run's figures: failures, false timestamps, and work that was not seen.
#include <csignal>
#include <cstring>

#include "core/model/result_code.h"
#include "core/model/timestamp_check.h"
#include "core/report/wording.h"

namespace cltare {
namespace {

using evidence::ProgramFailure;
using evidence::UnseenWork;

const char* advice_for_result(ResultCode result) {
  using enum ResultCode;
  switch (result) {
    case mem_object_allocation_failure:
    case out_of_host_memory: return "Use smaller buffers, and release those that are no longer needed.";
    case invalid_buffer_size:
      return "Check the size, which must be above 0 and within CL_DEVICE_MAX_MEM_ALLOC_SIZE.";
    case profiling_info_not_available:
      return "Make the queue with CL_QUEUE_PROFILING_ENABLE, and wait for the event before asking for its "
             "times.";
    case build_program_failure:
      return "Print the log that clGetProgramBuildInfo gives, which names the line.";
    case invalid_kernel_args: return "Set every argument of the kernel before launching it.";
    case invalid_work_group_size:
    case invalid_work_item_size:
      return "Use a local size that divides the global size and fits CL_KERNEL_WORK_GROUP_SIZE.";
    default:
      return "Check each call's result code, since what follows a failure is often wrong or never runs.";
  }
}

struct CauseWords {
  std::string title;
  std::string message;
  std::string advice;
};

struct GapWords {
  std::string what;
  const char* advice;
};

GapWords gap_words(const Gap& gap, std::uint64_t lost) {
  using enum Gap::Cause;
  const std::string name = printable(gap.name);
  const std::string process = name.empty() ? "one of its processes" : "its process " + in_quotes(gap.name);
  constexpr const char* record_less = "Record a part of the run, with `cltare trace --after --for`.";
  switch (gap.cause) {
    case untraced_function:
      return {"the program had " + name + ", an extension's function that cltare can't trace",
              "If the program can do without that extension, turn it off while you trace."};
    case second_loader:
      return {"the program used a second OpenCL loader, whose calls cltare can't see",
              "Make all of the program's parts use one libOpenCL."};
    case unknown_queue:
      return {"commands went to a queue that cltare didn't see being made, and can't be timed",
              "Make queues with clCreateCommandQueueWithProperties while you trace."};
    case lost_records:
      return {fmt::format("records came faster than they could be taken, and {} were lost", lost),
              "Leave cltare a core, and make room in /dev/shm."};
    case unattached_process:
      return {
          process + " used OpenCL without cltare's layer",
          "Let that process keep its environment and reach cltare's files, or start cltare where it runs."};
    case hidden_process:
      return {process + " ran as another user, and recorded nothing",
              "If that process uses OpenCL, start cltare as that user."};
    case process_ran_on:
      return {process + " ran on after the program had ended",
              "Keep the program in the foreground, and make it wait for its children."};
    case size_limit:
      return {fmt::format("the recording was full, at nearly {} million calls and commands",
                          most_events / 1'000'000),
              record_less};
    case thread_limit:
      return {fmt::format("more than {} threads had made calls and were still alive, and the later ones were "
                          "not recorded",
                          most_threads),
              "Use fewer threads or processes while you trace."};
    case memory_limit: return {"the recording had no more memory", record_less};
    default:
      return {"cltare failed (" + name + "), and let the program run on",
              "Remove that cause, and trace again."};
  }
}

std::string describe_gap(const Gap& gap, const UnseenWork& seen) {
  return (gap.since > seen.origin ? "from " + format_duration(gap.since - seen.origin) + " on, " : "") +
         gap_words(gap, seen.lost_records).what;
}

const char* advice_for_job(const Error& error, const Plan* job) {
  const bool is_users_kernel = job != nullptr && job->kernel == Kernel::file;
  const Category stage = function_info(error.call).category;
  if (job != nullptr && job->capture && !is_users_kernel && stage != Category::startup)
    return "Run the capture alone on the device that its program used, which `cltare inspect` does.";
  switch (error.code) {
    case ErrorCode::build_failed:
      return is_users_kernel ? "Mend the kernel where the message says, and run again."
                             : "Try another kernel, or update the driver.";
    case ErrorCode::out_of_memory: return "Use a smaller size, or close programs that hold memory.";
    case ErrorCode::hang: return "Try a smaller size, to tell a slow run from one that never ends.";
    case ErrorCode::wrong_result:
    case ErrorCode::crash:
    case ErrorCode::driver_error: break;
    default: return "Remove the cause that the message names, and run again.";
  }
  if (stage == Category::startup)
    return "The driver failed before any kernel. See `cltare devices`, and check that nothing else holds the "
           "device.";
  if (stage == Category::allocate || error.message.find("_MEMORY (") != std::string::npos ||
      error.message.find("_ALLOCATION_FAILURE (") != std::string::npos)
    return "Use a smaller size, or close programs that hold memory.";
  if (is_users_kernel)
    return "Run the kernel at a small size on Oclgrind, which finds bad indexes and races.";
  return job != nullptr && job->kernel != Kernel::naive
             ? "Run this device alone with the naive kernel; if that fails too, update its driver."
             : "Run this device alone at a small size; if that fails too, update its driver.";
}

std::string describe_suspects(const std::vector<std::string>& kernels) {
  std::vector<std::string> names;
  names.reserve(kernels.size());
  for (const std::string& name : kernels) names.push_back(printable(name));
  return list_of_choices(names);
}

CauseWords outside_words(int signal) {
  CauseWords words{"A signal from outside ended the program",
                   "That signal comes from outside, and is no crash.",
                   "Look for what sent it, such as a time limit or a closed terminal."};
  if (signal == SIGPIPE) {
    words.message = "It came from outside: the reader of the program's output had gone.";
    words.advice = "Send the output to a file, or to a reader that takes all of it.";
  } else if (signal == SIGXCPU || signal == SIGXFSZ) {
    words.advice = "Raise the limit that `ulimit -a` shows.";
  } else if (signal == SIGALRM) {
    words.advice = "Look for the timer or the process that sent it.";
  }
  return words;
}

CauseWords layer_words(LayerWork work, const std::string& where) {
  CauseWords words{"The program crashed in cltare's layer", where,
                   "A bad pointer from the program can do this too. If it runs well without cltare, please "
                   "report this fault of cltare's."};
  if (work == LayerWork::stacks) {
    words.message += ", while that took a call stack.";
    words.advice = "Trace with no stacks (--no-stacks), which leaves that out. " + words.advice;
  } else if (work == LayerWork::commands) {
    words.message += ", while that timed a command or compared its data.";
    words.advice = "Trace with calls only (--calls-only), which leaves that out. " + words.advice;
  } else {
    words.message += ", while that recorded a call.";
    words.advice =
        "Trace with calls only (--calls-only) and no stacks (--no-stacks), with which it does the least. " +
        words.advice;
  }
  return words;
}

/// The message is what follows the sentence about the signal.
CauseWords cause_words(const ProgramFailure& seen) {
  using enum ProgramFailure::Cause;
  constexpr const char* try_oclgrind = "Run it at a small size on Oclgrind, which finds bad indexes.";
  const std::string was = seen.is_inferred ? "It was probably " : "It was ";
  const std::string module = seen.module.empty() ? "" : ", in " + printable(seen.module);
  const std::string kernels = describe_suspects(seen.kernels);
  switch (seen.cause) {
    case own_code:
      return {"The program crashed in its own code",
              was + "in its own code" + module + ", outside any OpenCL call.", "Run it in a debugger."};
    case call:
      return {"The program crashed in " + printable(seen.call),
              was + "in " + printable(seen.call) + module + ".",
              "Check that call's pointers, sizes and handles, and any callback that it runs."};
    case kernel:
      return {"A kernel crashed", was + "in the kernel " + kernels + ", which had not finished.",
              try_oclgrind};
    case deadlock:
      return {"The program waited for an event that nobody set",
              fmt::format("It had been blocked in {} for {}, {} a user event that was never set.",
                          printable(seen.call), format_duration(seen.blocked),
                          seen.is_inferred ? "with no command running. It was probably waiting for"
                                           : "behind " + kernels + ", which waits for"),
              "Call clSetUserEventStatus before any call that blocks on that event, or from another thread."};
    case out_of_memory:
      return {"The program ran out of memory",
              seen.signal == SIGKILL
                  ? "The system killed a process for lack of memory meanwhile, probably this one."
                  : "It had just been refused memory, which is the likely cause.",
              "Use smaller buffers, release those that are no longer needed, or raise the limit on memory."};
    case layer: return layer_words(seen.layer_work, was + "in cltare's own layer");
    case outside: return outside_words(seen.signal);
    default:
      return {"The program crashed",
              (seen.module.empty() ? "It is not known which thread crashed"
                                   : "It was on a thread that had made no OpenCL call" + module) +
                  (kernels.empty() ? "." : ". The kernel " + kernels + " may have been running on the CPU."),
              kernels.empty() ? "Run it in a debugger."
                              : "Run it in a debugger, or at a small size on Oclgrind."};
  }
}

}  // namespace

std::string describe_first_gap(const UnseenWork& seen) {
  return describe_gap(seen.gaps.front(), seen);
}

FindingWords Wording::operator()(const UnseenWork& seen) const {
  std::vector<std::string> clauses;
  std::vector<std::string> causes;
  std::vector<std::string> names;
  for (const Gap& gap : seen.gaps) {
    clauses.push_back(describe_gap(gap, seen));
    causes.emplace_back(word(gap.cause));
    if (!gap.name.empty()) names.push_back(gap.name);
  }
  const Gap& first = seen.gaps.front();
  return {"Some work may be missing",
          "The recording may be missing work: " + join(clauses, "; ") + "." +
              (std::ranges::any_of(seen.gaps, &Gap::hides_commands)
                   ? " Such work shows as own code or wait, and findings that it could cause are held back."
                   : ""),
          facts("causes", causes, "names", names, "since_ns",
                first.since > 0 ? std::optional(std::max<Nanos>(first.since - seen.origin, 0)) : std::nullopt,
                "lost", as_count(seen.lost_records)),
          {"Some work may be missing", gap_words(first, 0).advice}};
}

FindingWords Wording::operator()(const evidence::RunFailure& seen) const {
  // A build log, and the clause that introduces it, are shown only with the error itself.
  std::string_view line = split(seen.error.message, '\n').front();
  if (line.ends_with(':') && line.rfind(". ") != std::string_view::npos)
    line = line.substr(0, line.rfind(". ") + 1);
  return {"The run failed",
          printable(line),
          facts("code", word(seen.error.code), "device", seen.error.device, "call", seen.error.call),
          {"Mend the failure", advice_for_job(seen.error, recording_.job())}};
}

FindingWords Wording::operator()(const ProgramFailure& seen) const {
  constexpr auto actions = word_list(
      "Debug the crash", "Check the call's arguments", "Check the kernel's indexes", "Debug the crash",
      "Set the user event", "Use less memory", "Find what sent the signal", "Trace with less of cltare");
  const CauseWords words = cause_words(seen);
  return {
      words.title,
      fmt::format("{} was ended by signal {} ({}). {}",
                  seen.is_child ? "One of the program's processes" : "The program", seen.signal,
                  strsignal(seen.signal), words.message),
      facts("code", word(seen.code), "device", std::string(), "call", seen.call, "cause", word(seen.cause),
            "signal", seen.signal, "kernel", seen.kernels.size() == 1 ? seen.kernels.front() : "", "module",
            seen.module, "blocked_ns", seen.blocked, "inferred", seen.is_inferred),
      {std::string(actions.at(static_cast<std::size_t>(seen.cause))), words.advice}};
}

FindingWords Wording::operator()(const evidence::FailedCall& seen) const {
  return {seen.failed_in_command ? "A command failed" : "A call failed",
          fmt::format("{}{}{} failed {} with {}.{}", seen.failed_in_command ? "The command of " : "",
                      printable(seen.function), seen.kernel.empty() ? "" : " for " + printable(seen.kernel),
                      how_often(seen.count), describe_result(seen.result),
                      seen.followers.empty() ? ""
                                             : fmt::format(" That is probably why {} failed too: {}.",
                                                           format_count(seen.follower_count, "later call"),
                                                           printable(join(seen.followers, ", ")))),
          facts("call", seen.function, "kernel", seen.kernel, "result", seen.result, "in_command",
                seen.failed_in_command, "count", seen.count, "later_failures", seen.follower_count),
          {"Check " + printable(seen.function), advice_for_result(ResultCode{seen.result})}};
}

FindingWords Wording::operator()(const evidence::UntrustedTimer& seen) const {
  const bool has_none = seen.fault == refused_profiling;
  return {name(seen.device) + (has_none ? " has no event times" : "'s event times are wrong"),
          fmt::format("The event times of {} are {}: {}. {}", name(seen.device),
                      has_none ? "missing" : "wrong", printable(seen.fault),
                      seen.is_host_timed ? "The job was repeated with each command finished and timed by the "
                                           "host's clock, so each includes its launch."
                                         : "Its work is shown as wait."),
          facts("device", id(seen.device), "fault", seen.fault, "host_timed", seen.is_host_timed),
          {"Time with the clock, not events",
           "Time this device with the host's clock around clFinish, not with events, and look for a newer "
           "driver."}};
}

}  // namespace cltare

#include "core/sampling/other_process.h"

#include <sys/syscall.h>
#include <sys/uio.h>

#include <charconv>
#include <sstream>

#include "core/io/clock.h"
#include "core/io/descriptor.h"
#include "core/model/secrets.h"
#include "core/model/text.h"

namespace cltare {
namespace {

std::string read_of_process(std::uint32_t process, const std::string& file) {
  return content_of("/proc/" + std::to_string(process) + "/" + file);
}

Sample::State state_in(long call, const std::array<std::uint64_t, 8>& arguments) {
  const bool watches_no_file = call == SYS_pselect6 && arguments[0] == 0;
  if (call == SYS_nanosleep || call == SYS_clock_nanosleep || watches_no_file) return Sample::State::sleep;
  if (call != SYS_futex) return Sample::State::input;
  // Some runtimes sleep by waiting for a lock, with a time limit.
  return arguments[3] == 0 ? Sample::State::lock : Sample::State::blocked;
}

std::optional<std::int32_t> rank_in(std::string_view environment) {
  // Those of Open MPI, MPICH with its relatives, and the launchers of both.
  for (const std::string_view name :
       {"OMPI_COMM_WORLD_RANK=", "PMI_RANK=", "MV2_COMM_WORLD_RANK=", "PMIX_RANK=", "PALS_RANKID="}) {
    for (const std::string_view entry : split(environment, '\0')) {
      std::int32_t rank = 0;
      if (entry.starts_with(name) &&
          std::from_chars(entry.begin() + name.size(), entry.end(), rank).ec == std::errc{})
        return rank;
    }
  }
  return std::nullopt;
}

}  // namespace

std::size_t read_memory(std::uint32_t process, std::uint64_t address, void* to, std::size_t bytes) {
  const iovec own{to, bytes};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in another process.
  const iovec other{reinterpret_cast<void*>(address), bytes};
  return std::max<ssize_t>(process_vm_readv(static_cast<pid_t>(process), &own, 1, &other, 1, 0), 0);
}

std::optional<host_event::Blocked> sample_if_blocked(SystemThread thread, bool wants_stack) {
  const std::string file = "task/" + std::to_string(thread.thread) + "/syscall";
  const std::string text = read_of_process(thread.process, file);
  std::istringstream line(text);
  long call = -1;
  std::array<std::uint64_t, 8> values{};  // The arguments, the stack pointer and the instruction.
  line >> call >> std::hex;
  for (std::uint64_t& value : values) line >> value;
  if (!line || call < 0) return std::nullopt;
  host_event::Blocked blocked{.state = state_in(call, values)};
  if (!wants_stack) return blocked;
  StackCopy stack{{values[7], values[6]}, std::vector<std::uint64_t>(copied_stack_bytes / sizeof values[0])};
  stack.words.resize(read_memory(thread.process, values[6], stack.words.data(), copied_stack_bytes) /
                     sizeof values[0]);
  blocked.time = host_time();
  // If it has woken meanwhile, the copy is of another stack, and its next wait would get this one's kind.
  if (read_of_process(thread.process, file) != text) return std::nullopt;
  blocked.trace.native = std::move(stack);
  return blocked;
}

std::optional<ProcessInfo> describe_process(std::uint32_t process, std::string_view mark) {
  constexpr std::size_t most_bytes = 4000;
  const std::string environment = read_of_process(process, "environ");
  if (environment.find(mark) == std::string::npos) return std::nullopt;
  std::string command = read_of_process(process, "cmdline");
  if (command.ends_with('\0')) command.pop_back();
  const std::vector<std::string_view> words = split(command, '\0');
  ProcessInfo info{process, {}, rank_in(environment)};
  for (std::size_t bytes = 0; std::string & word : with_secrets_masked({words.begin(), words.end()})) {
    bytes += word.size() + 1;
    info.arguments.push_back(bytes <= most_bytes ? std::move(word) : "…");
    if (bytes > most_bytes) break;
  }
  return info;
}

}  // namespace cltare

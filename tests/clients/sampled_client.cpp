// Programs that spend known times in their own code, and ways to start one with fewer rights.
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <fstream>
#include <thread>

#include "tests/clients/device.h"

namespace client {
namespace {

using namespace std::chrono_literals;

volatile double sink = 1;

long long cpu_milliseconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
}

// These go by their own time on a core, so other programs don't change their shares.
[[gnu::noinline]] void make_input(int milliseconds) {
  for (const long long end = cpu_milliseconds() + milliseconds; cpu_milliseconds() < end;) {
    for (int turn = 0; turn < 20'000; ++turn) sink = std::tgamma(sink / 8 + 1);
  }
}

[[gnu::noinline]] void prepare_step(int milliseconds) {
  for (const long long end = cpu_milliseconds() + milliseconds; cpu_milliseconds() < end;) {
    for (int turn = 0; turn < 20'000; ++turn) sink = sink / 2 + 1;
  }
}

[[gnu::noinline]] void compare_results(int milliseconds) {
  for (const long long end = cpu_milliseconds() + milliseconds; cpu_milliseconds() < end;) {
    for (int turn = 0; turn < 20'000; ++turn) sink = sink / 3 + 2;
  }
}

/// Its functions have 30%, 10% and 60% of that many milliseconds.
void planted(int milliseconds) {
  make_input(milliseconds * 3 / 10);
  const Device device;
  cl_kernel kernel = device.kernel("nothing");
  for (int step = 0; step < 10; ++step) {
    prepare_step(milliseconds / 100);
    device.launch(kernel);
    device.finish();
  }
  compare_results(milliseconds * 6 / 10);
  device.finish();
}

[[gnu::noinline]] void take_a_nap() {
  std::this_thread::sleep_for(500ms);
  sink = 1;
}

[[gnu::noinline]] void await_input() {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) std::exit(97);
  // This gives it a frame pointer, as all functions have on some distributions.
  sink = __builtin_frame_address(0) != nullptr ? 1 : 0;
  pollfd input{ends[0], POLLIN};
  // A signal would end it early, whatever its handler's flags.
  if (poll(&input, 1, 500) != 0) std::exit(97);
}

[[gnu::noinline]] void await_helper() {
  std::thread(prepare_step, 400).join();
  sink = 1;
}

void waits(int /*unused*/) {
  const Device device;
  for (const auto wait : {take_a_nap, await_input, await_helper}) {
    wait();
    device.finish();
  }
}

void kernels(int count) {
  const Device device;
  cl_kernel kernel = device.slow_kernel();
  for (int launch = 0; launch < count; ++launch) device.launch(kernel);
  device.finish();
}

[[gnu::noinline]] void touch_pages(int milliseconds) {
  constexpr std::size_t bytes = 16 << 20;
  for (const long long end = cpu_milliseconds() + milliseconds; cpu_milliseconds() < end;) {
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (std::size_t byte = 0; byte < bytes; byte += 4096) {
      for (int turn = 0; turn < 100; ++turn) static_cast<volatile char*>(pages)[byte] = 1;
    }
    munmap(pages, bytes);
  }
}

/// Most of its time is the system's.
void faults(int milliseconds) {
  const Device device;
  touch_pages(milliseconds);
  device.finish();
}

/// A fixed amount of work, of about that many milliseconds. It prints the nanoseconds that it took.
void busy(int milliseconds) {
  const Device device;
  std::printf("%lld\n", nanoseconds_of([&] {
                for (long long turn = 0; turn < milliseconds * 25'000LL; ++turn)
                  sink = std::tgamma(sink / 8 + 1);
              }));
  device.finish();
}

/// How long a virtual machine's host took the core away during `work`. The thread's own clock leaves that
/// out.
long long stolen_milliseconds(const std::function<void()>& work) {
  const auto accounted = [] {
    long long running = 0;
    long long ready = 0;
    std::ifstream("/proc/thread-self/schedstat") >> running >> ready;
    return cpu_milliseconds() + ready / 1'000'000;
  };
  const long long before = accounted();
  const long long wall = nanoseconds_of(work) / 1'000'000;
  return std::max(wall - (accounted() - before), 0LL);
}

/// It waits all the time, between two functions of that many milliseconds. It prints the nanoseconds of the
/// waits, and then the milliseconds that were stolen from each function.
void round_trips(int milliseconds) {
  const Device device;
  cl_kernel kernel = device.kernel("nothing");
  device.launch(kernel);
  device.finish();
  const long long first = stolen_milliseconds([&] { make_input(milliseconds); });
  std::printf("%lld\n", nanoseconds_of([&] {
                for (int turn = 0; turn < 10'000; ++turn) {
                  device.launch(kernel);
                  device.finish();
                }
              }));
  std::printf("%lld %lld\n", first, stolen_milliseconds([&] { compare_results(milliseconds); }));
}

void can_sample(int /*unused*/) {
  perf_event_attr clock{.type = PERF_TYPE_SOFTWARE, .size = sizeof clock, .config = PERF_COUNT_SW_CPU_CLOCK};
  clock.exclude_kernel = 1;
  std::exit(syscall(SYS_perf_event_open, &clock, 0, -1, -1, 0) < 0 ? 1 : 0);
}

/// Runs a command without the rights that root has over an ordinary user here. Unless `error` is 0, perf
/// events are refused with that.
void run_as_user(std::uint32_t error, char** command) {
  for (const int right : {CAP_PERFMON, CAP_SYS_ADMIN, CAP_SYS_PTRACE, CAP_IPC_LOCK})
    prctl(PR_CAPBSET_DROP, right);
  std::array<sock_filter, 4> rules{{{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
                                    {BPF_JMP | BPF_JEQ | BPF_K, 0, 1, SYS_perf_event_open},
                                    {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | error},
                                    {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW}}};
  const sock_fprog filter{rules.size(), rules.data()};
  if (error == 0 || (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                     prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0))
    execvp(command[0], command);
}

}  // namespace
}  // namespace client

int main(int argc, char** argv) try {
  using namespace client;
  if (argc > 3 && std::string(argv[1]) == "as-user")
    run_as_user(static_cast<std::uint32_t>(std::stoul(argv[2])), argv + 3);
  return play(std::span(argv, argc), {{"planted", planted},
                                      {"waits", waits},
                                      {"kernels", kernels},
                                      {"faults", faults},
                                      {"busy", busy},
                                      {"round-trips", round_trips},
                                      {"can-sample", can_sample}});
} catch (const std::exception& error) {
  std::puts(error.what());
  return 96;
}

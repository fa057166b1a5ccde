// Valid programs that a careless layer would crash or slow down. Optimised, and with debug information.
#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <latch>
#include <thread>

#include "tests/clients/device.h"

namespace client {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t page = 4096;
constexpr std::size_t mib = 1 << 20;

char* new_pages(std::size_t bytes) {
  return static_cast<char*>(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

const Device& device() {
  static const Device one;
  return one;
}

[[gnu::noinline]] void turn() {
  static cl_kernel kernel = device().kernel("nothing");
  device().launch(kernel);
  device().finish();
}

/// Each has a stack of its own size, which ends at a page that can't be read and goes when it is done.
void coroutines(int count) {
  turn();
  for (int number = 0; number < count; ++number) {
    const std::size_t bytes = mib - number % 3 * page;
    char* stack = new_pages(mib + page);
    mprotect(stack + bytes, page, PROT_NONE);
    ucontext_t main{};
    ucontext_t routine{};
    getcontext(&routine);
    routine.uc_stack = {.ss_sp = stack, .ss_size = bytes};
    routine.uc_link = &main;
    makecontext(&routine, turn, 0);
    swapcontext(&main, &routine);
    munmap(stack, mib + page);
  }
}

#ifdef __x86_64__
/// The routine's return address is `no_code`, and the page after it can't be read.
void hand_switched(int no_code) {
  turn();
  char* stack = new_pages(mib + page);
  mprotect(stack + mib, page, PROT_NONE);
  auto* top = reinterpret_cast<std::intptr_t*>(stack + mib) - 1;
  *top = no_code;
  void (*const routine)() = [] {
    turn();
    std::exit(0);
  };
  asm volatile("mov %0, %%rsp; jmp *%1" : : "r"(top), "r"(routine) : "memory");
}

/// It has no unwind tables, and ends where its mapping does.
void generated(int /*unused*/) {
  turn();
  constexpr std::array<unsigned char, 5> push_call_pop_return{0x55, 0xFF, 0xD7, 0x5D, 0xC3};
  char* pages = new_pages(2 * page);
  char* code = pages + page - push_call_pop_return.size();
  std::memcpy(code, push_call_pop_return.data(), push_call_pop_return.size());
  mprotect(pages, page, PROT_READ | PROT_EXEC);
  mprotect(pages + page, page, PROT_NONE);
  reinterpret_cast<void (*)(void (*)())>(code)(turn);
}
#endif

/// Its frame is both realigned and of no fixed size, so its unwind rules are expressions.
[[gnu::noinline]] void realigned(int bytes) {
  alignas(256) std::array<volatile char, 256> aligned{};
  static_cast<volatile char*>(alloca(bytes))[0] = aligned[0];
  std::raise(SIGUSR1);
  aligned[1] = 1;
}

void in_handler(int bytes) {
  turn();
  std::signal(SIGUSR1, [](int) {
    turn();                // NOLINT(bugprone-signal-handler): the signal is raised at a known place.
    std::puts("handled");  // NOLINT(bugprone-signal-handler)
  });
  realigned(bytes);
  std::puts("returned");
}

/// Prints how many bytes of a new thread's stack each of some calls needs. The threads stay alive, so that
/// none finds anything prepared by another.
void stack_needs(int /*unused*/) {
  static std::vector<char> host(mib);
  static cl_kernel kernel = device().kernel("nothing");
  const std::vector<void (*)()> calls{
      [] { clRetainDevice(device().id); },
      [] { clFinish(device().queue); },
      [] { clEnqueueReadBuffer(nullptr, nullptr, CL_TRUE, 0, 0, nullptr, 0, nullptr, nullptr); },
      [] { clSetKernelArg(kernel, 0, sizeof(cl_mem), &device().memory); },
      [] { clReleaseEvent(clCreateUserEvent(device().context, nullptr)); },
      [] { clReleaseMemObject(device().buffer(mib)); },
      [] {
        for (int repeat = 0; repeat < 3; ++repeat)
          clEnqueueWriteBuffer(device().queue, device().memory, CL_TRUE, 0, mib, host.data(), 0, nullptr,
                               nullptr);
      },
      [] { clCreateCommandQueue(device().context, device().id, 0, nullptr); },
      [] { clCreateCommandQueueWithProperties(device().context, device().id, nullptr, nullptr); },
      [] { clCreateKernel(device().program, "spin", nullptr); },
      [] {
        cl_platform_id platform = nullptr;
        clGetPlatformIDs(1, &platform, nullptr);
        clGetExtensionFunctionAddressForPlatform(platform, "clCreateCommandBufferKHR");
      },
      turn};
  for (void (*call)() : calls) {
    call();  // The first call of a function binds it, which takes far more.
    static std::atomic<std::ptrdiff_t> need;
    need = 0;
    pthread_t thread{};
    const auto run = [](void* what) -> void* {
      // So does making the thread's heap. What that has left on the stack is wiped.
      void* volatile first = std::malloc(2000);
      std::free(first);
      volatile char* here = static_cast<char*>(__builtin_frame_address(0)) - 64;
      for (std::size_t depth = 0; depth < 16 * page; ++depth) *--here = 0;
      reinterpret_cast<void (*)()>(what)();
      while (*here == 0) ++here;
      need = static_cast<char*>(__builtin_frame_address(0)) - here;
      while (true) pause();
    };
    pthread_create(&thread, nullptr, run, reinterpret_cast<void*>(call));
    while (need == 0) std::this_thread::sleep_for(1ms);
    std::printf("%td\n", need.load());
  }
}

/// The last of many round trips ends with its memory freed before the wait returns: by a native kernel for 0,
/// and by a buffer's destructor for 1.
void freed_by_queue(int by_destructor) {
  char* host = new_pages(mib);
  const auto free_pages = [](void* pages) { munmap(*static_cast<void**>(pages), mib); };
  for (int round = 0; round < 12; ++round) {
    check(clEnqueueReadBuffer(device().queue, device().memory, CL_FALSE, 0, mib, host, 0, nullptr, nullptr));
    if (round < 11) {
      device().finish();
      check(
          clEnqueueWriteBuffer(device().queue, device().memory, CL_TRUE, 0, mib, host, 0, nullptr, nullptr));
      turn();
    } else if (by_destructor == 0) {
      check(clEnqueueNativeKernel(device().queue, free_pages, static_cast<void*>(&host), sizeof host, 0,
                                  nullptr, nullptr, 0, nullptr, nullptr));
    } else {
      cl_mem last = device().buffer(4);
      check(clSetMemObjectDestructorCallback(last, [](cl_mem, void* pages) { munmap(pages, mib); }, host));
      check(clEnqueueCopyBuffer(device().queue, device().memory, last, 0, 0, 4, 0, nullptr, nullptr));
      check(clReleaseMemObject(last));
    }
  }
  device().finish();
}

/// So many launches stay unfinished, while a second queue launches and waits 200 times.
void backlog(int launches) {
  Device other = device();
  other.queue = clCreateCommandQueue(other.context, other.id, 0, nullptr);
  cl_kernel kernel = other.kernel("nothing");
  cl_event gate = clCreateUserEvent(other.context, nullptr);
  check(clEnqueueMarkerWithWaitList(other.queue, 1, &gate, nullptr));
  for (int count = 0; count < launches; ++count)
    check(clEnqueueBarrierWithWaitList(other.queue, 0, nullptr, nullptr));
  for (int count = 0; count < 200; ++count) turn();
  other.launch(kernel);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  other.finish();
}

/// A marker waits for so many events, of which another thread sets the first after half a second.
void wait_list(int count) {
  turn();
  cl_kernel kernel = device().kernel("nothing");
  std::vector<cl_event> events(count, clCreateUserEvent(device().context, nullptr));
  for (cl_event& event : std::span(events).subspan(1)) device().launch(kernel, &event);
  const std::jthread setter([&] {
    std::this_thread::sleep_for(500ms);
    check(clSetUserEventStatus(events[0], CL_COMPLETE));
  });
  check(clEnqueueMarkerWithWaitList(device().queue, count, events.data(), nullptr));
  turn();
  check(clWaitForEvents(count, events.data()));
}

/// Each leaf has a stack of its own.
// NOLINTNEXTLINE(misc-no-recursion): that is the point.
void tree(int depth) {
  if (depth == 0) check(clEnqueueMarkerWithWaitList(device().queue, 0, nullptr, nullptr));
  if (depth == 0) return;
  tree(depth - 1);
  tree(depth - 1);
  if (depth == 8) device().finish();
}

/// So many threads are alive at once, and each makes one call.
void many_threads(int count) {
  std::latch together(count);
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (cl_device_id id = device().id; count > 0; --count) {
    threads.emplace_back([&together, id] {
      clRetainDevice(id);
      together.arrive_and_wait();
    });
  }
}

}  // namespace
}  // namespace client

int main(int argc, char** argv) {
  using namespace client;
  return play(std::span(argv, argc), {{"coroutines", coroutines},
#ifdef __x86_64__
                                      {"hand-switched", hand_switched},
                                      {"generated", generated},
#endif
                                      {"in-handler", in_handler},
                                      {"stack-needs", stack_needs},
                                      {"freed-by-queue", freed_by_queue},
                                      {"backlog", backlog},
                                      {"wait-list", wait_list},
                                      {"tree", tree},
                                      {"many-threads", many_threads}});
}

// The two kinds take turns, so that both meet the same noise. Each sample is the mean of a loop, since a
// program's loop pays for the slow commands too.
#include "core/engine/probes/events_probe.h"

#include <map>

#include "core/engine/probes/stopwatch.h"
#include "core/model/operations.h"
#include "kernels/sources.h"

namespace cltare {
namespace {

class EventsProbe {
 public:
  EventsProbe(const Caller& caller, const Context& context)
      : caller_(caller),
        queues_{context.make_queue(0), context.make_queue(CL_QUEUE_PROFILING_ENABLE)},
        word_(context.make_buffer(CL_MEM_READ_WRITE, sizeof(cl_int))),
        program_(context.build({std::string(kernels::empty), "-D NAME=empty"})),
        kernel_(caller.create(CLTARE_CL(clReleaseKernel), CLTARE_CL(clCreateKernel), program_.get(), "empty")) {
    cl_mem word = word_.get();
    caller_.call(CLTARE_CL(clSetKernelArg), kernel_.get(), 0U, sizeof(cl_mem), &word);
  }

  void run() {
    const auto take_turns = [&] {
      for (const bool has_events : {false, true}) {
        has_events_ = has_events;
        time_all();
      }
    };
    take_turns();  // Only to warm up.
    samples_.clear();
    repeat(3, 15, 300 * millisecond, take_turns);
    for (auto& [operation, times] : samples_) caller_.track().add(Timings{operation, std::move(times)});
  }

 private:
  [[nodiscard]] cl_command_queue queue() const { return queues_.at(has_events_ ? 1 : 0).get(); }
  cl_event* next_event() { return has_events_ ? &events_.emplace_back() : nullptr; }
  void finish() const { caller_.call(CLTARE_CL(clFinish), queue()); }

  void launch() {
    constexpr std::size_t one = 1;
    caller_.call(CLTARE_CL(clEnqueueNDRangeKernel), queue(), kernel_.get(), 1U, nullptr, &one, &one, 0U, nullptr,
                 next_event());
  }

  void note(std::string_view operation, Nanos time) {
    samples_[std::string(operation).append(has_events_ ? operations::with_event : "")].push_back(time);
  }

  void release_events() {
    for (cl_event event : std::exchange(events_, {})) caller_.call(CLTARE_CL(clReleaseEvent), event);
  }

  void time_round_trips(std::string_view operation, const auto& round_trip) {
    constexpr Nanos count = 50;
    Nanos time = 0;
    for (Nanos done = 0; done < count; ++done) {
      time += time_of(round_trip);
      release_events();
    }
    note(operation, time / count);
  }

  void time_all() {
    constexpr Nanos launches = 1000;
    const Nanos enqueueing = time_of([&] {
      for (Nanos done = 0; done < launches; ++done) launch();
    });
    note(operations::batched_launch, (enqueueing + time_of([&] { finish(); })) / launches);
    note(operations::enqueue, enqueueing / launches);
    release_events();
    time_round_trips(operations::round_trip, [&] {
      launch();
      finish();
    });
    cl_int value = 0;
    time_round_trips(operations::write, [&] {
      caller_.call(CLTARE_CL(clEnqueueWriteBuffer), queue(), word_.get(), cl_bool{CL_TRUE}, 0U, sizeof value, &value, 0U, nullptr, next_event());
    });
    time_round_trips(operations::read, [&] {
      caller_.call(CLTARE_CL(clEnqueueReadBuffer), queue(), word_.get(), cl_bool{CL_TRUE}, 0U, sizeof value, &value, 0U, nullptr, next_event());
    });
  }

  const Caller& caller_;
  std::array<Owned<cl_command_queue>, 2> queues_;  ///< Without profiling, and with it.
  Owned<cl_mem> word_;
  Owned<cl_program> program_;
  Owned<cl_kernel> kernel_;
  bool has_events_ = false;
  std::vector<cl_event> events_;
  std::map<std::string, std::vector<Nanos>> samples_;
};

}  // namespace

void probe_events(const Caller& caller, const Context& context) {
  EventsProbe(caller, context).run();
}

}  // namespace cltare

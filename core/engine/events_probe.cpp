// The kinds of event take turns, so that all meet the same noise. Each sample is the mean of a loop, since a
// program's loop pays for the slow commands too.
#include "core/engine/events_probe.h"

#include <map>

#include "core/engine/stopwatch.h"
#include "core/model/operations.h"
#include "core/model/timestamp_check.h"
#include "kernels/sources.h"

namespace cltare {
namespace {

using event_prices::Event;
using event_prices::Small;
using event_prices::Way;

class EventsProbe {
 public:
  EventsProbe(const Caller& caller, const Context& context)
      : caller_(caller),
        queues_{context.make_queue(0), context.make_queue(CL_QUEUE_PROFILING_ENABLE)},
        word_(context.make_buffer(CL_MEM_READ_WRITE, sizeof(cl_int))),
        program_(context.build({std::string(kernels::empty), "-D NAME=empty"})),
        kernel_(context.make_kernel(program_.get(), "empty")) {
    cl_mem word = word_.get();
    caller_.call(CLTARE_CL(clSetKernelArg), kernel_.get(), 0U, sizeof(cl_mem), &word);
  }

  void run() {
    const auto take_turns = [&] {
      for (const Small command : {Small::launch, Small::marker, Small::write, Small::read}) {
        for (const Event event : {Event::none, Event::plain, Event::profiled}) {
          command_ = command;
          event_ = event;
          time_batch();
          time_round_trips();
        }
      }
    };
    take_turns();  // Only to warm up.
    samples_.clear();
    repeat(5, 9, 400 * millisecond, take_turns);
    for (auto& [name, timings] : samples_) caller_.track().add(std::move(timings));
  }

 private:
  [[nodiscard]] cl_command_queue queue() const { return queues_.at(event_ == Event::profiled ? 1 : 0).get(); }
  void finish() const { caller_.call(CLTARE_CL(clFinish), queue()); }

  void enqueue(cl_bool blocks) {
    constexpr std::size_t one = 1;
    cl_event* event = event_ != Event::none ? &events_.emplace_back() : nullptr;
    switch (command_) {
      case Small::launch:
        caller_.call(CLTARE_CL(clEnqueueNDRangeKernel), queue(), kernel_.get(), 1U, nullptr, &one, &one, 0U,
                     nullptr, event);
        break;
      case Small::marker:
        caller_.call(CLTARE_CL(clEnqueueMarkerWithWaitList), queue(), 0U, nullptr, event);
        break;
      case Small::write:
        caller_.call(CLTARE_CL(clEnqueueWriteBuffer), queue(), word_.get(), blocks, 0U, sizeof transferred,
                     &transferred, 0U, nullptr, event);
        return;
      case Small::read:
        caller_.call(CLTARE_CL(clEnqueueReadBuffer), queue(), word_.get(), blocks, 0U, sizeof transferred,
                     &transferred, 0U, nullptr, event);
        return;
    }
    if (blocks == CL_TRUE) finish();
  }

  Timings& timings(Way way) {
    const std::string name = event_prices::name_of(command_, way, event_);
    return samples_.try_emplace(name, Timings{name}).first->second;
  }

  void release_events() {
    for (cl_event event : events_) caller_.call(CLTARE_CL(clReleaseEvent), event);
    events_.clear();
  }

  void time_batch() {
    constexpr Nanos count = 500;
    const Nanos enqueueing = time_of([&] {
      for (Nanos done = 0; done < count; ++done) enqueue(CL_FALSE);
    });
    const Nanos all = enqueueing + time_of([&] { finish(); });
    timings(Way::enqueue).by_clock.push_back(enqueueing / count);
    timings(Way::in_batch).by_clock.push_back(all / count);
    if (event_ == Event::profiled) {
      const Timestamps last = caller_.read_timestamps(events_.back());
      timings(Way::in_batch)
          .by_events.push_back(std::clamp<Nanos>(timestamp_distance(last.start, last.end), 0, all / count));
    }
    release_events();
  }

  void time_round_trips() {
    constexpr Nanos count = 25;
    Nanos time = 0;
    for (Nanos done = 0; done < count; ++done) {
      time += time_of([&] { enqueue(CL_TRUE); });
      release_events();
    }
    timings(Way::round_trip).by_clock.push_back(time / count);
  }

  const Caller& caller_;
  std::array<Owned<cl_command_queue>, 2> queues_;  ///< Without profiling, and with it.
  Owned<cl_mem> word_;
  Owned<cl_program> program_;
  Owned<cl_kernel> kernel_;
  Small command_ = Small::launch;
  Event event_ = Event::none;
  std::vector<cl_event> events_;
  std::map<std::string, Timings> samples_;
  /// Transfers may still be under way when a failure ends the probe.
  static inline thread_local cl_int transferred = 0;
};

}  // namespace

void probe_events(const Caller& caller, const Context& context) {
  EventsProbe(caller, context).run();
}

}  // namespace cltare

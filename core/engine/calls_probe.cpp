// The host's clock times a queue without profiling, since events cost time themselves. They get turns of
// their own, on a second queue.
#include "core/engine/calls_probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "core/engine/stopwatch.h"
#include "core/model/operations.h"
#include "core/model/timestamp_check.h"
#include "kernels/sources.h"

namespace cltare {
namespace {

class CallsProbe {
 public:
  CallsProbe(const Caller& caller, const Context& context, bool reads_events)
      : caller_(caller),
        context_(context),
        queue_(context.make_queue(0)),
        profiled_queue_(reads_events ? context.make_queue(CL_QUEUE_PROFILING_ENABLE) : nullptr),
        word_(context.make_buffer(CL_MEM_READ_WRITE, sizeof(cl_int))),
        timestamp_check_(caller.device().timer_resolution_ns) {}

  void run() {
    time_set_up();
    time_building();
    std::vector<Timings> kept = timings_;
    time_small_calls();  // Only to warm up.
    timings_ = std::move(kept);
    repeat(5, 200, 100 * millisecond, [&] { time_small_calls(); });
    time_first_touch();
    for (Timings& timings : timings_) caller_.track().add(std::move(timings));
  }

 private:
  Timings& timings_of(std::string_view operation) {
    const auto found = std::ranges::find(timings_, operation, &Timings::operation);
    return found != timings_.end() ? *found : timings_.emplace_back(Timings{std::string(operation)});
  }

  void note(std::string_view operation, Nanos time) { timings_of(operation).by_clock.push_back(time); }

  /// Releasing what is made is not timed.
  template <class Make>
  auto time_making(std::string_view operation, Make make) {
    decltype(make()) made;
    note(operation, time_of([&] { made = make(); }));
    return made;
  }

  void finish(cl_command_queue queue) const { caller_.call(CLTARE_CL(clFinish), queue); }

  void launch(cl_command_queue queue, cl_event* event = nullptr) const {
    constexpr std::size_t one = 1;
    caller_.call(CLTARE_CL(clEnqueueNDRangeKernel), queue, kernel_.get(), 1U, nullptr, &one, &one, 0U,
                 nullptr, event);
  }

  void time_set_up() {
    time_making(operations::context, [&] { return context_.make_context(); });
    repeat(1, 5, 20 * millisecond,
           [&] { time_making(operations::queue, [&] { return context_.make_queue(0); }); });
  }

  void time_building() {
    std::random_device random;
    const std::string name = fmt::format("empty_{:x}{:x}", random(), random());
    const ProgramText text{std::string(kernels::empty), "-D NAME=" + name};
    time_making(operations::cold_build, [&] { return context_.build(text); });
    const auto program = time_making(operations::cached_build, [&] { return context_.build(text); });
    repeat(1, 20, 20 * millisecond, [&] {
      kernel_ = time_making(operations::kernel, [&] { return context_.make_kernel(program.get(), name); });
    });
    time_set_arg();
    note(operations::first_launch, time_of([&] {
           launch(queue_.get());
           finish(queue_.get());
         }));
  }

  /// Many at once, since one is quicker than reading the clock.
  void time_set_arg() {
    constexpr Nanos count = 100;
    cl_mem buffer = word_.get();
    const auto set_many = [&] {
      cl_int result = CL_SUCCESS;
      for (Nanos done = 0; done < count && result == CL_SUCCESS; ++done)
        result = clSetKernelArg(kernel_.get(), 0, sizeof(cl_mem), &buffer);
      return result;
    };
    note(operations::set_arg, time_of([&] { caller_.call("clSetKernelArg", set_many); }) / count);
  }

  void time_small_calls() {
    time_set_arg();
    time_launches(queue_.get());
    time_making(operations::buffer, [&] { return context_.make_buffer(CL_MEM_READ_WRITE, buffer_bytes()); });
    time_smallest_commands(queue_.get());
    if (profiled_queue_) time_smallest_commands(profiled_queue_.get());
  }

  void time_launches(cl_command_queue queue) {
    note(operations::enqueue, time_of([&] { launch(queue); }));
    note(operations::flush, time_of([&] { caller_.call(CLTARE_CL(clFlush), queue); }));
    finish(queue);
    note(operations::finish, time_of([&] { finish(queue); }));
    const Nanos batch = time_of([&] {
      for (Nanos done = 0; done < operations::launches_per_batch; ++done) launch(queue);
      finish(queue);
    });
    note(operations::batched_launch, batch / operations::launches_per_batch);
  }

  void time_smallest_commands(cl_command_queue queue) {
    cl_mem word = word_.get();
    cl_int value = 0;
    void* mapped = nullptr;
    time_command(operations::round_trip, queue, false, [&](cl_event* event) { launch(queue, event); });
    time_command(operations::write, queue, true, [&](cl_event* event) {
      caller_.call(CLTARE_CL(clEnqueueWriteBuffer), queue, word, cl_bool{CL_TRUE}, 0U, sizeof value, &value,
                   0U, nullptr, event);
    });
    time_command(operations::read, queue, true, [&](cl_event* event) {
      caller_.call(CLTARE_CL(clEnqueueReadBuffer), queue, word, cl_bool{CL_TRUE}, 0U, sizeof value, &value,
                   0U, nullptr, event);
    });
    time_command(operations::map, queue, true, [&](cl_event* event) {
      mapped = caller_.fetch(CLTARE_CL(clEnqueueMapBuffer), queue, word, cl_bool{CL_TRUE},
                             cl_map_flags{CL_MAP_READ | CL_MAP_WRITE}, 0U, sizeof value, 0U, nullptr, event);
    });
    time_command(operations::unmap, queue, false, [&](cl_event* event) {
      caller_.call(CLTARE_CL(clEnqueueUnmapMemObject), queue, word, mapped, 0U, nullptr, event);
    });
  }

  /// Until the command has ended. `enqueue` takes the place for the event.
  template <class Enqueue>
  void time_command(std::string_view operation, cl_command_queue queue, bool blocks, Enqueue enqueue) {
    cl_event event = nullptr;
    const bool is_profiled = queue != queue_.get();
    const Nanos begin = host_time();
    enqueue(is_profiled ? &event : nullptr);
    if (!blocks) finish(queue);
    const Nanos end = host_time();
    if (!is_profiled) {
      note(operation, end - begin);
      return;
    }
    // Some drivers return from a blocking call before they have stamped its event.
    finish(queue);
    const ObservedCommand seen{caller_.read_timestamps(event), {begin, end}, host_time()};
    caller_.call(CLTARE_CL(clReleaseEvent), event);
    const bool is_believed = timestamp_check_.take(seen, tally_).has_value();
    caller_.judge_timer(tally_);
    if (!is_believed) return;
    timings_of(operation).by_events.push_back(timestamp_distance(seen.timestamps.start, seen.timestamps.end));
    if (operation != operations::round_trip || is_skewed(seen)) return;
    timings_of(operations::launch_latency)
        .by_events.push_back(
            std::max<Nanos>(timestamp_distance(seen.timestamps.queued, seen.timestamps.start), 0));
  }

  [[nodiscard]] std::size_t buffer_bytes() const { return operations::buffer_bytes(caller_.device()); }

  void time_first_touch() {
    time_making(operations::touched_buffer, [&] {
      auto buffer = context_.make_buffer(CL_MEM_READ_WRITE, buffer_bytes());
      const std::array<cl_int, 4> pattern{};
      caller_.call(CLTARE_CL(clEnqueueFillBuffer), queue_.get(), buffer.get(), pattern.data(), sizeof pattern,
                   0U, buffer_bytes(), 0U, nullptr, nullptr);
      finish(queue_.get());
      return buffer;
    });
  }

  const Caller& caller_;
  const Context& context_;
  Owned<cl_command_queue> queue_;
  Owned<cl_command_queue> profiled_queue_;  ///< Null if events are not to be read.
  Owned<cl_mem> word_;
  Owned<cl_kernel> kernel_;
  TimestampCheck timestamp_check_;
  TimerTally tally_;
  std::vector<Timings> timings_;
};

}  // namespace

void probe_calls(const Caller& caller, const Context& context, bool reads_events) {
  CallsProbe(caller, context, reads_events).run();
}

}  // namespace cltare

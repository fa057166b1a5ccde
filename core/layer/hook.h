// Puts a timed function into the layer's dispatch table.
#pragma once

#include <CL/cl_icd.h>

#include <tuple>
#include <type_traits>

#include "core/io/clock.h"
#include "core/layer/journal.h"

namespace cltare::layer {

/// The next layer, or the loader's own functions. The layer's own calls go there, and are not recorded.
inline cl_icd_dispatch below{};
inline cl_icd_dispatch layered{};

/// A function that the loader dispatches, with its place in the table.
template <auto Slot, ApiFunction Function>
struct Dispatched {
  static constexpr ApiFunction function = Function;

  /// `Tracer` is called with the next layer's function and the arguments.
  template <class Tracer>
  static void install(Tracer /*tracer*/) {
    if (below.*Slot != nullptr) install_as<Tracer>(below.*Slot);
  }

 private:
  template <class Tracer, class Result, class... Arguments>
  static void install_as(Result (* /*signature*/)(Arguments...)) {
    layered.*Slot = [](Arguments... arguments) -> Result { return Tracer{}(below.*Slot, arguments...); };
  }
};
#define CLTARE_SLOT(name) Dispatched<&cl_icd_dispatch::name, ApiFunction::name>

inline std::uint64_t handle_of(const void* object) {
  return reinterpret_cast<std::uintptr_t>(object);
}

/// Times one call, which is known as open meanwhile. Without a journal, its record counts as lost.
class TimedCall {
 public:
  explicit TimedCall(ApiFunction function, cl_command_queue queue = nullptr)
      : journal_(Journal::of_this_thread()),
        head_{.function = function},
        queue_(queue),
        has_site_(has_call_site(function)) {}

  void give_site() { has_site_ = true; }

  /// Finds the result code wherever the function puts it.
  template <class Result, class... Arguments>
  Result run(Result (*function)(Arguments...), std::type_identity_t<Arguments>... arguments) {
    using Last = std::tuple_element_t<sizeof...(Arguments), std::tuple<void, Arguments...>>;
    const OpenCall outer = open();
    if constexpr (std::is_void_v<Result>) {
      function(arguments...);
      close(outer, CL_SUCCESS);
    } else if constexpr (std::is_same_v<Last, cl_int*> && std::is_pointer_v<Result>) {
      cl_int own_code = CL_SUCCESS;
      std::tuple all(arguments...);
      cl_int*& code = std::get<sizeof...(Arguments) - 1>(all);
      if (code == nullptr) code = &own_code;
      Result made = std::apply(function, all);
      // A failed link can give a program too, for its log.
      close(outer, made != nullptr && head_.function != ApiFunction::clLinkProgram ? CL_SUCCESS : *code);
      return made;
    } else {
      Result result = function(arguments...);
      close(outer, code_of(result));
      return result;
    }
  }

  [[nodiscard]] bool succeeded() const { return head_.result == CL_SUCCESS; }
  [[nodiscard]] Nanos end() const { return head_.end; }
  [[nodiscard]] std::uint32_t stack() const { return head_.stack; }
  [[nodiscard]] cl_command_queue queue() const { return queue_; }
  [[nodiscard]] Journal* journal() const { return journal_; }

  /// The parts are words, structs of words, and texts.
  [[gnu::always_inline]] void write(pool::Type type, const auto&... parts) const {
    if (journal_ == nullptr) {
      count_as_lost();
      return;
    }
    head_.type = type;
    journal_->write_parts(head_, parts...);
  }

  /// The same, with a list of events of any length after the parts.
  [[gnu::noinline]] void write_with_events(pool::Type type, std::span<const cl_event> events,
                                           const auto&... parts) const {
    if (journal_ == nullptr) {
      count_as_lost();
      return;
    }
    constexpr std::size_t most = pool::Body::most_words - (0 + ... + pool::words_in<decltype(parts)>);
    for (bool is_last = false; !is_last;) {
      is_last = events.size() <= most;
      pool::Body& body = journal_->new_body();
      if (is_last) (body.add(parts), ...);
      const std::size_t count = std::min(events.size(), most);
      for (cl_event event : events.first(count)) body.add(handle_of(event));
      events = events.subspan(count);
      head_.type = is_last ? type : pool::Type::events;
      journal_->write(head_, body.words());
    }
  }

  [[gnu::always_inline]] void write() const {
    if (journal_ == nullptr) {
      count_as_lost();
      return;
    }
    const std::uint64_t queue = handle_of(queue_);
    head_.type = queue != 0 ? pool::Type::queue_call : pool::Type::call;
    journal_->write(head_, {&queue, queue != 0 ? 1U : 0U});
  }

  /// Runs what the layer has to do after the call, unless the thread has no journal. It has a frame of its
  /// own, which is not on the stack during the call.
  [[gnu::noinline]] void follow_with(LayerWork kind, const auto& work) const {
    if (journal_ == nullptr) return;
    const Journal::Work scope(*journal_, kind, head_.end);
    without_throwing(work);
  }

  /// The same for questions to the driver, whose answers can take far more stack than the call itself did.
  void follow_with_questions(const auto& work) const {
    follow_with(LayerWork::other, [&] { journal_->spare_stack().run(work); });
  }

  /// For a call that only asks `what`.
  [[gnu::always_inline]] void write_query(cl_uint what) const {
    journal_ != nullptr ? journal_->write_query(head_, what) : write();
  }

 private:
  /// A callback can make calls inside another.
  struct OpenCall {
    Nanos begin = 0;
    ApiFunction function{};
    std::uint64_t queue = 0;
    std::uint32_t stack = 0;
  };

  static void count_as_lost() { control().count_as_lost(host_time(), 1, true); }
  static cl_int code_of(cl_int result) { return result; }
  [[nodiscard]] cl_int code_of(const void* result) const {
    return result == nullptr && head_.function == ApiFunction::clSVMAlloc ? CL_MEM_OBJECT_ALLOCATION_FAILURE
                                                                          : CL_SUCCESS;
  }

  void publish(const OpenCall& call) const {
    pool::Slot& shared = journal_->slot();
    shared.open_function.store(call.function, std::memory_order_relaxed);
    shared.open_queue.store(call.queue, std::memory_order_relaxed);
    shared.open_stack.store(call.stack, std::memory_order_relaxed);
    shared.open_begin.store(call.begin, std::memory_order_release);
  }

  OpenCall open() {
    if (journal_ == nullptr) return {};
    const pool::Slot& shared = journal_->slot();
    const OpenCall outer{shared.open_begin.load(std::memory_order_relaxed),
                         shared.open_function.load(std::memory_order_relaxed),
                         shared.open_queue.load(std::memory_order_relaxed),
                         shared.open_stack.load(std::memory_order_relaxed)};
    journal_->begin_call(head_, has_site_);
    publish({head_.begin, head_.function, handle_of(queue_), head_.stack});
    return outer;
  }

  void close(const OpenCall& outer, cl_int result) {
    head_.result = result;
    if (journal_ == nullptr) return;
    journal_->end_call(head_);
    publish(outer);
  }

  Journal* journal_;
  mutable pool::Head head_;  ///< Each record sets its type.
  cl_command_queue queue_;
  bool has_site_;
};

void write_handles(const TimedCall& call, pool::Type type, auto... words) {
  call.write(type, std::array<std::uint64_t, sizeof...(words)>{words...});
}

/// After a success on a thread with a journal, `write` gets the call, its result and its arguments, and
/// writes its record. It captures nothing. `Place` is a Dispatched or a Fetched.
template <class Place, class Write>
void hook(Write /*write*/) {
  Place::install([](auto real, auto... arguments) {
    TimedCall call(Place::function);
    if constexpr (std::is_void_v<decltype(real(arguments...))>) {
      call.run(real, arguments...);
      call.write();
    } else {
      const auto result = call.run(real, arguments...);
      if (call.succeeded() && call.journal() != nullptr) {
        without_throwing([&] { Write{}(call, result, arguments...); });
      } else {
        call.write();
      }
      return result;
    }
  });
}

/// The call's record says no more than when it ran and its result.
template <class Place>
void hook_plainly() {
  if constexpr (is_query(Place::function)) {
    Place::install([](auto real, auto... arguments) {
      TimedCall call(Place::function);
      // Whatever else a query takes, the name of what it asks for is among its numbers.
      const auto number = []<class Value>(Value value) -> cl_uint {
        if constexpr (std::is_same_v<Value, cl_uint>) return value;
        return 0;
      };
      const cl_uint what = (... + number(arguments));
      // For these, a driver finishes compiling.
      if (Place::function == ApiFunction::clGetProgramInfo &&
          (what == CL_PROGRAM_BINARY_SIZES || what == CL_PROGRAM_BINARIES))
        call.give_site();
      const auto result = call.run(real, arguments...);
      call.write_query(what);
      return result;
    });
  } else {
    hook<Place>([](const TimedCall& call, auto... /*all*/) { call.write(); });
  }
}

// Each file hooks some functions. The first hooks all, and the others replace its plain records.

void hook_all_plainly();
void hook_objects();
void hook_programs();
void hook_events();
void hook_queues();
void hook_commands();
void hook_fetching();

}  // namespace cltare::layer

// The records that a traced program writes to the pool.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "core/model/api_functions.h"
#include "core/model/time.h"

namespace cltare::pool {

/// What follows a record's Head, in order. Objects are named by their handles.
enum class Type : std::uint8_t {
  call,
  polling,          ///< A Polling.
  queue_call,       ///< The queue.
  enqueue,          ///< An Enqueue, then the events that it waits for, after any from `events` records.
  wait,             ///< The events, likewise.
  allocation,       ///< An Allocation.
  argument,         ///< The kernel, the index, and a value that may be a buffer.
  local_argument,   ///< The kernel, the index, and the bytes.
  free,             ///< The pointer.
  program,          ///< The program, and a digest of its text.
  build,            ///< The program, and a digest of the devices. Its options and any log came as texts.
  user_event,       ///< The event.
  user_signal,      ///< The event.
  command_buffer,   ///< The command buffer, and its queue.
  buffered_kernel,  ///< The command buffer, and the kernel.
  new_kernel,       ///< The kernel, which a `kernel` record has named.
  timestamp_read,   ///< The event, and which of its timestamps.
  // These are no calls.
  text,           ///< A Text, and some more of that for the thread's next record which takes it.
  events,         ///< The start of a list of events that is too long for the thread's next record.
  kernel,         ///< The kernel and its program. Its name came as a text.
  kernel_memory,  ///< A KernelMemory.
  untraced,       ///< The name of a function that was fetched and is not traced. Empty for a second loader.
  queue,  ///< A QueueFacts, then its platform's suffix and name, and its device's name and driver version.
  completion,  ///< A Completion. Its begin is a time by which the command had ended.
  digest,      ///< A Digest, which took from its begin to its end.
  detour,      ///< The layer's own work held the thread up from its begin to its end.
  // These tell call stacks. Each thread numbers its own modules and stacks, from 1.
  module,          ///< Its number, its build id and its path.
  python_frame,    ///< Its line, function and file. A stack's come just before it, innermost first.
  stack,           ///< A StackHead, and then the NativeFrames that its Python frames called.
  unknown_python,  ///< Its version.
};

/// Texts that can be longer than a record.
enum class Text : std::uint8_t { kernel_name, build_options, build_log };

struct Head {
  Type type = Type::call;
  ApiFunction function{};
  std::uint16_t body_words = 0;  ///< Set by `unpack`. `pack` takes it as an argument.
  std::int32_t result = 0;
  Nanos begin = 0;
  Nanos end = 0;  ///< Never later than the moment at which the record appears.
  std::uint32_t stack = 0;
  std::uint32_t asleep_us = 0;   ///< As in a Call.
  std::uint8_t cpu_percent = 0;  ///< 0 if it was not measured.
};

constexpr std::size_t head_words = 4;

/// In registers, since reading small fields back as one word stalls the processor.
constexpr std::array<std::uint64_t, head_words> pack(const Head& head, std::uint64_t body_words) {
  return {static_cast<std::uint64_t>(head.type) | static_cast<std::uint64_t>(head.function) << 8 |
              body_words << 16 | std::uint64_t{head.cpu_percent} << 25 |
              std::uint64_t{static_cast<std::uint32_t>(head.result)} << 32,
          static_cast<std::uint64_t>(head.begin), static_cast<std::uint64_t>(head.end),
          head.stack | std::uint64_t{head.asleep_us} << 32};
}

constexpr Head unpack(std::span<const std::uint64_t, head_words> words) {
  return {static_cast<Type>(words[0] & 0xFF),
          static_cast<ApiFunction>(words[0] >> 8 & 0xFF),
          static_cast<std::uint16_t>(words[0] >> 16 & 0x1FF),
          static_cast<std::int32_t>(words[0] >> 32),
          static_cast<Nanos>(words[1]),
          static_cast<Nanos>(words[2]),
          static_cast<std::uint32_t>(words[3]),
          static_cast<std::uint32_t>(words[3] >> 32),
          static_cast<std::uint8_t>(words[0] >> 25 & 0x7F)};
}

struct Polling {
  std::uint64_t count = 0;
  Nanos time = 0;  ///< Inside the calls.
};

struct Allocation {
  enum class Kind : std::uint8_t { empty_buffer, filled_buffer, host_memory, device_memory, shared_memory };

  std::uint64_t bytes = 0;
  std::uint64_t handle = 0;  ///< Or its address.
  Nanos user_time = 0;
  Nanos system_time = 0;
  Kind kind = Kind::empty_buffer;
  std::uint8_t copies_data = 0;
};

struct Digest {
  std::uint64_t value = 0;
  std::uint64_t bytes = 0;
  std::uint64_t queue = 0;
  std::uint32_t series = 0;
  std::uint32_t repeat = 0;
  std::uint64_t source = 0;  ///< As in the recording's.
};

struct Enqueue {
  std::uint64_t queue = 0;
  std::uint64_t token = 0;                 ///< Unique in the process, or 0 if no completion will follow.
  std::uint64_t event = 0;                 ///< If the program asked for it.
  std::uint64_t kernel = 0;                ///< Or the command buffer.
  std::array<std::uint64_t, 2> buffers{};  ///< That it uses. For a copy between pointers: from, and to.
  std::uint64_t host_memory = 0;           ///< That a transfer uses, or that a map gave.
  std::uint64_t bytes = 0;
  std::array<std::uint64_t, 3> global{};
  std::array<std::uint64_t, 3> local{};
  std::uint32_t kind = 0;  ///< A CommandKind.
  std::uint8_t is_blocking = 0;
  std::uint8_t is_dense = 0;  ///< It moves all of the `bytes` from `host_memory` on.
  // For a map: whether it brings the data, and whether its unmap takes it back.
  std::uint8_t map_reads = 0;
  std::uint8_t map_writes = 0;
};

struct KernelMemory {
  std::uint64_t kernel = 0;
  std::uint64_t device = 0;
  std::uint64_t private_bytes = 0;
  std::uint64_t local_bytes = 0;
  std::uint64_t largest_group = 0;
  std::uint64_t group_multiple = 0;
};

struct StackHead {
  std::uint32_t number = 0;
  std::uint16_t python_frames = 0;
  std::uint16_t is_cut = 0;  ///< Its outer callers are not known.
};

struct NativeFrame {
  std::uint64_t module : 16;  ///< 0 for generated code.
  std::uint64_t offset : 48;
};

struct QueueFacts {
  std::uint64_t queue = 0;
  std::uint64_t device = 0;
  std::uint64_t sub_device = 0;  ///< 0 for a whole device.
  std::uint64_t timer_resolution_ns = 0;
  std::uint32_t twin = 0;
  std::uint32_t vendor_id = 0;
  std::uint32_t compute_units = 0;
  std::uint8_t type = 0;  ///< A DeviceType.
  std::uint8_t shares_host_memory = 0;
  std::uint8_t is_out_of_order = 0;
  std::uint8_t was_profiled = 0;  ///< By the program itself.
  std::uint8_t refuses_profiling = 0;
};

struct Completion {
  std::uint64_t token = 0;
  std::array<std::uint64_t, 4> timestamps{};
};

template <class Value>
constexpr std::size_t words_in = (sizeof(Value) + 7) / 8;

/// A record's body. What doesn't fit is left off.
class Body {
 public:
  static constexpr std::size_t most_words = 256;
  static constexpr std::size_t longest_name = 384;
  static constexpr std::size_t longest_text = 1536;

  template <class Value>
    requires(!std::is_convertible_v<Value, std::string_view>)
  Body& add(const Value& value) {
    static_assert(sizeof(Value) % 8 == 0);
    if (most_words - size_ < words_in<Value>) return *this;
    std::memcpy(&words_[size_], &value, sizeof(Value));
    size_ += words_in<Value>;
    return *this;
  }

  Body& add(std::string_view text) { return add_text(text, longest_text); }

  Body& add_text(std::string_view text, std::size_t longest = longest_name) {
    text = text.substr(0, longest);
    add(std::uint64_t{text.size()});
    for (std::size_t at = 0; at < text.size(); at += 8) {
      std::uint64_t word = 0;
      std::memcpy(&word, text.data() + at, std::min<std::size_t>(8, text.size() - at));
      add(word);
    }
    return *this;
  }

  Body& clear() {
    size_ = 0;
    return *this;
  }

  [[nodiscard]] std::span<const std::uint64_t> words() const { return {words_.data(), size_}; }

 private:
  std::array<std::uint64_t, most_words> words_;
  std::size_t size_ = 0;
};

}  // namespace cltare::pool

// The records that a traced program writes to the pool.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "core/model/api_functions.h"
#include "core/model/grid.h"
#include "core/model/time.h"

namespace cltare::pool {

/// What follows a record's Head, in order. Objects are named by their handles.
enum class Type : std::uint8_t {
  call,
  polling,           ///< A Polling.
  queue_call,        ///< The queue.
  enqueue,           ///< An Enqueue, then the events that it waits for, after any from `events` records.
  wait,              ///< The events, likewise.
  allocation,        ///< An Allocation.
  argument,          ///< The kernel, the index, and a value that may be a buffer, or else its digest.
  pointer_argument,  ///< The kernel, the index, and the address.
  local_argument,    ///< The kernel, the index, and the bytes.
  free,              ///< The pointer.
  program,           ///< The program, and a digest of its text. Its source came as a text.
  build,             ///< The program, and a digest of the devices. Its options and any log came as texts.
  user_event,        ///< The event.
  user_signal,       ///< The event.
  command_buffer,    ///< The command buffer, and its queue.
  buffered_kernel,   ///< The command buffer, and the kernel.
  new_kernel,        ///< The kernel, which a `kernel` record has named.
  timestamp_read,    ///< The event, and which of its timestamps.
  // These are no calls.
  text,           ///< A Text, and some more of that for the thread's next record which takes it.
  events,         ///< The start of a list of events that is too long for the thread's next record.
  kernel,         ///< The kernel and its program. Its name came as a text.
  clone,          ///< The kernel, and the one whose arguments it has.
  kernel_memory,  ///< A KernelMemory.
  untraced,       ///< The name of a function that was fetched and is not traced. Empty for a second loader.
  queue,  ///< A QueueFacts, then its platform's suffix and name, and its device's name and driver version.
  completion,    ///< A Completion. Its begin is a time by which the command had ended.
  digest,        ///< A Digest, which took from its begin to its end.
  detour,        ///< The layer's own work held the thread up from its begin to its end.
  thread_start,  ///< The system's id for the thread that writes from now on.
  // These tell call stacks. Each thread numbers its own modules and stacks, from 1.
  module,          ///< Its number, its build id and its path.
  python_frame,    ///< Its line, function and file. A stack's come just before it, innermost first.
  stack,           ///< A StackHead, and then the NativeFrames that its Python frames called.
  unknown_python,  ///< Its version.
};

/// Texts that can be longer than a record.
enum class Text : std::uint8_t { kernel_name, build_options, build_log, source };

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
  enum class Kind : std::uint8_t {
    empty_buffer,
    filled_buffer,
    virtual_memory,
    host_memory,
    device_memory,
    shared_memory
  };

  std::uint64_t bytes = 0;
  std::uint64_t handle = 0;  ///< Or its address.
  Nanos user_time = 0;
  Nanos system_time = 0;
  std::uint64_t host_memory = 0;  ///< That it uses as its own.
  std::uint64_t parent = 0;       ///< The buffer that it is a part or a view of.
  std::uint64_t offset = 0;       ///< Within that.
  Kind kind = Kind::empty_buffer;
  std::uint8_t copies_data = 0;
  std::uint8_t is_read_only = 0;  ///< To kernels.
};

struct Digest {
  std::uint64_t value = 0;
  std::uint64_t bytes = 0;
  std::uint64_t subject = 0;  ///< The transfer's token, or the new buffer.
  std::uint32_t series = 0;
  std::uint32_t source = 0;  ///< As in the recording's.
};

/// With no length, all of the memory.
struct Extent {
  std::uint64_t offset = 0;
  std::uint64_t length = 0;  ///< From its first byte to its last, with the gaps between a rectangle's rows.
};

struct Enqueue {
  std::uint64_t queue = 0;
  std::uint64_t token = 0;                 ///< Unique in the process, or 0 if no completion will follow.
  std::uint64_t event = 0;                 ///< If the program asked for it.
  std::uint64_t kernel = 0;                ///< Or the command buffer.
  std::array<std::uint64_t, 2> buffers{};  ///< That it uses. For a copy between pointers: from, and to.
  std::uint64_t host_memory = 0;           ///< That a transfer uses, or that a map gave.
  std::uint64_t bytes = 0;
  std::uint64_t offset_digest = 0;  ///< Of a launch's global offset.
  union {
    Grid grid{};
    std::array<Extent, 3> extents;  ///< For all but a launch: in the two buffers, and in the host's memory.
  };
  std::uint32_t kind = 0;  ///< A CommandKind.
  std::uint8_t is_blocking = 0;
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

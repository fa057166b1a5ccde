#include "core/sampling/perf_rings.h"

#include <linux/perf_event.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <span>

namespace cltare {
namespace {

// A tick has them in this order: the frame pointer, on Arm the link, the stack pointer and the instruction.
#ifdef __aarch64__
constexpr std::uint64_t sampled_registers = 0xFULL << 29;
#else
constexpr std::uint64_t sampled_registers = 0x7ULL << 6;
#endif

/// Reads one record, which can wrap around the ring's end.
class RecordReader {
 public:
  RecordReader(std::span<const char> ring, std::uint64_t position) : ring_(ring), position_(position) {}

  void take(void* to, std::size_t bytes) {
    const std::size_t start = position_ % ring_.size();
    const std::size_t first = std::min(bytes, ring_.size() - start);
    std::memcpy(to, &ring_[start], first);
    std::memcpy(static_cast<char*>(to) + first, ring_.data(), bytes - first);
    position_ += bytes;
  }
  template <class Value = std::uint64_t>
  Value take() {
    Value value{};
    take(&value, sizeof value);
    return value;
  }
  [[nodiscard]] RecordReader after(std::size_t bytes) const { return {ring_, position_ + bytes}; }

 private:
  std::span<const char> ring_;
  std::uint64_t position_;
};

StackCopy take_stack(RecordReader record) {
  StackCopy stack;
  if (record.take() != PERF_SAMPLE_REGS_ABI_64) return stack;
  stack.registers.frame_pointer = record.take();
  if (std::popcount(sampled_registers) == 4) stack.registers.link = record.take();
  stack.registers.stack_pointer = record.take();
  stack.registers.instruction = record.take();
  const std::uint64_t room = record.take();
  stack.words.resize(room > 0 ? std::min(record.after(room).take(), room) / sizeof room : 0);
  if (!stack.words.empty()) record.take(stack.words.data(), stack.words.size() * sizeof room);
  return stack;
}

host_event::Mapping take_mapping(RecordReader record, const perf_event_header& header) {
  host_event::Mapping mapping;
  record.take<SystemThread>();
  mapping.begin = record.take();
  mapping.end = mapping.begin + record.take();
  mapping.position = record.take();
  const auto identity = record.take<std::array<char, 24>>();
  if ((header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0)
    mapping.build_id.assign(&identity[4], std::min<std::size_t>(static_cast<std::uint8_t>(identity[0]), 20));
  record.take();
  for (char letter = 0; mapping.path.size() < header.size && (letter = record.take<char>()) != 0;)
    mapping.path += letter;
  if (mapping.path.starts_with("//") || mapping.path.starts_with("[anon")) mapping.path.clear();
  return mapping;
}

decltype(HostEvent::what) take_sample(RecordReader record, const perf_event_header& header,
                                      std::uint32_t periods, bool is_fault) {
  Backtrace trace{periods > 0 ? take_stack(record) : StackCopy{}};
  if (is_fault) return host_event::Fault{std::move(trace)};
  const bool is_in_system = (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
  return host_event::Tick{std::move(trace), is_in_system, periods};
}

std::optional<HostEvent> take_event(RecordReader record, const perf_event_header& header,
                                    std::uint64_t id_of_faults, std::uint64_t id_of_ticks,
                                    const PerfRings::TickFilter& periods_of) {
  using enum Sample::State;
  const auto has = [&](std::uint16_t flag) { return (header.misc & flag) != 0; };
  // A tick begins with its thread, its time and its event, and all other records end with those.
  RecordReader stamp = record.after(header.type == PERF_RECORD_SAMPLE ? 0 : header.size - sizeof header - 24);
  HostEvent event{.of = stamp.take<SystemThread>()};
  event.time = stamp.take<Nanos>();
  if (header.type == PERF_RECORD_SAMPLE) {
    const std::uint64_t id = stamp.take();
    // A timer that is switched on by hand runs in this process too.
    const bool is_wanted =
        (id == id_of_faults || id == id_of_ticks) && event.of.process != static_cast<std::uint32_t>(getpid());
    const std::optional<std::uint32_t> periods =
        is_wanted ? periods_of(event.of, id == id_of_faults) : std::nullopt;
    if (!periods) return std::nullopt;
    event.what = take_sample(stamp, header, *periods, id == id_of_faults);
  } else if (header.type == PERF_RECORD_SWITCH) {
    const Sample::State off = has(PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) ? preempted : blocked;
    event.what = host_event::Switch{has(PERF_RECORD_MISC_SWITCH_OUT) ? off : running};
  } else if (header.type == PERF_RECORD_MMAP2) {
    event.what = take_mapping(record, header);
  } else if (header.type == PERF_RECORD_COMM && has(PERF_RECORD_MISC_COMM_EXEC)) {
    event.what = host_event::Exec{};
  } else if (header.type == PERF_RECORD_FORK || header.type == PERF_RECORD_EXIT) {
    const auto [process, parent, thread, parents_thread] = record.take<std::array<std::uint32_t, 4>>();
    event.of = {process, thread};
    event.what = host_event::Fork{{parent, parents_thread}};
    if (header.type == PERF_RECORD_EXIT) event.what = host_event::Exit{};
  } else {
    return std::nullopt;
  }
  return event;
}

perf_event_attr sampled_event(std::uint64_t kind) {
  perf_event_attr wanted{.type = PERF_TYPE_SOFTWARE, .size = sizeof wanted, .config = kind};
  wanted.sample_type =
      PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  wanted.sample_regs_user = sampled_registers;
  wanted.sample_stack_user = copied_stack_bytes;
  wanted.wakeup_events = 1;
  wanted.clockid = CLOCK_MONOTONIC_RAW;
  wanted.disabled = wanted.inherit = wanted.enable_on_exec = wanted.use_clockid = wanted.sample_id_all = 1;
  wanted.exclude_hv = 1;
  return wanted;
}

int open_on_core(const perf_event_attr& wanted, long core) {
  return static_cast<int>(syscall(SYS_perf_event_open, &wanted, 0, core, -1, PERF_FLAG_FD_CLOEXEC));
}

/// Rings count as the user's locked memory, and a program's io_uring can fail once that is used up. Root
/// either has no such limit or is in a container, which forbids io_uring.
bool leaves_locked_memory(std::size_t rings, std::size_t bytes) {
  rlimit limit{};
  return geteuid() == 0 || getrlimit(RLIMIT_MEMLOCK, &limit) != 0 ||
         rings * (bytes + sysconf(_SC_PAGESIZE)) <= limit.rlim_cur / 4 * 3;
}

}  // namespace

PerfRings::PerfRings() {
  int error = open_events(true);
  const bool has_build_ids = error != EINVAL;  // They came with Linux 5.12.
  if (!has_build_ids) error = open_events(false);
  if (error != 0) {
    sees_system_ = false;
    error = open_events(has_build_ids);
  }
  if (error == EACCES) state_ = Program::Sampling::forbidden;
  // The system allows the largest size for each core, but another profiler may have taken some of that.
  for (std::size_t bytes = 512 << 10; error == 0 && bytes >= 64 << 10; bytes /= 2) {
    if (!leaves_locked_memory(rings_.size(), bytes) || map_rings(bytes) != 0) continue;
    if (join_timers() != 0) break;
    state_ = Program::Sampling::on;
    return;
  }
  rings_.clear();
}

int PerfRings::open_events(bool has_build_ids) {
  constexpr std::uint64_t faults_for_each_sample = 503;
  constexpr long spare_descriptors = 250;
  perf_event_attr owner = sampled_event(sees_system_ ? PERF_COUNT_SW_DUMMY : PERF_COUNT_SW_PAGE_FAULTS);
  owner.sample_period = faults_for_each_sample;
  owner.mmap = owner.mmap2 = owner.comm = owner.comm_exec = owner.task = owner.context_switch = 1;
  owner.build_id = has_build_ids ? 1 : 0;
  perf_event_attr usual = sampled_event(PERF_COUNT_SW_CPU_CLOCK);
  usual.sample_period = sampling_period;
  owner.exclude_kernel = usual.exclude_kernel = sees_system_ ? 0 : 1;
  perf_event_attr slow = usual;
  slow.sample_period *= slow_pace;
  slow.enable_on_exec = 0;
  rings_.clear();
  for (long core = 0; core < sysconf(_SC_NPROCESSORS_CONF); ++core) {
    const int event = open_on_core(owner, core);
    if (event < 0 && errno == ENODEV) continue;  // That is a core which is switched off.
    if (event < 0) return errno;
    rings_.push_back(
        {Descriptor(event), {Descriptor(open_on_core(usual, core)), Descriptor(open_on_core(slow, core))}});
    if (event + spare_descriptors > sysconf(_SC_OPEN_MAX)) return EMFILE;
  }
  return rings_.empty() ? ENODEV : 0;
}

int PerfRings::map_rings(std::size_t bytes) {
  bytes += sysconf(_SC_PAGESIZE);
  for (Ring& ring : rings_) ring.memory.reset();
  for (Ring& ring : rings_) {
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, ring.owner.number(), 0);
    if (memory == MAP_FAILED) return errno;
    ring.memory.reset(memory, [bytes](void* begin) { munmap(begin, bytes); });
  }
  return 0;
}

int PerfRings::join_timers() {
  for (Ring& ring : rings_) {
    if (ioctl(ring.owner.number(), PERF_EVENT_IOC_ID, &ring.id_of_owner) != 0) return errno;
    for (std::size_t index = 0; index < ring.timers.size(); ++index) {
      const int timer = ring.timers.at(index).number();
      if (ioctl(timer, PERF_EVENT_IOC_ID, &ring.ids_of_timers.at(index)) != 0 ||
          ioctl(timer, PERF_EVENT_IOC_SET_OUTPUT, ring.owner.number()) != 0)
        return errno;
    }
  }
  return 0;
}

void PerfRings::set_slow(bool is_slow) {
  is_slow_ = is_slow;
  for (const Ring& ring : rings_) {
    ioctl(ring.timers.at(is_slow ? 0 : 1).number(), PERF_EVENT_IOC_DISABLE, 0);
    ioctl(ring.timers.at(is_slow ? 1 : 0).number(), PERF_EVENT_IOC_ENABLE, 0);
  }
}

void PerfRings::wait(Nanos patience) const {
  std::vector<pollfd> events;
  events.reserve(rings_.size());
  for (const Ring& ring : rings_) events.push_back({ring.owner.number(), POLLIN});
  poll(events.data(), events.size(), static_cast<int>(patience / millisecond));
}

std::vector<HostEvent> PerfRings::read(const TickFilter& periods_of) {
  std::vector<HostEvent> events;
  for (const Ring& ring : rings_) {
    auto& control = *static_cast<perf_event_mmap_page*>(ring.memory.get());
    const std::span bytes(static_cast<const char*>(ring.memory.get()) + control.data_offset,
                          control.data_size);
    const auto head = std::atomic_ref(control.data_head).load(std::memory_order_acquire);
    const auto earlier = std::ssize(events);
    for (std::uint64_t position = control.data_tail; position < head;) {
      RecordReader record(bytes, position);
      const auto header = record.take<perf_event_header>();
      if (header.type == PERF_RECORD_LOST) lost_ += record.after(8).take();
      if (std::optional<HostEvent> event = take_event(record, header, ring.id_of_owner,
                                                      ring.ids_of_timers.at(is_slow_ ? 1 : 0), periods_of))
        events.push_back(std::move(*event));
      position += header.size;
    }
    std::atomic_ref(control.data_tail).store(head, std::memory_order_release);
    std::ranges::inplace_merge(events, events.begin() + earlier, {}, &HostEvent::time);
  }
  return events;
}

}  // namespace cltare

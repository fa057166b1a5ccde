#include "core/tracing/translator.h"

#include <fmt/format.h>

#include "core/model/text.h"

namespace cltare {
namespace {

using pool::Type;

bool is_call(Type type) {
  return type < Type::text;
}

}  // namespace

ThreadId Translator::add_thread(std::uint32_t process) {
  return batch.threads.emplace_back(Thread{ThreadId{++threads_}, process}).id;
}

void Translator::forget(std::uint32_t process) {
  processes_.erase(process);
  stacks_.forget(process);
}

void Translator::give_up() {
  processes_.clear();
  stacks_ = {};
  sources_ = {};
  unresolved_ = {};
  bodies_ = {};
  batch = {};
}

void Translator::add(ThreadId thread, std::uint32_t process, const pool::Head& head,
                     std::span<const std::uint64_t> body) {
  if (head.type == Type::polling) {
    add_polling(thread, head, BodyReader(body));
    return;
  }
  // Nothing may grow from here on, however long the program runs.
  if (head.begin >= part.end && head.type != Type::completion) {
    if (is_call(head.type)) ++calls_after_part_;
    return;
  }
  if (head.type >= Type::module) {
    stacks_.add(thread, process, head.type, BodyReader(body), batch);
    return;
  }
  const bool is_kept = is_call(head.type) && head.end >= part.begin;
  if (head.type != Type::call) {
    unresolved_.push_back({head, thread, process, is_kept ? batch.calls.size() : not_kept, bodies_.size()});
    bodies_.insert(bodies_.end(), body.begin(), body.end());
  }
  if (!is_kept) return;
  Call& call = add_call(thread, head);
  if (head.cpu_percent > 0 && function_info(head.function).may_wait()) {
    batch.cpu_uses.push_back({head.cpu_percent});
    call.detail = DetailId{++cpu_uses_};
  }
}

Call& Translator::add_call(ThreadId thread, const pool::Head& head) {
  return batch.calls.emplace_back(Call{.begin = head.begin,
                                       .end = head.end,
                                       .thread = thread,
                                       .name = name_of(head.function),
                                       .result = head.result,
                                       .stack = stacks_.id_of(thread, head.stack),
                                       .asleep_us = head.asleep_us});
}

void Translator::add_polling(ThreadId thread, const pool::Head& head, BodyReader body) {
  const auto [count, time] = body.take<pool::Polling>();
  if (head.begin >= part.end) calls_after_part_ += count;
  if (!part.contains(head.begin)) return;
  batch.pollings.push_back({static_cast<std::uint32_t>(count), head.end});
  Call& call = add_call(thread, head);
  call.end = head.begin + std::clamp<Nanos>(time, 0, head.end - head.begin);
  call.detail = DetailId{++pollings_};
}

void Translator::resolve() {
  std::ranges::stable_sort(unresolved_, {}, [](const Unresolved& one) { return one.head.end; });
  for (const Unresolved& one : unresolved_) {
    Process& process = process_numbered(one.process);
    const BodyReader body({bodies_.data() + one.body, one.head.body_words});
    if (is_call(one.head.type)) {
      resolve_call(process, one, body, one.call != not_kept ? &batch.calls[one.call] : nullptr);
    } else {
      resolve_fact(process, one, body);
    }
  }
  unresolved_.clear();
  bodies_.clear();
}

Translator::Process& Translator::process_numbered(std::uint32_t number) {
  if (const auto known = processes_.find(number); known != processes_.end()) return known->second;
  memories_ += 2;
  return processes_.emplace(number, Process{MemoryMap(MemoryId{memories_ - 1})}).first->second;
}

std::string Translator::take_text(Process& process, ThreadId thread, pool::Text kind) {
  auto text = process.texts.extract({thread, kind});
  return text ? std::move(text.mapped()) : "";
}

void Translator::resolve_fact(Process& process, const Unresolved& record, BodyReader body) {
  const pool::Head& head = record.head;
  switch (head.type) {
    case Type::text: {
      std::string& text = process.texts[{record.thread, static_cast<pool::Text>(body.take())}];
      text += body.take_text();
      break;
    }
    case Type::events:
      while (head.end >= part.begin && !body.is_empty())
        process.event_lists[record.thread].push_back(body.take());
      break;
    case Type::detour: batch.detours.push_back({head.begin, head.end, record.thread}); break;
    case Type::thread_start:
      batch.thread_starts.push_back({head.begin, record.thread, static_cast<std::uint32_t>(body.take())});
      break;
    case Type::kernel: {
      const auto [kernel, program] = body.take<std::array<std::uint64_t, 2>>();
      process.kernels.add_kernel(kernel, program, take_text(process, record.thread, pool::Text::kernel_name));
      process.memory.unbind_all(kernel);
      break;
    }
    case Type::clone: {
      const auto [kernel, original] = body.take<std::array<std::uint64_t, 2>>();
      process.memory.clone(kernel, original);
      break;
    }
    case Type::kernel_memory: process.kernels.add(head.type, body); break;
    case Type::untraced: {
      const std::string name = body.take_text();
      add_gap({name.empty() ? Gap::Cause::second_loader : Gap::Cause::untraced_function, head.end, name});
      break;
    }
    case Type::queue: add_queue(process, body); break;
    case Type::digest: add_digest(process, record, body); break;
    case Type::completion: add_completion(process, head, body); break;
    default: break;
  }
}

void Translator::resolve_call(Process& process, const Unresolved& record, BodyReader body, Call* call) {
  const pool::Head& head = record.head;
  switch (head.type) {
    case Type::queue_call: {
      const std::uint64_t handle = body.take();
      if (call != nullptr && head.result == 0) call->queue = queue_of(process, handle, head.begin);
      use_queue(process, head, handle);
      break;
    }
    case Type::enqueue: add_command(process, record, body, call); break;
    case Type::wait:
      if (call == nullptr) break;
      call->command = new_command();
      add_dependencies(process, record.thread, body, *call);
      break;
    case Type::allocation: add_allocation(process, body, call); break;
    case Type::argument:
    case Type::pointer_argument: {
      const auto [kernel, index, value] = body.take<std::array<std::uint64_t, 3>>();
      head.type == Type::argument ? process.memory.bind(kernel, index, value)
                                  : process.memory.bind_pointer(kernel, index, value);
      break;
    }
    case Type::free: process.memory.free(body.take()); break;
    case Type::program: {
      const auto [program, digest] = body.take<std::array<std::uint64_t, 2>>();
      process.kernels.add_program(program, digest, ++program_versions_);
      sources_.add_program(program, take_text(process, record.thread, pool::Text::source));
      break;
    }
    case Type::build: add_build(process, record, body, call); break;
    case Type::new_kernel: add_new_kernel(process, body.take(), call); break;
    case Type::timestamp_read: {
      const auto [event, which] = body.take<std::array<std::uint64_t, 2>>();
      const auto known = process.events.find(event);
      if (call != nullptr && known != process.events.end())
        batch.timestamp_reads.push_back({known->second.command, static_cast<std::uint8_t>(which)});
      break;
    }
    case Type::user_event:
      process.events[body.take()] = {call != nullptr ? new_command() : CommandId{}};
      break;
    case Type::user_signal:
      if (call != nullptr) call->command = process.events[body.take()].command;
      break;
    case Type::local_argument:
    case Type::command_buffer:
    case Type::buffered_kernel: process.kernels.add(head.type, body); break;
    default: break;
  }
}

void Translator::add_allocation(Process& process, BodyReader body, Call* call) {
  const auto made = body.take<pool::Allocation>();
  process.memory.allocate(made, MemoryId{++memories_});
  if (call == nullptr || made.parent != 0) return;
  batch.allocations.push_back(
      {made.bytes, made.copies_data != 0, std::clamp<Nanos>(made.user_time, 0, latest_time),
       std::clamp<Nanos>(made.system_time, 0, latest_time), MemoryId{memories_}, made.host_memory != 0});
  call->detail = DetailId{++allocations_};
}

void Translator::add_build(Process& process, const Unresolved& record, BodyReader body, Call* call) {
  const auto [program, devices] = body.take<std::array<std::uint64_t, 2>>();
  const std::string options = take_text(process, record.thread, pool::Text::build_options);
  const std::string log = take_text(process, record.thread, pool::Text::build_log);
  const std::uint32_t version = ++program_versions_;
  // A linked program has no text to compare, so each counts as new.
  if (record.head.function == ApiFunction::clLinkProgram)
    process.kernels.add_program(program, version, version);
  const std::uint64_t digest = process.kernels.build(program, options, version);
  if (call == nullptr) return;
  batch.builds.push_back(
      {digest * 31 + devices, id_of_long_text(options, *this), id_of_long_text(log, *this)});
  sources_.describe(program, options, batch.builds.back(), *this);
  call->detail = DetailId{++builds_};
}

void Translator::add_new_kernel(Process& process, std::uint64_t handle, Call* call) {
  KernelTable::Kernel* kernel = call != nullptr ? process.kernels.find(handle) : nullptr;
  if (kernel == nullptr) return;
  batch.new_kernels.push_back({KernelTable::name_of(*kernel, *this), kernel->build});
  call->detail = DetailId{++new_kernels_};
}

void Translator::add_digest(Process& process, const Unresolved& record, BodyReader body) {
  const auto [value, bytes, subject, series, source] = body.take<pool::Digest>();
  Digest& digest =
      batch.digests.emplace_back(Digest{value, bytes, record.head.begin, record.head.end, record.thread,
                                        stacks_.id_of(record.thread, record.head.stack), series});
  digest.source = static_cast<Digest::Source>(source);
  if (digest.source == Digest::Source::new_buffer) {
    digest.new_buffer = process.memory.id_of(subject);
    return;
  }
  for (const auto& [token, command] : process.latest_transfers[record.thread]) {
    if (token == subject) digest.command = command;
  }
}

/// A queue that is gone is forgotten, since one that the layer doesn't see being made may get its address.
void Translator::use_queue(Process& process, const pool::Head& head, std::uint64_t handle) {
  const auto known = process.queues.find(handle);
  if (head.result != 0 || known == process.queues.end()) return;
  if (head.function == ApiFunction::clRetainCommandQueue) ++known->second.references;
  if (head.function == ApiFunction::clReleaseCommandQueue && --known->second.references == 0)
    process.queues.erase(known);
}

void Translator::name_launch(Process& process, const pool::Enqueue& enqueue, Call& call, Command& command) {
  command.work_size = id_of(enqueue.grid);
  KernelTable::Kernel* kernel = process.kernels.find(enqueue.kernel);
  if (kernel == nullptr) {
    command.name = id_of(enqueue.kernel != 0 || call.result != 0 ? "unknown kernel" : "native kernel");
    return;
  }
  if (kernel->is_command_buffer && kernel->buffered.empty()) {
    command.kind = CommandKind::copy;
    return;
  }
  command.name = KernelTable::name_of(*kernel, *this);
  command.build = kernel->build;
  const std::uint64_t values = process.memory.digest_of_values(enqueue.kernel) + enqueue.offset_digest;
  const std::uint64_t place =
      static_cast<std::uint64_t>(call.stack) << 32 | static_cast<std::uint64_t>(command.name);
  command.has_new_values =
      std::exchange(launch_values_.try_emplace(place, values).first->second, values) != values;
  if (!kernel->is_command_buffer && call.result == 0)
    call.detail = KernelTable::variant_of(*kernel, process.queues[enqueue.queue].device, *this);
}

void Translator::add_command(Process& process, const Unresolved& record, BodyReader body, Call* call) {
  const pool::Head& head = record.head;
  auto enqueue = body.take<pool::Enqueue>();
  Command command{.bytes = enqueue.bytes,
                  .kind = static_cast<CommandKind>(enqueue.kind),
                  .is_blocking = enqueue.is_blocking != 0,
                  .gives_event = enqueue.event != 0};
  if (head.result == 0)
    process.memory.follow(head.function, enqueue, command,
                          call != nullptr ? static_cast<BatchBuilder*>(this) : nullptr);
  if (call == nullptr) {
    process.events.erase(enqueue.event);
    return;
  }
  if (const KernelTable::Kernel* buffer = enqueue.queue == 0 ? process.kernels.find(enqueue.kernel) : nullptr)
    enqueue.queue = buffer->queue;
  // A call that failed may have been given something that is no queue.
  if (head.result == 0 || process.queues.contains(enqueue.queue))
    call->queue = command.queue = queue_of(process, enqueue.queue, head.begin);
  if (command.kind == CommandKind::kernel) {
    name_launch(process, enqueue, *call, command);
  } else if (head.result != 0) {
    return;  // Only a kernel's row in the tables needs its refused launches.
  }
  call->command = command.id = new_command();
  batch.commands.push_back(command);
  add_dependencies(process, record.thread, body, *call);
  if (enqueue.event != 0) process.events[enqueue.event] = {command.id, command.queue};
  if (enqueue.token == 0) return;
  process.unfinished[enqueue.token] = command.id;
  if (command.kind != CommandKind::write && command.kind != CommandKind::read) return;
  constexpr std::size_t most_remembered = 32;
  auto& latest = process.latest_transfers[record.thread];
  latest.emplace_back(enqueue.token, command.id);
  if (latest.size() > most_remembered) latest.pop_front();
}

/// Only the first of each kind, since every heartbeat repeats them.
void Translator::add_gap(const Gap& gap) {
  constexpr std::size_t most_gaps = 16;
  const auto is_same = [&](const Gap& other) { return other.cause == gap.cause && other.name == gap.name; };
  if (gap.since < part.end && gaps_.size() < most_gaps && std::ranges::none_of(gaps_, is_same))
    gaps_.push_back(gap);
}

void Translator::add_dependencies(Process& process, ThreadId thread, BodyReader rest, Call& call) {
  const auto start = process.event_lists.extract(thread);
  QueueId last_queue{};
  for (BodyReader events : {BodyReader(start ? start.mapped() : std::span<std::uint64_t>()), rest}) {
    while (!events.is_empty()) {
      // An event that is not known, as an extension's, has the id 0.
      const KnownEvent& event = process.events[events.take()];
      batch.dependencies.push_back({call.command, event.command});
      if (event.queue != QueueId{}) last_queue = event.queue;
    }
  }
  // The last event is the likeliest to end last.
  if (call.queue == QueueId{}) call.queue = last_queue;
}

void Translator::add_queue(Process& process, BodyReader body) {
  const auto facts = body.take<pool::QueueFacts>();
  const std::string suffix = body.take_text();
  DeviceInfo device{.type = static_cast<DeviceType>(facts.type),
                    .twin = facts.twin,
                    .vendor_id = facts.vendor_id,
                    .compute_units = facts.compute_units,
                    .timer_resolution_ns = facts.timer_resolution_ns,
                    .shares_host_memory = facts.shares_host_memory != 0};
  device.platform = trimmed(body.take_text());
  device.name = trimmed(body.take_text());
  device.driver_version = trimmed(body.take_text());
  device.id = id_stem(suffix.empty() ? device.platform : suffix, device.name) +
              (facts.twin > 0 ? fmt::format("/{}", facts.twin + 1) : "");
  if (facts.sub_device != 0) {
    const std::uint32_t number =
        process.sub_devices.emplace(facts.sub_device, process.sub_devices.size() + 1).first->second;
    device.id += fmt::format("/sub-{}", number);
    device.name += fmt::format(", sub-device {}", number);
  }
  const auto [entry, is_new] = devices_.emplace(device.id, devices_.size());
  if (is_new) batch.devices.push_back(std::move(device));
  batch.queues.push_back({QueueId{++queues_}, entry->second, facts.is_out_of_order != 0,
                          facts.was_profiled != 0, facts.refuses_profiling != 0});
  KnownQueue& queue = process.queues[facts.queue];
  queue.id = batch.queues.back().id;
  queue.device = facts.device;
}

void Translator::add_completion(Process& process, const pool::Head& head, BodyReader body) {
  const auto [token, timestamps] = body.take<pool::Completion>();
  if (const auto command = process.unfinished.extract(token)) {
    batch.completions.push_back({command.mapped(),
                                 head.result,
                                 head.begin,
                                 {timestamps[0], timestamps[1], timestamps[2], timestamps[3]}});
  }
}

Call Translator::open_call(ThreadId thread, std::uint32_t process, ApiFunction function, std::uint64_t queue,
                           std::uint32_t stack, Interval span) {
  const auto& queues = process_numbered(process).queues;
  const auto known = queues.find(queue);
  return {.begin = span.begin,
          .end = span.end,
          .thread = thread,
          .name = name_of(function),
          .queue = known != queues.end() ? known->second.id : QueueId{},
          .stack = stacks_.id_of(thread, stack),
          .asleep_us = unknown_sleep};
}

/// One that an untraced function made has no known device.
QueueId Translator::queue_of(Process& process, std::uint64_t handle, Nanos time) {
  QueueId& id = process.queues[handle].id;
  if (id == QueueId{}) {
    id = batch.queues.emplace_back(Queue{QueueId{++queues_}}).id;
    add_gap({Gap::Cause::unknown_queue, time});
  }
  return id;
}

NameId Translator::name_of(ApiFunction function) {
  NameId& id = function_names_[static_cast<std::size_t>(function)];
  if (id == NameId{}) id = id_of(function_info(function).name);
  return id;
}

}  // namespace cltare

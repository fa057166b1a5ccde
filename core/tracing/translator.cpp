#include "core/tracing/translator.h"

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
      count_queue_references(process, head, handle);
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

/// Only the first of each kind, since every heartbeat repeats them.
void Translator::add_gap(const Gap& gap) {
  constexpr std::size_t most_gaps = 16;
  const auto is_same = [&](const Gap& other) { return other.cause == gap.cause && other.name == gap.name; };
  if (gap.since < part.end && gaps_.size() < most_gaps && std::ranges::none_of(gaps_, is_same))
    gaps_.push_back(gap);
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

NameId Translator::name_of(ApiFunction function) {
  NameId& id = function_names_[static_cast<std::size_t>(function)];
  if (id == NameId{}) id = id_of(function_info(function).name);
  return id;
}

}  // namespace cltare

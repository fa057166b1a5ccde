#include "core/session/tracing/translator.h"

#include <fmt/core.h>

#include "core/model/text.h"

namespace cltare {
namespace {

using ring::Type;

bool is_call(Type type) {
  return type < Type::kernel;
}

/// Fills in what only the order of maps and unmaps can tell.
void follow_mappings(std::map<std::uint64_t, Mapping>& mappings, const ring::Enqueue& enqueue,
                     Command& command) {
  const std::uint64_t address = enqueue.host_memory;
  if (address == 0) return;
  if (command.kind == CommandKind::map) {
    mappings[address] = {command.bytes, enqueue.map_writes != 0};
    if (enqueue.map_reads == 0) command.bytes = 0;
  } else if (command.kind == CommandKind::unmap) {
    if (const auto ended = mappings.extract(address); ended && ended.mapped().is_written)
      command.bytes = ended.mapped().bytes;
  } else {
    const auto after = mappings.upper_bound(address);
    command.is_pageable =
        after == mappings.begin() || address - std::prev(after)->first >= std::prev(after)->second.bytes;
  }
}

}  // namespace

ThreadId Translator::add_thread(std::uint32_t process) {
  return batch.threads.emplace_back(Thread{ThreadId{++threads_}, process}).id;
}

void Translator::forget(std::uint32_t process) {
  processes_.erase(process);
}

void Translator::add(ThreadId thread, std::uint32_t process, const ring::Head& head,
                     std::span<const std::uint64_t> body) {
  if (head.type != Type::call) {
    unresolved_.push_back({head, process, batch.calls.size(), bodies_.size()});
    bodies_.insert(bodies_.end(), body.begin(), body.end());
  }
  if (is_call(head.type))
    batch.calls.push_back({.begin = head.begin,
                           .end = head.end,
                           .thread = thread,
                           .name = name_of(head.function),
                           .result = head.result});
}

void Translator::resolve() {
  std::ranges::stable_sort(unresolved_, {}, [](const Unresolved& one) { return one.head.end; });
  for (const Unresolved& one : unresolved_) {
    Process& process = processes_[one.process];
    BodyReader body({bodies_.data() + one.body, one.head.body_words});
    if (is_call(one.head.type)) {
      resolve_call(process, one.head.type, body, batch.calls[one.call]);
    } else if (one.head.type == Type::kernel) {
      KnownKernel& kernel = process.kernels[body.take()];
      kernel.build = process.programs[body.take()].build;
      kernel.name = id_of(body.take_text());
    } else if (one.head.type == Type::queue) {
      add_queue(process, body);
    } else if (one.head.type == Type::completion) {
      add_completion(process, one.head, body);
    }
  }
  unresolved_.clear();
  bodies_.clear();
}

void Translator::resolve_call(Process& process, Type type, BodyReader body, Call& call) {
  switch (type) {
    case Type::queue_call: call.queue = queue_of(process, body.take()); break;
    case Type::enqueue: add_command(process, body, call); break;
    case Type::wait:
      call.command = new_command();
      add_dependencies(process, body, call);
      break;
    case Type::allocation:
      batch.allocations.push_back({body.take()});
      call.detail = DetailId{++allocations_};
      break;
    case Type::program: {
      KnownProgram& program = process.programs[body.take()];
      program = {body.take(), ++program_versions_};
      break;
    }
    case Type::build: {
      KnownProgram& program = process.programs[body.take()];
      program.build = ++program_versions_;
      batch.builds.push_back({program.digest * 31 + body.take()});
      call.detail = DetailId{++builds_};
      break;
    }
    case Type::user_event: process.events[body.take()] = {new_command()}; break;
    case Type::user_signal: call.command = process.events[body.take()].command; break;
    default: break;
  }
}

void Translator::add_command(Process& process, BodyReader body, Call& call) {
  const auto enqueue = body.take<ring::Enqueue>();
  call.queue = queue_of(process, enqueue.queue);
  Command command{.bytes = enqueue.bytes,
                  .queue = call.queue,
                  .kind = static_cast<CommandKind>(enqueue.kind),
                  .is_blocking = enqueue.is_blocking != 0,
                  .gives_event = enqueue.event != 0};
  if (command.kind == CommandKind::kernel) {
    const auto known = process.kernels.find(enqueue.kernel);
    command.name = known != process.kernels.end()
                       ? known->second.name
                       : id_of(enqueue.kernel != 0 || call.result != 0 ? "unknown kernel" : "native kernel");
    command.build = known != process.kernels.end() ? known->second.build : 0;
    command.work_size = id_of(Grid{enqueue.global, enqueue.local});
  } else if (call.result != 0) {
    return;  // Only a kernel's row in the tables needs its refused launches.
  }
  call.command = command.id = new_command();
  follow_mappings(process.mappings, enqueue, command);
  batch.commands.push_back(command);
  add_dependencies(process, body, call);
  if (enqueue.event != 0) process.events[enqueue.event] = {command.id, command.queue};
  if (enqueue.token != 0) process.unfinished[enqueue.token] = command.id;
}

void Translator::add_dependencies(Process& process, BodyReader events, Call& call) {
  while (!events.is_empty()) {
    // An event that is not known, as an extension's, has the id 0.
    const KnownEvent& event = process.events[events.take()];
    batch.dependencies.push_back({call.command, event.command});
    if (call.queue == QueueId{}) call.queue = event.queue;
  }
}

void Translator::add_queue(Process& process, BodyReader body) {
  const auto facts = body.take<ring::QueueFacts>();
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
  process.queues[facts.queue] = batch.queues
                                    .emplace_back(Queue{QueueId{++queues_}, entry->second,
                                                        facts.is_out_of_order != 0, facts.was_profiled != 0})
                                    .id;
}

void Translator::add_completion(Process& process, const ring::Head& head, BodyReader body) {
  const auto [token, timestamps] = body.take<ring::Completion>();
  if (const auto command = process.unfinished.extract(token)) {
    batch.completions.push_back({command.mapped(),
                                 head.result,
                                 head.begin,
                                 {timestamps[0], timestamps[1], timestamps[2], timestamps[3]}});
  }
}

Call Translator::open_call(ThreadId thread, std::uint32_t process, ApiFunction function, std::uint64_t queue,
                           Interval span) {
  return {span.begin, span.end, thread, name_of(function),
          queue != 0 ? queue_of(processes_[process], queue) : QueueId{}};
}

/// One that an extension's function made has no known device.
QueueId Translator::queue_of(Process& process, std::uint64_t handle) {
  QueueId& id = process.queues[handle];
  if (id == QueueId{}) id = batch.queues.emplace_back(Queue{QueueId{++queues_}}).id;
  return id;
}

NameId Translator::name_of(ApiFunction function) {
  NameId& id = function_names_[static_cast<std::size_t>(function)];
  if (id == NameId{}) id = id_of(function_info(function).name);
  return id;
}

}  // namespace cltare

// How the translator follows queues, and the commands in them from enqueue to completion.

#include <fmt/format.h>

#include "core/model/text.h"
#include "core/tracing/translator.h"

namespace cltare {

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

/// A queue that is gone is forgotten, since one that the layer doesn't see being made may get its address.
void Translator::count_queue_references(Process& process, const pool::Head& head, std::uint64_t handle) {
  const auto known = process.queues.find(handle);
  if (head.result != 0 || known == process.queues.end()) return;
  if (head.function == ApiFunction::clRetainCommandQueue) ++known->second.references;
  if (head.function == ApiFunction::clReleaseCommandQueue && --known->second.references == 0)
    process.queues.erase(known);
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
    describe_launch(process, enqueue, *call, command);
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

void Translator::describe_launch(Process& process, const pool::Enqueue& enqueue, Call& call,
                                 Command& command) {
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

void Translator::add_completion(Process& process, const pool::Head& head, BodyReader body) {
  const auto [token, timestamps] = body.take<pool::Completion>();
  if (const auto command = process.unfinished.extract(token)) {
    batch.completions.push_back({command.mapped(),
                                 head.result,
                                 head.begin,
                                 {timestamps[0], timestamps[1], timestamps[2], timestamps[3]}});
  }
}

}  // namespace cltare

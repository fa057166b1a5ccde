#include "core/layer/altered_queues.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <span>

namespace cltare::layer {
namespace {

struct Altered {
  PropertyList asked;
  int references = 1;
};

struct Table {
  std::mutex mutex;
  std::map<cl_command_queue, Altered> queues;
  std::size_t tidies_at = 4096;
};

std::atomic<bool> has_any = false;
std::atomic<bool> may_have_unknown = false;

/// Never destroyed, since programs release queues while they exit.
Table& table() {
  static auto* const one = new Table;
  return *one;
}

}  // namespace

void note_queue(cl_command_queue queue, const std::optional<PropertyList>& asked) {
  Table& all = table();
  const std::scoped_lock lock(all.mutex);
  all.queues.erase(queue);
  // A released queue stays for a while, since its events can outlive it.
  if (all.queues.size() >= all.tidies_at) {
    std::erase_if(all.queues, [](const auto& entry) { return entry.second.references <= 0; });
    all.tidies_at = all.queues.size() + 4096;
  }
  if (asked) all.queues[queue] = {*asked};
  has_any = !all.queues.empty();
}

void note_reference(cl_command_queue queue, int change) {
  if (!has_any) return;
  const std::scoped_lock lock(table().mutex);
  if (const auto found = table().queues.find(queue); found != table().queues.end())
    found->second.references += change;
}

void expect_unknown_queues() {
  may_have_unknown = true;
}

bool are_any_queues_altered() {
  return has_any;
}

bool is_altered(cl_command_queue queue) {
  if (!has_any) return false;
  const std::scoped_lock lock(table().mutex);
  const auto found = table().queues.find(queue);
  return found != table().queues.end() && (found->second.references > 0 || !may_have_unknown);
}

std::size_t copy_properties_asked_for(cl_command_queue queue, void* to, std::size_t room) {
  const std::scoped_lock lock(table().mutex);
  const auto found = table().queues.find(queue);
  if (found == table().queues.end()) return 0;
  const auto bytes = std::as_bytes(std::span(found->second.asked));
  if (to != nullptr && bytes.size() <= room) std::ranges::copy(bytes, static_cast<std::byte*>(to));
  return bytes.size();
}

}  // namespace cltare::layer

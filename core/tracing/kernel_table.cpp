#include "core/tracing/kernel_table.h"

#include <fmt/format.h>

#include <utility>

#include "core/model/text.h"

namespace cltare {
namespace {

std::string command_buffer_name(std::vector<std::string> kernels) {
  constexpr std::size_t most_named = 3;
  if (kernels.size() > most_named + 1) {
    kernels[most_named] = fmt::format("{} more", kernels.size() - most_named);
    kernels.resize(most_named + 1);
  }
  return join(kernels, " + ") + " (command buffer)";
}

}  // namespace

NameId id_of_long_text(const std::string& text, BatchBuilder& builder) {
  constexpr std::size_t longest = 16 << 10;
  if (text.empty()) return {};
  if (text.size() <= longest) return builder.id_of(text);
  return builder.id_of(fmt::format("{}… {:016x}", text.substr(0, longest), std::hash<std::string>{}(text)));
}

void KernelTable::add_program(std::uint64_t handle, std::uint64_t digest, std::uint32_t version) {
  programs_[handle] = {digest, version, digest};
}

std::uint64_t KernelTable::build(std::uint64_t handle, const std::string& options, std::uint32_t version) {
  BuiltProgram& program = programs_[handle];
  program = {program.text_digest, version, program.text_digest * 31 + std::hash<std::string>{}(options),
             options};
  return program.digest;
}

void KernelTable::add_kernel(std::uint64_t handle, std::uint64_t program, std::string name) {
  const BuiltProgram& built = programs_[program];
  kernels_[handle] = {std::move(name), built.build, built.digest, built.options};
}

void KernelTable::add(pool::Type type, BodyReader body) {
  Kernel& kernel = kernels_[BodyReader(body).take()];
  if (type == pool::Type::kernel_memory) {
    kernel.memory.push_back(body.take<pool::KernelMemory>());
    return;
  }
  const std::uint64_t other = body.take<std::array<std::uint64_t, 2>>()[1];
  if (type == pool::Type::local_argument) {
    const std::uint64_t bytes = body.take();
    if (std::exchange(kernel.local_arguments[other], bytes) != bytes) kernel.variant = {};
  } else if (type == pool::Type::command_buffer) {
    kernel = {.is_command_buffer = true, .queue = other};
  } else {
    const Kernel& buffered = kernels_[other];
    if (std::ranges::count(kernel.buffered, buffered.text) == 0) kernel.buffered.push_back(buffered.text);
    kernel.build = std::max(kernel.build, buffered.build);
  }
}

KernelTable::Kernel* KernelTable::find(std::uint64_t handle) {
  const auto known = kernels_.find(handle);
  const bool is_named =
      known != kernels_.end() && (known->second.is_command_buffer || !known->second.text.empty());
  return is_named ? &known->second : nullptr;
}

NameId KernelTable::name_of(Kernel& kernel, BatchBuilder& builder) {
  if (kernel.name == NameId{})
    kernel.name = id_of_long_text(
        kernel.is_command_buffer ? command_buffer_name(kernel.buffered) : kernel.text, builder);
  return kernel.name;
}

DetailId KernelTable::variant_of(Kernel& kernel, std::uint64_t device, BatchBuilder& builder) {
  if (std::exchange(kernel.device, device) == device && kernel.variant != DetailId{}) return kernel.variant;
  KernelVariant variant{kernel.digest, id_of_long_text(kernel.options, builder)};
  // A sub-device runs what was built for its parent.
  const auto memory = kernel.memory.size() == 1
                          ? kernel.memory.begin()
                          : std::ranges::find(kernel.memory, device, &pool::KernelMemory::device);
  if (memory != kernel.memory.end()) {
    variant.knows_memory = true;
    variant.private_bytes = memory->private_bytes;
    variant.local_bytes = memory->local_bytes;
    variant.largest_group = static_cast<std::uint32_t>(memory->largest_group);
    variant.group_multiple = static_cast<std::uint32_t>(memory->group_multiple);
    for (const auto& [index, bytes] : kernel.local_arguments) variant.local_bytes += bytes;
  }
  return kernel.variant = builder.id_of(variant);
}

}  // namespace cltare

#include "core/analysis/program/references.h"

#include <algorithm>
#include <tuple>

namespace cltare {
namespace {

using enum ObjectKind;

constexpr auto by_prefix = std::to_array<std::tuple<std::string_view, ObjectKind, int>>({
    {"clCreateBuffer", memory, 1},
    {"clCreateSubBuffer", memory, 1},
    {"clCreateImage", memory, 1},
    {"clCreatePipe", memory, 1},
    {"clCreateFrom", memory, 1},
    {"clSVMAlloc", memory, 1},
    {"clRetainMemObject", memory, 1},
    {"clReleaseMemObject", memory, -1},
    {"clSVMFree", memory, -1},

    {"clCreateUserEvent", event, 1},
    {"clCreateEventFrom", event, 1},
    {"clRetainEvent", event, 1},
    {"clReleaseEvent", event, -1},
    {"clCreateKernel", kernel, 1},
    {"clCloneKernel", kernel, 1},
    {"clRetainKernel", kernel, 1},
    {"clReleaseKernel", kernel, -1},
    {"clCreateProgram", program, 1},
    {"clLinkProgram", program, 1},
    {"clRetainProgram", program, 1},
    {"clReleaseProgram", program, -1},
    {"clCreateCommandQueue", queue, 1},
    {"clRetainCommandQueue", queue, 1},
    {"clReleaseCommandQueue", queue, -1},
    {"clCreateContext", context, 1},
    {"clRetainContext", context, 1},
    {"clReleaseContext", context, -1},
    {"clCreateSampler", sampler, 1},
    {"clRetainSampler", sampler, 1},
    {"clReleaseSampler", sampler, -1},
});

ReferenceChange change_by_name(std::string_view name) {
  // That one makes any number, or only counts them.
  if (name == "clCreateKernelsInProgram") return {};
  for (const auto& [prefix, kind, change] : by_prefix) {
    if (name.starts_with(prefix)) return {nullptr, kind, change, change > 0 && !name.starts_with("clRetain")};
  }
  return {};
}

}  // namespace

std::string_view release_function(ObjectKind kind) {
  return std::get<0>(*std::ranges::find_if(
      by_prefix, [&](const auto& row) { return std::get<1>(row) == kind && std::get<2>(row) < 0; }));
}

std::vector<ReferenceChange> reference_changes(const Trace& trace, const ProgramAnalysis& traced) {
  std::vector<ReferenceChange> by_name{{}};
  // That one frees any number, so shared memory can't be counted then.
  const bool frees_in_queue = std::ranges::find(trace.names, "clEnqueueSVMFree") != trace.names.end();
  for (const std::string& name : trace.names)
    by_name.push_back(frees_in_queue && name.starts_with("clSVM") ? ReferenceChange{} : change_by_name(name));
  std::vector<ReferenceChange> changes;
  for (const Call& call : traced.calls.all()) {
    const auto name = static_cast<std::size_t>(call.name);
    if (call.result != 0 || name >= by_name.size()) continue;
    if (by_name[name].change != 0) changes.emplace_back(by_name[name]).call = &call;
    const std::uint32_t command = traced.calls.link_of(call.command).command;
    if (command != no_index && trace.commands[command].gives_event)
      changes.push_back({&call, event, 1, true});
  }
  return changes;
}

}  // namespace cltare

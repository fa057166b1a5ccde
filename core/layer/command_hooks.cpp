// The functions that enqueue. Each command gets an event, and a record of what it does.
#include <numeric>

#include "core/layer/capture.h"
#include "core/layer/collector.h"
#include "core/layer/fetched_functions.h"
#include "core/layer/queries.h"
#include "core/model/command_kind.h"

namespace cltare::layer {
namespace {

using pool::Enqueue;
using pool::Extent;
using enum CommandKind;

template <class Wanted, class... Arguments>
constexpr std::size_t position_of() {
  constexpr std::array matches{std::is_same_v<Wanted, Arguments>...};
  return static_cast<std::size_t>(std::ranges::find(matches, true) - matches.begin());
}

bool times_commands(Journal* journal) {
  return journal != nullptr && !control().is_calls_only && control().is_recording(journal->now());
}

/// Notes the buffers among the arguments.
void add_buffers(Enqueue& record, auto... arguments) {
  std::size_t count = 0;
  const auto add = [&]<class Value>(Value value) {
    if constexpr (std::is_same_v<Value, cl_mem>) record.buffers.at(count++) = handle_of(value);
  };
  (add(arguments), ...);
}

[[gnu::noinline]] void offer_for_digest(const TimedCall& call, const Enqueue& record) {
  // An unmap waits for a read into its memory, which the program may then change.
  if (record.kind == static_cast<std::uint32_t>(unmap)) call.journal()->digests().note_wait(nullptr, {});
  const bool reads = record.kind == static_cast<std::uint32_t>(read);
  if ((!reads && record.kind != static_cast<std::uint32_t>(write)) ||
      record.extents[2].length != record.bytes)
    return;
  call.journal()->digests().add(
      {reads ? Digest::Source::read : Digest::Source::write, record.host_memory + record.extents[2].offset,
       record.bytes, call.stack(), record.token, record.is_blocking != 0,
       pointer_to<_cl_command_queue>(record.queue), pointer_to<_cl_event>(record.event)});
}

/// Runs before an upload, whose call then finds the buffer as it was.
[[gnu::noinline]] void prepare_upload(Journal& journal, cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                      size_t offset, size_t bytes, const void* from, cl_uint waits) {
  const BufferPart part{queue, buffer, offset, bytes};
  if (!journal.digests().must_prepare(part, handle_of(from), blocks != CL_FALSE, waits > 0)) return;
  const Journal::Work work(journal, LayerWork::commands, journal.now());
  journal.sleep_meter().begin_work(journal.now());
  without_throwing([&] { journal.spare_stack().run([&] { journal.digests().prepare(handle_of(from)); }); });
}

[[gnu::noinline]] void follow_command(const TimedCall& call, const Enqueue& record, cl_event made,
                                      bool is_timed) {
  without_throwing([&] {
    auto* queue = pointer_to<_cl_command_queue>(record.queue);
    if (record.token != 0) {
      if (record.event != 0) below.clRetainEvent(made);
      hold_event(*call.journal(), {made, queue, record.token, call.end()});
    }
    if (record.is_blocking != 0) collect_after_wait(*call.journal(), queue);
    if (is_timed) offer_for_digest(call, record);
  });
}

/// What the layer does after the call. It has a frame of its own, which is not on the stack during that.
template <ApiFunction Function, class Describe, class... Arguments>
[[gnu::noinline]] void record_command(const TimedCall& call, const void* mapped, bool is_timed,
                                      bool is_programs_event, Arguments... arguments) {
  constexpr std::size_t event_position = position_of<cl_event*, Arguments...>();
  const Journal::Work work(*call.journal(), is_timed ? LayerWork::commands : LayerWork::other, call.end());
  const auto all = std::tie(arguments...);
  // After a failure, the program's pointers may be the very thing that was wrong.
  Enqueue record = call.succeeded() ? Describe{}(arguments...) : Enqueue{};
  if constexpr (Function == ApiFunction::clEnqueueNDRangeKernel || Function == ApiFunction::clEnqueueTask) {
    record.kind = static_cast<std::uint32_t>(kernel);
    record.kernel = handle_of(std::get<0>(all));
  }
  if (mapped != nullptr) record.host_memory = handle_of(mapped);
  add_buffers(record, arguments...);
  const cl_event* event = std::get<event_position>(all);
  cl_event made = call.succeeded() && event != nullptr ? *event : nullptr;
  cl_command_queue queue = call.queue();
  if (queue == nullptr && made != nullptr)
    queue = query<cl_command_queue>(below.clGetEventInfo, made, CL_EVENT_COMMAND_QUEUE);
  if (queue != nullptr) record.queue = handle_of(queue);
  if (is_programs_event) record.event = handle_of(made);
  if (is_timed && made != nullptr) record.token = call.journal()->next_token();
  const cl_event* waits = call.succeeded() ? std::get<event_position - 1>(all) : nullptr;
  call.write_with_events(pool::Type::enqueue,
                         {waits, waits != nullptr ? std::get<event_position - 2>(all) : 0}, record);
  follow_command(call, record, made, is_timed);
}

/// Every one takes somewhere a count of events, those events, and a place for its own. All but a command
/// buffer's take the queue first.
template <ApiFunction Function, class Describe, class Real, class First, class... Arguments>
[[gnu::always_inline]] inline auto enqueue(Real real, First first, Arguments... arguments) {
  cl_event*& event = std::get<position_of<cl_event*, Arguments...>()>(std::tie(arguments...));
  const bool is_programs_event = event != nullptr;
  cl_command_queue queue = nullptr;
  if constexpr (std::is_same_v<First, cl_command_queue>) queue = first;
  if (is_capturing.load(std::memory_order_relaxed)) wait_for_capture();
  TimedCall call(Function, queue);
  const bool is_timed = times_commands(call.journal());
  if constexpr (Function == ApiFunction::clEnqueueWriteBuffer) {
    const auto check = [&](cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes, const void* from,
                           cl_uint waits, auto...) {
      prepare_upload(*call.journal(), queue, buffer, blocks, offset, bytes, from, waits);
    };
    if (is_timed) check(arguments...);
  }
  cl_event own = nullptr;
  if (is_timed && !is_programs_event) event = &own;
  const auto result = call.run(real, first, arguments...);
  const void* mapped = nullptr;
  if constexpr (std::is_pointer_v<decltype(result)>) mapped = result;
  call.journal() != nullptr
      ? record_command<Function, Describe>(call, mapped, is_timed, is_programs_event, arguments...)
      : call.write();
  return result;
}

/// `describe` takes the arguments after the first, and captures nothing.
template <class Place, class Describe>
void hook_enqueue(Describe /*describe*/) {
  Place::install([](auto... all) { return enqueue<Place::function, Describe>(all...); });
}

/// The signature of a function that enqueues.
template <class... Parameters>
using Enqueuing = cl_int(cl_command_queue, Parameters..., cl_uint, const cl_event*, cl_event*);

Enqueue command(CommandKind kind, std::uint64_t bytes = 0, cl_bool blocks = CL_FALSE,
                const void* host_memory = nullptr) {
  return {.host_memory = handle_of(host_memory),
          .bytes = bytes,
          .kind = static_cast<std::uint32_t>(kind),
          .is_blocking = static_cast<std::uint8_t>(blocks != CL_FALSE)};
}

Enqueue within(Extent first, Extent other, Enqueue record, Extent host = {}) {
  record.extents = {first, other, host};
  return record;
}

Enqueue mapping(std::uint64_t bytes, cl_bool blocks, cl_map_flags flags, const void* memory = nullptr) {
  Enqueue record = command(map, bytes, blocks, memory);
  record.map_reads = flags != CL_MAP_WRITE_INVALIDATE_REGION ? 1 : 0;
  record.map_writes = flags != CL_MAP_READ ? 1 : 0;
  return record;
}

Enqueue migration(cl_mem_migration_flags flags, std::uint64_t bytes) {
  return command((flags & CL_MIGRATE_MEM_OBJECT_HOST) != 0 ? read : write, bytes);
}

Enqueue between(const void* from, const void* to, Enqueue record) {
  record.buffers = {handle_of(from), handle_of(to)};
  return record;
}

std::uint64_t volume(const size_t* region) {
  return region[0] * region[1] * region[2];
}

std::uint64_t image_bytes(cl_mem image, const size_t* region) {
  return volume(region) * query<size_t>(below.clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
}

/// A pitch of 0 means that the rows, or the slices, have no gap between them.
Extent rectangle(const size_t* origin, const size_t* region, size_t row_pitch, size_t slice_pitch) {
  if (row_pitch == 0) row_pitch = region[0];
  if (slice_pitch == 0) slice_pitch = region[1] * row_pitch;
  return {origin[0] + origin[1] * row_pitch + origin[2] * slice_pitch,
          region[0] + (region[1] - 1) * row_pitch + (region[2] - 1) * slice_pitch};
}

template <CommandKind Kind>
constexpr auto buffer_transfer =
    [](cl_mem, cl_bool blocks, size_t offset, size_t bytes, const void* host, auto...) {
      return within({offset, bytes}, {}, command(Kind, bytes, blocks, host), {0, bytes});
    };

template <CommandKind Kind>
constexpr auto rectangle_transfer =
    [](cl_mem, cl_bool blocks, const size_t* origin, const size_t* host_origin, const size_t* region,
       size_t row, size_t slice, size_t host_row, size_t host_slice, const void* host, auto...) {
      return within(rectangle(origin, region, row, slice), {}, command(Kind, volume(region), blocks, host),
                    rectangle(host_origin, region, host_row, host_slice));
    };

/// An image's layout is the driver's secret, so only a region at its origin has a place of its own.
template <CommandKind Kind>
constexpr auto image_transfer = [](cl_mem image, cl_bool blocks, const size_t* origin, const size_t* region,
                                   size_t row_pitch, size_t slice_pitch, const void* host, auto...) {
  const std::uint64_t bytes = image_bytes(image, region);
  const std::array<size_t, 3> rows{bytes / std::max<size_t>(region[1] * region[2], 1), region[1], region[2]};
  constexpr std::array<size_t, 3> corner{};
  return within({0, std::ranges::equal(corner, std::span(origin, 3)) ? bytes : 0}, {},
                command(Kind, bytes, blocks, host),
                rectangle(corner.data(), rows.data(), row_pitch, slice_pitch));
};

void hook_buffers() {
  hook_enqueue<CLTARE_SLOT(clEnqueueWriteBuffer)>(buffer_transfer<write>);
  hook_enqueue<CLTARE_SLOT(clEnqueueReadBuffer)>(buffer_transfer<read>);
  hook_enqueue<CLTARE_SLOT(clEnqueueWriteBufferRect)>(rectangle_transfer<write>);
  hook_enqueue<CLTARE_SLOT(clEnqueueReadBufferRect)>(rectangle_transfer<read>);
  hook_enqueue<CLTARE_SLOT(clEnqueueCopyBuffer)>(
      [](cl_mem, cl_mem, size_t from, size_t to, size_t bytes, auto...) {
        return within({from, bytes}, {to, bytes}, command(copy, bytes));
      });
  hook_enqueue<CLTARE_SLOT(clEnqueueCopyBufferRect)>(
      [](cl_mem, cl_mem, const size_t* from, const size_t* to, const size_t* region, size_t from_row,
         size_t from_slice, size_t to_row, size_t to_slice, auto...) {
        return within(rectangle(from, region, from_row, from_slice), rectangle(to, region, to_row, to_slice),
                      command(copy, volume(region)));
      });
  hook_enqueue<CLTARE_SLOT(clEnqueueFillBuffer)>(
      [](cl_mem, const void*, size_t, size_t offset, size_t bytes, auto...) {
        return within({offset, bytes}, {}, command(fill, bytes));
      });
  hook_enqueue<CLTARE_SLOT(clEnqueueMapBuffer)>(
      [](cl_mem, cl_bool blocks, cl_map_flags flags, size_t offset, size_t bytes, auto...) {
        return within({offset, bytes}, {}, mapping(bytes, blocks, flags));
      });
  hook_enqueue<CLTARE_SLOT(clEnqueueUnmapMemObject)>(
      [](cl_mem, const void* memory, auto...) { return command(unmap, 0, CL_FALSE, memory); });
  hook_enqueue<CLTARE_SLOT(clEnqueueMigrateMemObjects)>(
      [](cl_uint count, const cl_mem* objects, cl_mem_migration_flags flags, auto...) {
        std::uint64_t bytes = 0;
        for (cl_mem object : std::span(objects, count))
          bytes += query<size_t>(below.clGetMemObjectInfo, object, CL_MEM_SIZE);
        Enqueue record = migration(flags, bytes);
        record.buffers = {handle_of(objects[0]), handle_of(objects[count - 1])};
        return record;
      });
}

void hook_images() {
  hook_enqueue<CLTARE_SLOT(clEnqueueWriteImage)>(image_transfer<write>);
  hook_enqueue<CLTARE_SLOT(clEnqueueReadImage)>(image_transfer<read>);
  hook_enqueue<CLTARE_SLOT(clEnqueueCopyImage)>(
      [](cl_mem from, cl_mem, const size_t*, const size_t*, const size_t* region, auto...) {
        return command(copy, image_bytes(from, region));
      });
  hook_enqueue<CLTARE_SLOT(clEnqueueCopyImageToBuffer)>(
      [](cl_mem from, cl_mem, const size_t*, const size_t* region, auto...) {
        return command(copy, image_bytes(from, region));
      });
  hook_enqueue<CLTARE_SLOT(clEnqueueCopyBufferToImage)>(
      [](cl_mem, cl_mem to, size_t, const size_t*, const size_t* region, auto...) {
        return command(copy, image_bytes(to, region));
      });
  hook_enqueue<CLTARE_SLOT(clEnqueueFillImage)>(
      [](cl_mem image, const void*, const size_t*, const size_t* region, auto...) {
        return command(fill, image_bytes(image, region));
      });
  hook_enqueue<CLTARE_SLOT(clEnqueueMapImage)>(
      [](cl_mem image, cl_bool blocks, cl_map_flags flags, const size_t*, const size_t* region, auto...) {
        return mapping(image_bytes(image, region), blocks, flags);
      });
}

constexpr auto pointer_copy = [](cl_bool blocks, void* to, const void* from, size_t bytes, auto...) {
  return between(from, to, command(copy, bytes, blocks));
};

constexpr auto pointer_fill = [](void* to, const void*, size_t, size_t bytes, auto...) {
  return between(nullptr, to, command(fill, bytes));
};

void hook_shared_memory() {
  // Either end may be the host's, and nothing tells which.
  hook_enqueue<CLTARE_SLOT(clEnqueueSVMMemcpy)>(pointer_copy);
  hook_enqueue<CLTARE_SLOT(clEnqueueSVMMemFill)>(pointer_fill);
  hook_enqueue<CLTARE_SLOT(clEnqueueSVMMap)>([](cl_bool blocks, cl_map_flags flags, const void* memory,
                                                size_t bytes,
                                                auto...) { return mapping(bytes, blocks, flags, memory); });
  hook_enqueue<CLTARE_SLOT(clEnqueueSVMUnmap)>(
      [](const void* memory, auto...) { return command(unmap, 0, CL_FALSE, memory); });
  hook_enqueue<CLTARE_SLOT(clEnqueueSVMMigrateMem)>(
      [](cl_uint count, const void**, const size_t* sizes, cl_mem_migration_flags flags, auto...) {
        return migration(flags, sizes != nullptr ? std::reduce(sizes, sizes + count) : 0);
      });
}

constexpr auto as_marker = [](auto...) { return command(marker); };

void hook_unified_memory_commands() {
  // The translator knows whose memory each end is, and so the direction.
  hook_enqueue<CLTARE_FETCHED(clEnqueueMemcpyINTEL, Enqueuing<cl_bool, void*, const void*, size_t>)>(
      pointer_copy);
  hook_enqueue<CLTARE_FETCHED(clEnqueueMemFillINTEL, Enqueuing<void*, const void*, size_t, size_t>)>(
      pointer_fill);
  hook_enqueue<CLTARE_FETCHED(clEnqueueMemsetINTEL, Enqueuing<void*, cl_int, size_t>)>(
      [](void* to, cl_int, size_t bytes, auto...) { return between(nullptr, to, command(fill, bytes)); });
  hook_enqueue<CLTARE_FETCHED(clEnqueueMigrateMemINTEL,
                              Enqueuing<const void*, size_t, cl_mem_migration_flags>)>(
      [](const void* memory, size_t bytes, cl_mem_migration_flags flags, auto...) {
        return between(nullptr, memory, migration(flags, bytes));
      });
  hook_enqueue<CLTARE_FETCHED(clEnqueueMemAdviseINTEL, Enqueuing<const void*, size_t, cl_uint>)>(as_marker);
}

void hook_kernels_and_markers() {
  hook_enqueue<CLTARE_SLOT(clEnqueueNDRangeKernel)>(
      [](cl_kernel, cl_uint sides, const size_t* offset, const size_t* global, const size_t* local, auto...) {
        Enqueue record = command(kernel);
        if (global != nullptr) std::copy_n(global, std::min(sides, 3U), record.grid.global.begin());
        if (local != nullptr) std::copy_n(local, std::min(sides, 3U), record.grid.local.begin());
        for (const size_t side : std::span(offset, offset != nullptr ? std::min(sides, 3U) : 0))
          record.offset_digest = hash_combine(record.offset_digest, side);
        return record;
      });
  const auto as_kernel = [](auto...) { return command(kernel); };
  hook_enqueue<CLTARE_SLOT(clEnqueueTask)>(as_kernel);
  hook_enqueue<CLTARE_SLOT(clEnqueueNativeKernel)>(as_kernel);
  hook_enqueue<CLTARE_SLOT(clEnqueueBarrierWithWaitList)>([](auto...) { return command(barrier); });
  hook_enqueue<CLTARE_FETCHED(clEnqueueCommandBufferKHR, cl_int(cl_uint, cl_command_queue*, void*, cl_uint,
                                                                const cl_event*, cl_event*))>(
      [](cl_command_queue* queues, void* buffer, auto...) {
        Enqueue record = command(kernel);
        record.queue = queues != nullptr ? handle_of(queues[0]) : 0;
        record.kernel = handle_of(buffer);
        return record;
      });
  hook_enqueue<CLTARE_SLOT(clEnqueueMarkerWithWaitList)>(as_marker);
  hook_enqueue<CLTARE_SLOT(clEnqueueSVMFree)>(as_marker);
  hook_enqueue<CLTARE_SLOT(clEnqueueAcquireGLObjects)>(as_marker);
  hook_enqueue<CLTARE_SLOT(clEnqueueReleaseGLObjects)>(as_marker);
  using OnObjects = Enqueuing<cl_uint, const cl_mem*>;
  hook_enqueue<CLTARE_FETCHED(clEnqueueAcquireVA_APIMediaSurfacesINTEL, OnObjects)>(as_marker);
  hook_enqueue<CLTARE_FETCHED(clEnqueueReleaseVA_APIMediaSurfacesINTEL, OnObjects)>(as_marker);
  hook_enqueue<CLTARE_FETCHED(clEnqueueAcquireExternalMemObjectsKHR, OnObjects)>(as_marker);
  hook_enqueue<CLTARE_FETCHED(clEnqueueReleaseExternalMemObjectsKHR, OnObjects)>(as_marker);
  // The old marker has no list of events, and the program always gets its own.
  hook<CLTARE_SLOT(clEnqueueMarker)>(
      [](const TimedCall& call, cl_int, cl_command_queue queue, cl_event* event) {
        Enqueue record = command(marker);
        record.queue = handle_of(queue);
        record.event = event != nullptr ? handle_of(*event) : 0;
        call.write(pool::Type::enqueue, record);
      });
}

}  // namespace

void hook_commands() {
  hook_buffers();
  hook_images();
  hook_shared_memory();
  hook_unified_memory_commands();
  hook_kernels_and_markers();
}

}  // namespace cltare::layer

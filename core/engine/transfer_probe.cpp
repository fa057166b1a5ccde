#include "core/engine/transfer_probe.h"

#include <fmt/format.h>

#include <cstring>

#include "core/engine/stopwatch.h"
#include "core/model/operations.h"
#include "core/model/text.h"

namespace cltare {

TransferProbe::TransferProbe(const Caller& caller, const Context& context, std::size_t room)
    : caller_(caller),
      queue_(context.make_queue(0)),
      pageable_(room),
      buffer_(context.make_buffer(CL_MEM_READ_WRITE, room)),
      wrapped_(room),
      mapped_buffer_(
          context.make_buffer(CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, room, wrapped_.bytes().data())),
      pinned_buffer_(context.make_buffer(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, room)),
      pinned_(map(pinned_buffer_.get(), CL_MAP_READ | CL_MAP_WRITE, room), room) {}

TransferProbe::~TransferProbe() {
  caller_.attempt(CLTARE_CL(clEnqueueUnmapMemObject), queue_.get(), pinned_buffer_.get(), pinned_.data(), 0U,
                  nullptr, nullptr);
  caller_.attempt(CLTARE_CL(clFinish), queue_.get());
}

void TransferProbe::measure(std::size_t bytes) {
  touch(bytes);
  using operations::timed_transfers;
  std::vector<Timings> timings;
  for (const Transfer transfer : timed_transfers) {
    timings.push_back({operations::transfer_name(operations::upload, transfer)});
    timings.push_back({operations::transfer_name(operations::download, transfer)});
  }

  const auto take_turns = [&] {
    for (std::size_t index = 0; index < timed_transfers.size(); ++index) {
      const auto [up, down] = time_round_trip(timed_transfers[index], bytes);
      timings[2 * index].by_clock.push_back(up);
      timings[2 * index + 1].by_clock.push_back(down);
    }
  };

  // The first turn warms up. Caches don't hold a large transfer, so there it counts.
  const bool warms_up = bytes <= std::size_t{64} << 20;
  if (warms_up) take_turns();
  for (Timings& one : timings) one.by_clock.clear();
  repeat(1, 30, 15 * millisecond, take_turns);
  for (Timings& one : timings) caller_.track().add(std::move(one));
  if (2 * bytes <= room()) measure_copy(bytes);
}

/// Not in turn with the others, which leave a GPU idle for so long that its next copy is slow.
void TransferProbe::measure_copy(std::size_t bytes) {
  const auto copy_once = [&] { copy(buffer_.get(), 0, room() / 2, bytes); };
  copy_once();
  Timings timings{std::string(operations::copy)};
  repeat(1, 30, 5 * millisecond, [&] { timings.by_clock.push_back(time_of(copy_once)); });
  caller_.track().add(std::move(timings));
}

/// So that no transfer pays for page faults. A copy's target lies in the upper half.
void TransferProbe::touch(std::size_t bytes) {
  if (bytes <= touched_) return;
  poison(pageable_.bytes().subspan(touched_, bytes - touched_));
  poison(pinned_.subspan(touched_, bytes - touched_));
  fill(0, bytes);
  if (2 * bytes <= room()) fill(room() / 2, bytes);
  upload(Transfer::mapped, pinned_.first(bytes));
  touched_ = bytes;
}

std::pair<Nanos, Nanos> TransferProbe::time_round_trip(Transfer transfer, std::size_t bytes) {
  const std::span host = (transfer == Transfer::pinned ? pinned_ : pageable_.bytes()).first(bytes);
  const std::byte token{++token_};
  host.back() = token;
  const Nanos up = time_of([&] { upload(transfer, host); });
  // The device moves the token, so a driver can't answer from a copy that it kept on the host.
  host.front() = ~token;
  copy((transfer == Transfer::mapped ? mapped_buffer_ : buffer_).get(), bytes - 1, 0, 1);
  const Nanos down = time_of([&] { download(transfer, host); });
  if (host.front() != token) {
    throw Failure({ErrorCode::wrong_result,
                   fmt::format("A {} transfer of {} to {} and back lost its data.", word(transfer),
                               format_bytes(static_cast<double>(bytes)), label(caller_.device())),
                   caller_.device().id});
  }
  return {up, down};
}

void TransferProbe::upload(Transfer transfer, std::span<std::byte> from) const {
  if (transfer == Transfer::mapped) {
    std::byte* memory = map(mapped_buffer_.get(), CL_MAP_WRITE_INVALIDATE_REGION, from.size());
    std::memcpy(memory, from.data(), from.size());
    unmap(mapped_buffer_.get(), memory);
    return;
  }
  // A blocking write may return once the driver has its own copy.
  caller_.call(CLTARE_CL(clEnqueueWriteBuffer), queue_.get(), buffer_.get(), cl_bool{CL_TRUE}, 0U,
               from.size(), from.data(), 0U, nullptr, nullptr);
  caller_.call(CLTARE_CL(clFinish), queue_.get());
}

void TransferProbe::download(Transfer transfer, std::span<std::byte> to) const {
  if (transfer == Transfer::mapped) {
    std::byte* memory = map(mapped_buffer_.get(), CL_MAP_READ, to.size());
    std::memcpy(to.data(), memory, to.size());
    unmap(mapped_buffer_.get(), memory);
    return;
  }
  caller_.call(CLTARE_CL(clEnqueueReadBuffer), queue_.get(), buffer_.get(), cl_bool{CL_TRUE}, 0U, to.size(),
               to.data(), 0U, nullptr, nullptr);
}

void TransferProbe::copy(cl_mem buffer, std::size_t from, std::size_t to, std::size_t bytes) const {
  caller_.call(CLTARE_CL(clEnqueueCopyBuffer), queue_.get(), buffer, buffer, from, to, bytes, 0U, nullptr,
               nullptr);
  caller_.call(CLTARE_CL(clFinish), queue_.get());
}

void TransferProbe::fill(std::size_t first, std::size_t bytes) const {
  caller_.call(CLTARE_CL(clEnqueueWriteBuffer), queue_.get(), buffer_.get(), cl_bool{CL_TRUE}, first, bytes,
               pinned_.data(), 0U, nullptr, nullptr);
}

std::byte* TransferProbe::map(cl_mem buffer, cl_map_flags flags, std::size_t bytes) const {
  return static_cast<std::byte*>(caller_.fetch(CLTARE_CL(clEnqueueMapBuffer), queue_.get(), buffer,
                                               cl_bool{CL_TRUE}, flags, 0U, bytes, 0U, nullptr, nullptr));
}

void TransferProbe::unmap(cl_mem buffer, std::byte* memory) const {
  caller_.call(CLTARE_CL(clEnqueueUnmapMemObject), queue_.get(), buffer, memory, 0U, nullptr, nullptr);
  caller_.call(CLTARE_CL(clFinish), queue_.get());
}

}  // namespace cltare

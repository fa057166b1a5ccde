#pragma once

#include "core/engine/cl_context.h"
#include "core/workload/arrays.h"

namespace cltare {

/// Times transfers by the host's clock, from the call until the data has arrived. Its functions throw
/// Failure.
class TransferProbe {
 public:
  /// `room` is the largest transfer.
  TransferProbe(const Caller& caller, const Context& context, std::size_t room);
  ~TransferProbe();
  TransferProbe(const TransferProbe&) = delete;
  TransferProbe& operator=(const TransferProbe&) = delete;

  [[nodiscard]] std::size_t room() const { return pageable_.bytes().size(); }

  /// Each way of moving `bytes` takes turns for a short while. Adds the Timings to the caller's track.
  void measure(std::size_t bytes);

 private:
  void touch(std::size_t bytes);
  void measure_copy(std::size_t bytes);
  /// Up and down again, with a check that the data did travel.
  std::pair<Nanos, Nanos> time_round_trip(Transfer transfer, std::size_t bytes);
  void upload(Transfer transfer, std::span<std::byte> from) const;
  void download(Transfer transfer, std::span<std::byte> to) const;
  void copy(cl_mem buffer, std::size_t from, std::size_t to, std::size_t bytes) const;
  void fill(std::size_t first, std::size_t bytes) const;
  std::byte* map(cl_mem buffer, cl_map_flags flags, std::size_t bytes) const;
  void unmap(cl_mem buffer, std::byte* memory) const;

  const Caller& caller_;
  Owned<cl_command_queue> queue_;
  HostMemory pageable_;
  Owned<cl_mem> buffer_;  ///< On the device.
  HostMemory wrapped_;
  /// Apart from `buffer_`, since a driver treats a buffer differently once it has been mapped.
  Owned<cl_mem> mapped_buffer_;
  Owned<cl_mem> pinned_buffer_;
  std::span<std::byte> pinned_;
  std::size_t touched_ = 0;
  std::uint8_t token_ = 0;
};

}  // namespace cltare

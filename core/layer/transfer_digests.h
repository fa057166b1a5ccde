// Takes digests of a few of a thread's transfers, so that the analysis can tell whether the same bytes travel
// again.
//
// A digest reads all of a transfer's host memory, which takes about as long as the transfer. So a series gets
// one at its 2nd, 3rd, 5th, 8th, 12th... repeat, and none once two have differed. The repeats between get
// only a hash of a few sampled bytes, and a digest if those have changed.
//
// The kernel copies the memory, so where that has gone the series only gets no more digests. But a digest
// must also be of the transfer's own data. So it is taken after the driver has accepted the call, and before
// the program learns of that. A read that doesn't block has its data only later. It gets its digest in the
// thread's next wait, and only if nothing else could have told the program that it may change the memory.
#pragma once

#include <CL/cl.h>

#include <array>
#include <atomic>
#include <map>
#include <span>
#include <vector>

#include "core/layer/foreign_memory.h"
#include "core/model/records.h"

namespace cltare::layer {

class Journal;

/// Set once the process has made a user event or set a callback, with which memory can change at any time.
inline std::atomic<bool> has_asynchronous_code = false;

/// Set once it has allocated memory that a transfer can name as the host's, and that a device may hold.
/// Reading that could make the driver move it.
inline std::atomic<bool> has_device_pointers = false;

/// One that the driver has accepted.
struct HostTransfer {
  Digest::Source source = Digest::Source::write;
  const void* memory = nullptr;
  std::uint64_t bytes = 0;
  std::uint32_t stack = 0;
  bool is_blocking = true;
  cl_command_queue queue = nullptr;
  cl_event event = nullptr;  ///< If the program asked for it.
};

class TransferDigests {
 public:
  /// Borrows the journal.
  explicit TransferDigests(Journal& journal) : journal_(journal) {}

  void add(const HostTransfer& transfer);
  /// The thread has learnt that some commands have ended. Those of `finished` and `events` surely have.
  void note_wait(cl_command_queue finished, std::span<const cl_event> events) {
    if (has_open_reads_) close_reads(finished, events);
  }

 private:
  struct Series {
    std::uint32_t number = 0;
    std::uint32_t repeats = 0;
    std::uint32_t next_digest = 2;
    std::uint64_t value = 0;  ///< Of its latest digest.
    std::uint64_t sampled = 0;
    bool has_changed = false;
    bool is_sent_back = false;  ///< Its reads' memory has been uploaded.

    /// Counts one more repeat, and says whether that one is to get a digest.
    bool count();
  };
  struct Read {
    enum class State : std::uint8_t { open, unknown, arrived };

    HostTransfer transfer;
    Series* series = nullptr;  ///< Null for a free place.
    State state = State::open;
    std::uint32_t repeat = 0;  ///< 0 if there is no need to hash it.
    bool is_due = false;
    std::uint64_t value = 0;
    std::uint64_t sampled = 0;
  };

  void add_read(const HostTransfer& transfer);
  void hash_arrived(Read& read);
  void compare_with_reads(const HostTransfer& upload);
  void add_upload(const HostTransfer& transfer);
  void close_reads(cl_command_queue finished, std::span<const cl_event> events);
  /// Null if the stack has too many already.
  Series* series_of(const HostTransfer& transfer, const void* memory);
  // Where the memory can't be read, both end the series.
  std::uint64_t sampled_hash(const HostTransfer& transfer, Series& series);
  std::uint64_t take(const HostTransfer& transfer, Series& series, std::uint32_t repeat);

  Journal& journal_;
  std::map<std::tuple<std::uint32_t, const void*, std::uint64_t>, Series>
      series_;  ///< By stack, place and size.
  std::map<std::uint32_t, int> series_by_stack_;
  std::array<Read, 8> reads_;  ///< The latest.
  std::size_t next_read_ = 0;
  bool has_open_reads_ = false;
  std::array<iovec, 16> samples_{};
  std::vector<char> copy_;
};

}  // namespace cltare::layer

// Takes digests of a thread's transfers, so that the analysis can tell whether the same bytes travel again.
//
// A digest reads all of a transfer's host memory, which takes about as long as the transfer. So a series of
// transfers gets one for each only until two have differed. Until then, a buffer that kernels may write is
// also read before each upload, unless one has been seen to. A few such checks would miss a kernel that
// seldom writes.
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
#include <optional>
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

inline std::atomic<int> queues_made = 0;

/// One that the driver has accepted.
struct HostTransfer {
  Digest::Source source = Digest::Source::write;
  std::uintptr_t memory = 0;
  std::uint64_t bytes = 0;
  std::uint32_t stack = 0;
  std::uint64_t subject = 0;  ///< As in the pool's Digest.
  bool is_blocking = true;
  cl_command_queue queue = nullptr;
  cl_event event = nullptr;  ///< If the program asked for it.
};

struct BufferPart {
  cl_command_queue queue = nullptr;
  cl_mem buffer = nullptr;
  std::size_t offset = 0;
  std::size_t bytes = 0;

  bool operator==(const BufferPart&) const = default;
};

class TransferDigests {
 public:
  /// Borrows the journal.
  explicit TransferDigests(Journal& journal) : journal_(journal) {}

  /// Call it before each clEnqueueWriteBuffer. Where it holds, `prepare` must follow.
  bool must_prepare(const BufferPart& target, std::uintptr_t from, bool is_blocking, bool awaits_events);
  /// It may read the buffer, and so wait for its queue.
  void prepare(std::uintptr_t from);

  void add(const HostTransfer& transfer);
  /// The thread has learnt that some commands have ended. Those of `finished` and `events` surely have.
  void note_wait(cl_command_queue finished, std::span<const cl_event> events) {
    if (has_open_reads_) close_reads(finished, events);
  }

 private:
  struct Series {
    std::uint32_t number = 0;
    std::uint32_t repeats = 0;
    std::optional<std::uint64_t> value;  ///< Of its latest upload.
    BufferPart target;                   ///< Of that too.
    bool has_changed = false;
    bool is_written = false;    ///< Its target was found with other bytes.
    bool is_sent_back = false;  ///< Its reads' memory has been uploaded.
  };
  struct Read {
    HostTransfer transfer;
    Series* series = nullptr;  ///< Null for a free place.
    bool is_open = false;
    std::optional<std::uint64_t> value;
  };
  /// By place, size and stack.
  using Key = std::tuple<std::uintptr_t, std::uint64_t, std::uint32_t>;

  void check_target();
  [[nodiscard]] std::optional<std::uint64_t> hash_memory(std::uintptr_t memory, std::uint64_t bytes);
  void add_read(const HostTransfer& transfer);
  void hash_arrived(Read& read);
  void add_upload(const HostTransfer& upload);
  void close_reads(cl_command_queue finished, std::span<const cl_event> events);
  /// Null if the stack has too many already.
  Series* series_of(const HostTransfer& transfer, std::uintptr_t memory);
  /// `fetch` fills a piece from an offset, and says whether it could.
  std::optional<std::uint64_t> hash(std::uint64_t bytes, const auto& fetch);
  /// None where the memory can't be read.
  std::optional<std::uint64_t> record_digest(const HostTransfer& transfer, std::uint32_t series);

  Journal& journal_;
  std::map<Key, Series> series_;
  std::map<std::uint32_t, int> series_by_stack_;
  std::array<Read, 8> reads_;  ///< The latest.
  std::size_t next_read_ = 0;
  bool must_check_ = false;
  /// Hashing beside the driver's own copy would slow that, so an upload that doesn't block is hashed first.
  bool must_hash_early_ = false;
  std::optional<std::uint64_t> early_value_;
  bool has_open_reads_ = false;
  // Of the upload that is under way.
  BufferPart target_;
  std::optional<std::uint64_t> overwritten_;
  std::vector<char> copy_;
};

}  // namespace cltare::layer

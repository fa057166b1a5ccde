#include "core/layer/transfer_digests.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/layer/queries.h"

namespace cltare::layer {
namespace {

constexpr std::size_t bytes_of_copy = 256 << 10;
/// Less is a parameter or a counter, whose cost is that of its call.
constexpr std::uint64_t least_hashed_bytes = 1024;

/// Most uploads are never repeated, so a process spends only this much on the first ones of their series.
std::atomic<std::int64_t> bytes_for_firsts = 64 << 20;

[[gnu::noinline]] std::uint64_t hash_of(std::span<const char> bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

bool may_hash_first(std::uint64_t bytes) {
  const auto cost = static_cast<std::int64_t>(bytes);
  return cost <= bytes_for_firsts && (bytes_for_firsts -= cost) >= 0;
}

}  // namespace

// These two are inlined, since frames of their own would take more of the caller's stack.
[[gnu::always_inline]] inline std::optional<std::uint64_t> TransferDigests::hash(std::uint64_t bytes,
                                                                                 const auto& fetch) {
  copy_.resize(bytes_of_copy);
  std::uint64_t value = 0;
  for (std::uint64_t done = 0; done < bytes; done += copy_.size()) {
    const auto piece = std::span(copy_).first(std::min<std::uint64_t>(copy_.size(), bytes - done));
    if (!fetch(piece, done)) return std::nullopt;
    value = hash_combine(value, hash_of(piece));
  }
  return value;
}

[[gnu::always_inline]] inline std::optional<std::uint64_t> TransferDigests::hash_memory(std::uintptr_t memory,
                                                                                        std::uint64_t bytes) {
  return hash(bytes, [&](std::span<char> piece, std::uint64_t done) {
    return copy_foreign(piece.data(), memory + done, piece.size());
  });
}

bool TransferDigests::must_prepare(const BufferPart& target, std::uintptr_t from, bool is_blocking,
                                   bool awaits_events) {
  target_ = target;
  overwritten_.reset();
  early_value_.reset();
  must_check_ = must_hash_early_ = false;
  if (target.bytes < least_hashed_bytes) return false;
  // The read must not wait for anything that the program does only later, such as flushing another queue.
  const bool may_read = !awaits_events && (is_blocking || (!has_asynchronous_code && queues_made <= 1));
  std::for_each(series_.lower_bound({from, target.bytes, 0}),
                series_.upper_bound({from, target.bytes, UINT32_MAX}), [&](const auto& one) {
                  const Series& series = one.second;
                  if (series.has_changed) return;
                  // The driver has accepted these very arguments before.
                  must_check_ = must_check_ || (may_read && series.target == target && !series.is_written);
                  must_hash_early_ = !is_blocking && !has_asynchronous_code && !has_device_pointers;
                });
  return must_check_ || must_hash_early_;
}

void TransferDigests::prepare(std::uintptr_t from) {
  if (must_check_) check_target();
  if (must_hash_early_) early_value_ = hash_memory(from, target_.bytes);
}

void TransferDigests::check_target() {
  const BufferPart& target = target_;
  const auto flags = query<cl_mem_flags>(below.clGetMemObjectInfo, target.buffer, CL_MEM_FLAGS);
  const auto properties =
      query<cl_command_queue_properties>(below.clGetCommandQueueInfo, target.queue, CL_QUEUE_PROPERTIES);
  if ((flags & (CL_MEM_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) != 0 ||
      (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
    return;
  overwritten_ = hash(target.bytes, [&](std::span<char> piece, std::uint64_t done) {
    return below.clEnqueueReadBuffer(target.queue, target.buffer, CL_TRUE, target.offset + done, piece.size(),
                                     piece.data(), 0, nullptr, nullptr) == CL_SUCCESS;
  });
}

void TransferDigests::add(const HostTransfer& transfer) {
  if (transfer.bytes >= least_hashed_bytes && !has_device_pointers && control().is_recording(journal_.now()))
    transfer.source == Digest::Source::read ? add_read(transfer) : add_upload(transfer);
  target_ = {};
  overwritten_.reset();
  early_value_.reset();
}

void TransferDigests::add_read(const HostTransfer& transfer) {
  const auto earlier =
      std::ranges::find(reads_, transfer.memory, [](const Read& one) { return one.transfer.memory; });
  Read& read = earlier != reads_.end() ? *earlier : reads_[next_read_++ % reads_.size()];
  read = {transfer, series_of(transfer, 0), !transfer.is_blocking};
  if (read.series != nullptr && transfer.is_blocking) hash_arrived(read);
  has_open_reads_ = has_open_reads_ || !transfer.is_blocking;
}

void TransferDigests::hash_arrived(Read& read) {
  Series& series = *read.series;
  if (series.repeats++ == 0 ? may_hash_first(read.transfer.bytes)
                            : series.is_sent_back && !series.has_changed)
    read.value = record_digest(read.transfer, series.number);
}

void TransferDigests::close_reads(cl_command_queue finished, std::span<const cl_event> events) {
  has_open_reads_ = false;
  const bool is_alone = !has_asynchronous_code && Journal::first()->next() == nullptr;
  for (Read& read : reads_) {
    if (!std::exchange(read.is_open, false) || read.series == nullptr || !is_alone) continue;
    if (finished == read.transfer.queue || std::ranges::count(events, read.transfer.event) > 0)
      hash_arrived(read);
  }
}

void TransferDigests::add_upload(const HostTransfer& upload) {
  Series* series = series_of(upload, upload.memory);
  const auto read = std::ranges::find_if(reads_, [&](const Read& one) {
    return one.series != nullptr && one.transfer.memory == upload.memory &&
           one.transfer.bytes == upload.bytes;
  });
  Series* reads = read != reads_.end() ? std::exchange(read->series, nullptr) : nullptr;
  const bool is_wanted =
      (reads != nullptr && read->value) ||
      (series != nullptr && !series->has_changed && (series->repeats > 0 || may_hash_first(upload.bytes)));
  // Otherwise the program may still fill the memory before the upload runs.
  const bool holds_its_data = upload.is_blocking || !has_asynchronous_code;
  const auto value = is_wanted && holds_its_data
                         ? record_digest(upload, series != nullptr ? series->number : 0)
                         : std::nullopt;
  if (reads != nullptr) {
    reads->is_sent_back = true;
    reads->has_changed = reads->has_changed || (read->value && read->value != value);
  }
  if (series == nullptr || series->has_changed) return;
  if (overwritten_) {
    const Nanos now = journal_.now();
    journal_.write_parts({.type = pool::Type::digest, .begin = now, .end = now},
                         pool::Digest{*overwritten_, upload.bytes, upload.subject, series->number,
                                      static_cast<std::uint32_t>(Digest::Source::overwritten)});
  }
  if (overwritten_ && overwritten_ != value && series->value) series->is_written = true;
  ++series->repeats;
  series->has_changed = series->value ? series->value != value : is_wanted && !value;
  series->value = value;
  series->target = target_;
}

TransferDigests::Series* TransferDigests::series_of(const HostTransfer& transfer, std::uintptr_t memory) {
  constexpr int most_for_a_stack = 16;
  const Key key(memory, transfer.bytes, transfer.stack);
  if (const auto known = series_.find(key); known != series_.end()) return &known->second;
  int& count = series_by_stack_[transfer.stack];
  if (count == most_for_a_stack) return nullptr;
  ++count;
  return &series_.emplace(key, Series{static_cast<std::uint32_t>(series_.size() + 1)}).first->second;
}

std::optional<std::uint64_t> TransferDigests::record_digest(const HostTransfer& transfer,
                                                            std::uint32_t series) {
  const Nanos begin = journal_.now();
  const auto value =
      early_value_ && transfer.source == Digest::Source::write && transfer.bytes == target_.bytes
          ? early_value_
          : hash_memory(transfer.memory, transfer.bytes);
  if (!value) return std::nullopt;
  const Nanos end = journal_.now();
  journal_.write_parts({.type = pool::Type::digest, .begin = begin, .end = end, .stack = transfer.stack},
                       pool::Digest{*value, transfer.bytes, transfer.subject, series,
                                    static_cast<std::uint32_t>(transfer.source)});
  journal_.leave_uncharged(end - begin);
  return value;
}

}  // namespace cltare::layer

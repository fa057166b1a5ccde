#include "core/layer/transfer_digests.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/layer/hook.h"

namespace cltare::layer {
namespace {

constexpr std::size_t bytes_of_copy = 128 << 10;

[[gnu::noinline]] std::uint64_t hash_of(std::span<const char> bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

// The process's reads that didn't block have all gone to memory between these.
std::atomic<std::uint64_t> lowest_read_into = UINT64_MAX;
std::atomic<std::uint64_t> highest_read_into = 0;

void note_read_into(const HostTransfer& read) {
  const std::uint64_t begin = handle_of(read.memory);
  const std::uint64_t end = begin + read.bytes;
  for (std::uint64_t low = lowest_read_into;
       begin < low && !lowest_read_into.compare_exchange_weak(low, begin);)
    continue;
  for (std::uint64_t high = highest_read_into;
       end > high && !highest_read_into.compare_exchange_weak(high, end);)
    continue;
}

/// Otherwise a read or the program may still fill the memory before the upload runs.
bool holds_its_data(const HostTransfer& upload) {
  const std::uint64_t begin = handle_of(upload.memory);
  return upload.is_blocking ||
         (!has_asynchronous_code && (begin >= highest_read_into || begin + upload.bytes <= lowest_read_into));
}

}  // namespace

bool TransferDigests::Series::count() {
  if (++repeats < next_digest || has_changed) return false;
  next_digest = repeats + (repeats + 1) / 2;
  return true;
}

void TransferDigests::add(const HostTransfer& transfer) {
  // Less is a parameter or a counter, whose cost is that of its call.
  constexpr std::uint64_t least_bytes = 1024;
  const bool is_read = transfer.source == Digest::Source::read;
  if (is_read && !transfer.is_blocking) note_read_into(transfer);
  if (transfer.bytes < least_bytes || has_device_pointers || !control().is_recording(journal_.now())) return;
  is_read ? add_read(transfer) : add_upload(transfer);
}

void TransferDigests::add_read(const HostTransfer& transfer) {
  const auto earlier =
      std::ranges::find(reads_, transfer.memory, [](const Read& one) { return one.transfer.memory; });
  Read& read = earlier != reads_.end() ? *earlier : reads_[next_read_++ % reads_.size()];
  read = {transfer, series_of(transfer, nullptr),
          transfer.is_blocking ? Read::State::arrived : Read::State::open};
  if (read.series == nullptr) return;
  read.is_due = read.series->count();
  if (read.series->is_sent_back && !read.series->has_changed) read.repeat = read.series->repeats;
  if (transfer.is_blocking) hash_arrived(read);
  has_open_reads_ = has_open_reads_ || !transfer.is_blocking;
}

void TransferDigests::hash_arrived(Read& read) {
  if (read.repeat == 0) return;
  read.sampled = sampled_hash(read.transfer, *read.series);
  if (read.is_due) read.value = take(read.transfer, *read.series, read.repeat);
  if (read.series->has_changed) read.repeat = 0;
}

void TransferDigests::close_reads(cl_command_queue finished, std::span<const cl_event> events) {
  has_open_reads_ = false;
  const bool is_alone = !has_asynchronous_code && Journal::first()->next() == nullptr;
  for (Read& read : reads_) {
    if (read.series == nullptr || read.state != Read::State::open) continue;
    const bool is_awaited =
        finished == read.transfer.queue || std::ranges::count(events, read.transfer.event) > 0;
    read.state = is_alone && is_awaited ? Read::State::arrived : Read::State::unknown;
    if (read.state == Read::State::arrived) hash_arrived(read);
  }
}

void TransferDigests::compare_with_reads(const HostTransfer& upload) {
  for (Read& read : reads_) {
    if (read.series == nullptr || read.transfer.memory != upload.memory ||
        read.transfer.bytes != upload.bytes)
      continue;
    Series& series = *std::exchange(read.series, nullptr);
    series.is_sent_back = true;
    if (read.repeat == 0 || read.state != Read::State::arrived ||
        (!upload.is_blocking && has_asynchronous_code))
      continue;
    // An upload's digest with none of its read tells the analysis of a change too.
    if ((read.is_due || sampled_hash(upload, series) != read.sampled) &&
        take(upload, series, read.repeat) != read.value)
      series.has_changed = true;
  }
}

void TransferDigests::add_upload(const HostTransfer& transfer) {
  compare_with_reads(transfer);
  Series* series = series_of(transfer, transfer.memory);
  if (series == nullptr) return;
  const bool is_first_digest = series->next_digest == Series{}.next_digest;
  const bool is_due = series->count();
  if (series->has_changed || series->repeats == 1) return;
  // A series whose digests end early proves nothing, as if it had changed.
  series->has_changed = !holds_its_data(transfer);
  if (series->has_changed) return;
  const std::uint64_t last_sampled = std::exchange(series->sampled, sampled_hash(transfer, *series));
  if (!is_due && series->sampled == last_sampled) return;
  const std::uint64_t before = std::exchange(series->value, take(transfer, *series, series->repeats));
  if (!is_first_digest && series->value != before) series->has_changed = true;
}

TransferDigests::Series* TransferDigests::series_of(const HostTransfer& transfer, const void* memory) {
  constexpr int most_for_a_stack = 16;
  const std::tuple key(transfer.stack, memory, transfer.bytes);
  if (const auto known = series_.find(key); known != series_.end()) return &known->second;
  int& count = series_by_stack_[transfer.stack];
  if (count == most_for_a_stack) return nullptr;
  ++count;
  return &series_.emplace(key, Series{static_cast<std::uint32_t>(series_.size() + 1)}).first->second;
}

std::uint64_t TransferDigests::sampled_hash(const HostTransfer& transfer, Series& series) {
  constexpr std::size_t bytes_each = 32;
  // Each piece costs the kernel as much as copying a few thousand bytes.
  const bool is_small = transfer.bytes <= samples_.size() * 1024;
  for (std::size_t place = 0; place < samples_.size(); ++place) {
    const std::uint64_t offset = (transfer.bytes - bytes_each) * place / (samples_.size() - 1);
    samples_[place] = {pointer_to<void>(handle_of(transfer.memory) + offset),
                       is_small ? transfer.bytes : bytes_each};
  }
  const std::span pieces(samples_.data(), is_small ? 1 : samples_.size());
  copy_.resize(bytes_of_copy);
  if (!copy_foreign(copy_.data(), pieces)) series.has_changed = true;
  return hash_of(std::span(copy_).first(pieces.size() * pieces[0].iov_len));
}

std::uint64_t TransferDigests::take(const HostTransfer& transfer, Series& series, std::uint32_t repeat) {
  const Nanos begin = journal_.now();
  pool::Digest digest{0,
                      transfer.bytes,
                      handle_of(transfer.queue),
                      series.number,
                      repeat,
                      static_cast<std::uint64_t>(transfer.source)};
  copy_.resize(bytes_of_copy);
  for (std::uint64_t done = 0; done < transfer.bytes; done += copy_.size()) {
    const auto piece = std::span(copy_).first(std::min<std::uint64_t>(copy_.size(), transfer.bytes - done));
    if (!copy_foreign(piece.data(), handle_of(transfer.memory) + done, piece.size())) {
      series.has_changed = true;
      return 0;
    }
    digest.value = mixed(digest.value, hash_of(piece));
  }
  const Nanos end = journal_.now();
  journal_.write_parts({.type = pool::Type::digest, .begin = begin, .end = end, .stack = transfer.stack},
                       digest);
  journal_.leave_uncharged(end - begin);
  return digest.value;
}

}  // namespace cltare::layer

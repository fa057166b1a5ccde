#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "core/io/ring.h"

namespace cltare {

/// Takes values out of a record's body. Past its end they are zero, since the program can overwrite its
/// rings.
class BodyReader {
 public:
  explicit BodyReader(std::span<const std::uint64_t> words) : words_(words) {}

  [[nodiscard]] bool is_empty() const { return words_.empty(); }

  template <class Value = std::uint64_t>
  Value take() {
    Value value{};
    if (words_.size() < ring::words_in<Value>) {
      words_ = {};
      return value;
    }
    std::memcpy(static_cast<void*>(&value), words_.data(), sizeof value);
    words_ = words_.subspan(ring::words_in<Value>);
    return value;
  }

  std::string take_text();

 private:
  std::span<const std::uint64_t> words_;
};

/// A mapped file, unmapped with its owner.
template <class Content>
using Mapped = std::unique_ptr<Content, void (*)(Content*)>;

/// The reading end of one ring.
class RingReader {
 public:
  explicit RingReader(Mapped<ring::Ring> shared) : shared_(std::move(shared)), process_(shared_->process) {}

  [[nodiscard]] const ring::Ring& shared() const { return *shared_; }
  [[nodiscard]] std::uint32_t process() const { return process_; }

  /// Passes each record that ended by `until` to `take`, with its body. False if the ring was damaged.
  template <class Take>
  bool drain(Nanos until, Take take) {
    const std::uint64_t head = shared_->head.load(std::memory_order_acquire);
    std::array<std::uint64_t, ring::head_words> head_words{};
    std::array<std::uint64_t, ring::Body::most_words> body{};
    bool is_sound = head - tail_ <= ring::capacity;
    while (is_sound && tail_ != head) {
      copy_out(tail_, head_words);
      const auto record = ring::unpack(head_words);
      const std::size_t words = head_words.size() + record.body_words;
      is_sound = record.body_words <= body.size() && words <= head - tail_ && record.begin >= 0 &&
                 record.begin <= record.end && record.end <= latest_time;
      if (!is_sound || record.end > until) break;
      copy_out(tail_ + head_words.size(), std::span(body).first(record.body_words));
      take(record, std::span<const std::uint64_t>(body).first(record.body_words));
      tail_ += words;
    }
    if (!is_sound) tail_ = head;
    shared_->tail.store(tail_, std::memory_order_release);
    return is_sound;
  }

 private:
  void copy_out(std::uint64_t position, std::span<std::uint64_t> to) const {
    for (std::uint64_t& word : to) word = shared_->words[position++ % ring::capacity];
  }

  Mapped<ring::Ring> shared_;
  std::uint32_t process_;
  std::uint64_t tail_ = 0;
};

/// The folder in which the program's threads make their rings.
class RingFolder {
 public:
  /// Throws Failure.
  RingFolder(std::filesystem::path path, bool is_calls_only);

  [[nodiscard]] const ring::Control& control() const { return *control_; }
  /// Those made since the last call. Their files are removed, so their memory goes with the last mapping.
  std::vector<RingReader> take_new_rings();

 private:
  std::filesystem::path path_;
  Mapped<ring::Control> control_;
  std::uint32_t rings_seen_ = 0;
};

}  // namespace cltare

#include "core/io/frames.h"

#include <fmt/format.h>
#include <zlib.h>

#include "core/io/file_kind.h"
#include "core/model/error.h"

namespace cltare {
namespace {

constexpr std::string_view magic = file_kinds::recording_magic;
constexpr std::size_t word_bytes = 4;
constexpr std::size_t header_bytes = magic.size() + word_bytes;
constexpr std::size_t frame_head_bytes = 3 * word_bytes;

void append_word(std::string& bytes, std::uint32_t value) {
  for (std::size_t index = 0; index < word_bytes; ++index) bytes += static_cast<char>(value >> (8 * index));
}

std::uint32_t word_at(std::string_view bytes, std::size_t offset) {
  std::uint32_t value = 0;
  for (std::size_t index = 0; index < word_bytes; ++index) {
    value |= std::uint32_t{static_cast<unsigned char>(bytes[offset + index])} << (8 * index);
  }
  return value;
}

std::uint32_t checksum(std::string_view bytes) {
  return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace

std::string stream_header() {
  std::string bytes(magic);
  append_word(bytes, format_version);
  return bytes;
}

std::string frame(std::string_view payload) {
  if (payload.size() > largest_frame_payload) {
    throw Failure(ErrorCode::internal,
                  fmt::format("A frame of {} bytes is too large to write.", payload.size()));
  }
  std::string bytes;
  append_word(bytes, static_cast<std::uint32_t>(payload.size()));
  append_word(bytes, checksum(payload));
  // The head has a checksum of its own, or a damaged length would pass for a cut-off file.
  append_word(bytes, checksum(bytes));
  return bytes.append(payload);
}

void FrameReader::feed(std::string_view bytes) {
  buffer_.erase(0, used_);
  dropped_ += used_;
  used_ = 0;
  buffer_ += bytes;
}

bool FrameReader::read_header() {
  const std::string_view bytes = unread();
  if (!magic.starts_with(bytes.substr(0, magic.size()))) {
    throw Failure(ErrorCode::unreadable_file, "is not a cltare file");
  }
  if (bytes.size() < header_bytes) return false;
  const std::uint32_t version = word_at(bytes, magic.size());
  if (version == 0) reject_damage("its format version is 0");
  if (version > format_version) {
    throw Failure(ErrorCode::unreadable_file,
                  fmt::format("needs a newer cltare: its format version is {}, and this one reads up to {}",
                              version, format_version));
  }
  used_ += header_bytes;
  version_ = version;
  return true;
}

std::optional<std::string_view> FrameReader::next() {
  if (version_ == 0 && !read_header()) return std::nullopt;
  const std::string_view bytes = unread();
  if (bytes.size() < frame_head_bytes) return std::nullopt;
  const std::size_t length = word_at(bytes, 0);
  if (word_at(bytes, 2 * word_bytes) != checksum(bytes.substr(0, 2 * word_bytes))) {
    reject_damage("a frame's head fails its checksum");
  }
  if (length > largest_frame_payload) reject_damage("a frame is longer than the format allows");
  if (bytes.size() < frame_head_bytes + length) return std::nullopt;
  const std::string_view payload = bytes.substr(frame_head_bytes, length);
  if (word_at(bytes, word_bytes) != checksum(payload)) reject_damage("a frame fails its checksum");
  used_ += frame_head_bytes + length;
  return payload;
}

void FrameReader::reject_damage(std::string_view what) const {
  throw Failure(ErrorCode::unreadable_file, fmt::format("is damaged at byte {}: {}", dropped_ + used_, what));
}

}  // namespace cltare

// A stream is a header and then frames. docs/file-format.md gives the bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cltare {

constexpr std::uint32_t format_version = 2;
constexpr std::size_t largest_frame_payload = std::size_t{4} << 20;

std::string stream_header();
std::string frame(std::string_view payload);

/// Cuts a stream into payloads as its bytes arrive, in pieces of any size.
class FrameReader {
 public:
  void feed(std::string_view bytes);

  /// The next whole frame's payload, valid until the next `feed`. Throws Failure if the stream is foreign,
  /// newer or damaged, with a message that continues "The file ...".
  std::optional<std::string_view> next();

  /// The stream's format version, or 0 until its header has arrived.
  [[nodiscard]] std::uint32_t version() const { return version_; }

 private:
  [[nodiscard]] std::string_view unread() const { return std::string_view(buffer_).substr(used_); }
  bool read_header();
  [[noreturn]] void reject_damage(std::string_view what) const;

  std::string buffer_;
  std::size_t used_ = 0;
  std::uint64_t dropped_ = 0;  ///< Bytes of the stream before `buffer_`.
  std::uint32_t version_ = 0;
};

}  // namespace cltare

#include "core/io/capture_file.h"

#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/io/codec.h"
#include "core/io/frames.h"
#include "core/io/read_errors.h"
#include "core/io/wire.h"

namespace cltare {
namespace {

std::uint64_t bytes_in(const auto& pieces) {
  std::uint64_t bytes = 0;
  for (const CapturePiece& piece : pieces) bytes += piece.bytes;
  return bytes;
}

[[noreturn]] void reject_other_content() {
  throw Failure(ErrorCode::unreadable_file, "holds no capture. `cltare capture` makes one");
}

/// The payload of the frame with which `bytes` begin.
std::string first_payload(std::string_view bytes, bool has_header) {
  FrameReader reader;
  if (!has_header) reader.feed(stream_header());
  reader.feed(bytes);
  if (const auto payload = reader.next()) return std::string(*payload);
  if (has_header) reject_other_content();
  throw Failure(ErrorCode::unreadable_file, "is cut off. Capture the launch again");
}

void check_image(const ImageLayout& image, std::uint64_t bytes) {
  const auto& [width, height, depth] = image.region;
  const double pixels = static_cast<double>(width) * static_cast<double>(height) * static_cast<double>(depth);
  wire::require(pixels > 0 && pixels <= static_cast<double>(bytes), "an image has the wrong size");
}

}  // namespace

std::uint64_t digest_of(std::span<const std::byte> bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

bool CaptureWriter::add(std::uint32_t memory, bool is_after, std::span<const std::byte> bytes) {
  if (digests_.empty()) file_.write(stream_header() + encode(FileNote{.is_capture = true}));
  const std::uint64_t digest = digest_of(bytes);
  if (!is_after) digests_.push_back(digest);
  const bool is_new = !is_after || digests_.at(pieces_after_++) != digest;
  std::string stored;
  if (is_new) {
    constexpr int fastest = 1;
    CompressedBytes compressed{std::string(ZSTD_compressBound(bytes.size()), '\0')};
    const std::size_t size =
        ZSTD_compress(compressed.bytes.data(), compressed.bytes.size(), bytes.data(), bytes.size(), fastest);
    if (ZSTD_isError(size) != 0) throw std::bad_alloc();
    compressed.bytes.resize(size);
    stored = frame(wire::encode(compressed));
  }
  file_.write(frame(wire::encode(CapturePiece{memory, is_after, bytes.size(), digest, stored.size()})) +
              stored);
  return is_new;
}

void CaptureWriter::finish(const Capture& capture) {
  const std::string encoded = wire::encode(capture);
  // The last piece is never full, which tells a whole file from one that is cut off.
  for (std::size_t done = 0; done <= encoded.size(); done += piece_bytes) {
    add(CapturePiece::description, false,
        std::as_bytes(std::span(std::string_view(encoded).substr(done, piece_bytes))));
  }
  file_.finish();
}

CaptureFile::CaptureFile(const std::filesystem::path& path)
    : path_(path), file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  naming_file(path_, [&] {
    if (!file_) reject_unreadable();
    constexpr std::uint64_t largest_description = std::uint64_t{512} << 20;
    const Pieces pieces = find_pieces();
    wire::require(bytes_in(pieces) <= largest_description, "its code is too large");
    std::string encoded(bytes_in(pieces), '\0');
    decompress(pieces, std::as_writable_bytes(std::span(encoded)));
    capture_ = wire::decode<Capture>(encoded);
    check();
  });
  capture_.launch.path = std::filesystem::absolute(path).lexically_normal();
}

std::string CaptureFile::bytes_at(std::uint64_t position, std::size_t count) const {
  std::string bytes(count, '\0');
  const ssize_t got = ::pread(file_.number(), bytes.data(), count, static_cast<off_t>(position));
  if (got < 0) reject_unreadable();
  bytes.resize(got);
  return bytes;
}

CaptureFile::Pieces CaptureFile::find_pieces() {
  constexpr std::size_t longest_note = 128;
  constexpr std::size_t most_memories = 4096;
  const std::string note = first_payload(bytes_at(0, longest_note), true);
  if (!decode<FileNote>(note).is_capture) reject_other_content();
  std::uint64_t position = stream_header().size() + frame(note).size();
  Pieces description;
  while (description.empty() || description.back().bytes == piece_bytes) {
    const std::string payload = first_payload(bytes_at(position, longest_note), false);
    Stored piece{wire::decode<CapturePiece>(payload), position + frame(payload).size()};
    wire::require(piece.bytes <= piece_bytes && piece.stored_bytes <= 2 * piece_bytes, "a piece is too long");
    position = piece.position + piece.stored_bytes;
    if (piece.memory == CapturePiece::description) {
      description.push_back(piece);
      continue;
    }
    wire::require(piece.memory < most_memories, "it has too many buffers");
    before_.resize(std::max<std::size_t>(before_.size(), piece.memory + 1));
    after_.resize(before_.size());
    Pieces& pieces = (piece.is_after ? after_ : before_)[piece.memory];
    wire::require(pieces.empty() || pieces.back().bytes == piece_bytes, "a piece is too short");
    const Pieces& earlier = before_[piece.memory];
    pieces.push_back(piece.stored_bytes == 0 && pieces.size() < earlier.size() ? earlier[pieces.size()]
                                                                               : piece);
  }
  return description;
}

/// A replay relies on all this without looking again.
void CaptureFile::check() const {
  const std::vector<CapturedMemory>& memories = capture_.launch.memories;
  wire::require(memories.size() == before_.size(), "a buffer is missing");
  for (std::size_t index = 0; index < memories.size(); ++index) {
    const std::uint64_t bytes = memories[index].bytes;
    wire::require(bytes > 0 && bytes_in(before_[index]) == bytes && bytes_in(after_[index]) == bytes,
                  "a buffer has the wrong size");
    if (const auto& image = memories[index].image) check_image(*image, bytes);
  }
  for (const KernelArgument& argument : capture_.arguments) {
    wire::require(argument.kind != KernelArgument::Kind::memory || argument.memory < memories.size(),
                  "an argument has no buffer");
  }
  wire::require(capture_.launch.grid.global[0] > 0, "its launch has no size");
  check_ranges(capture_.launch);
}

void CaptureFile::decompress(const Stored& piece, std::span<std::byte> to) const {
  const auto compressed =
      wire::decode<CompressedBytes>(first_payload(bytes_at(piece.position, piece.stored_bytes), false));
  wire::require(
      ZSTD_decompress(to.data(), to.size(), compressed.bytes.data(), compressed.bytes.size()) == to.size(),
      "a piece can't be unpacked");
}

void CaptureFile::decompress(const Pieces& pieces, std::span<std::byte> to) const {
  for (const Stored& piece : pieces) {
    decompress(piece, to.first(piece.bytes));
    to = to.subspan(piece.bytes);
  }
}

void CaptureFile::read(std::size_t memory, std::span<std::byte> to) const {
  naming_file(path_, [&] { decompress(before_.at(memory), to); });
}

std::uint64_t CaptureFile::digest_after(std::size_t memory, std::size_t piece) const {
  return after_.at(memory).at(piece).digest;
}

std::vector<std::byte> CaptureFile::read_before(std::size_t memory, std::size_t piece) const {
  return decompressed(before_.at(memory).at(piece));
}

std::vector<std::byte> CaptureFile::read_after(std::size_t memory, std::size_t piece) const {
  return decompressed(after_.at(memory).at(piece));
}

std::vector<std::byte> CaptureFile::decompressed(const Stored& piece) const {
  std::vector<std::byte> bytes(piece.bytes);
  naming_file(path_, [&] { decompress(piece, bytes); });
  return bytes;
}

}  // namespace cltare

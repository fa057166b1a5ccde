// A capture's .cltare file. Only one piece of its memories is held at a time.
#pragma once

#include <span>

#include "core/io/capture_piece.h"
#include "core/io/output_file.h"
#include "core/model/capture.h"

namespace cltare {

std::uint64_t digest_of(std::span<const std::byte> bytes);

/// All throw Failure (write_failed).
class CaptureWriter {
 public:
  /// Borrows the file.
  explicit CaptureWriter(OutputFile& file) : file_(file) {}

  /// Takes each memory's pieces in order, and all from before the launch first. Gives whether the launch has
  /// changed this one.
  bool add(std::uint32_t memory, bool is_after, std::span<const std::byte> bytes);
  void finish(const Capture& capture);
  void discard() { file_.discard(); }

 private:
  OutputFile& file_;
  std::vector<std::uint64_t> digests_;  ///< Of the pieces from before.
  std::size_t pieces_after_ = 0;
};

/// All throw Failure (unreadable_file), with a message that names the file.
class CaptureFile {
 public:
  explicit CaptureFile(const std::filesystem::path& path);

  [[nodiscard]] const Capture& capture() const { return capture_; }
  /// As it was before the launch. `to` has the memory's size.
  void read(std::size_t memory, std::span<std::byte> to) const;

  [[nodiscard]] std::vector<std::byte> read_before(std::size_t memory, std::size_t piece) const;

  // One piece as the launch left it.
  [[nodiscard]] std::uint64_t digest_after(std::size_t memory, std::size_t piece) const;
  [[nodiscard]] std::vector<std::byte> read_after(std::size_t memory, std::size_t piece) const;

 private:
  struct Stored : CapturePiece {
    std::uint64_t position = 0;
  };
  using Pieces = std::vector<Stored>;

  /// Gives the description's pieces.
  Pieces find_pieces();
  void check() const;
  [[nodiscard]] std::string bytes_at(std::uint64_t position, std::size_t count) const;
  [[nodiscard]] std::vector<std::byte> decompressed(const Stored& piece) const;
  void decompress(const Stored& piece, std::span<std::byte> to) const;
  void decompress(const Pieces& pieces, std::span<std::byte> to) const;

  std::filesystem::path path_;
  Descriptor file_;
  Capture capture_;
  std::vector<Pieces> before_;  ///< For each memory.
  std::vector<Pieces> after_;
};

}  // namespace cltare

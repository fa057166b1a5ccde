#pragma once

#include <atomic>
#include <thread>

#include "core/io/capture_file.h"
#include "core/io/pool.h"

namespace cltare {

/// Takes one launch from the layer, and writes its memories to a file as they come.
class CaptureReceiver {
 public:
  /// Borrows the writer. Throws Failure if the name is too long.
  CaptureReceiver(std::string kernel, std::int64_t launch, CaptureWriter& writer);

  /// Tells the layer what is wanted. Call it before the program starts. Throws Failure.
  void listen(const std::filesystem::path& pool_file, pool::CaptureOrder& order);
  /// Whether the launch has come and gone, with or without success.
  [[nodiscard]] bool is_over() const { return is_over_; }
  /// Once the program has ended. None if it never came to that launch. Throws Failure if the launch was
  /// refused, or could not be written.
  std::optional<Capture> take();

 private:
  void receive(const std::stop_token& stop);
  /// Whether `from` has become readable. After a stop, only what is there already counts.
  static bool await(const Descriptor& from, const std::stop_token& stop);
  std::string read(std::size_t count, const std::stop_token& stop);
  /// Gives the length that follows the message's kind. Throws for a refusal.
  std::uint64_t begin_message(const std::stop_token& stop);
  std::string read_data(std::size_t count, const std::stop_token& stop);
  [[noreturn]] void refuse(const std::string& reason) const;

  std::string kernel_;
  std::int64_t launch_;
  CaptureWriter& writer_;
  Descriptor listener_;
  Descriptor connection_;
  std::uint64_t data_left_ = 0;  ///< In the current message.
  std::optional<Capture> capture_;
  std::exception_ptr failure_;
  std::atomic<bool> is_over_ = false;
  std::jthread thread_;
};

}  // namespace cltare

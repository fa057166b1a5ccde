#include "core/tracing/capture_receiver.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstring>

#include "core/io/codec.h"
#include "core/model/text.h"

namespace cltare {

CaptureReceiver::CaptureReceiver(std::string kernel, std::int64_t launch, CaptureWriter& writer)
    : kernel_(std::move(kernel)), launch_(launch), writer_(writer) {
  if (kernel_.empty() || kernel_.size() >= sizeof pool::CaptureOrder::kernel)
    throw Failure(ErrorCode::bad_argument, in_quotes(kernel_) + " is no kernel's name. A trace lists them.");
}

void CaptureReceiver::listen(const std::filesystem::path& pool_file, pool::CaptureOrder& order) {
  const std::string path = pool_file.string() + pool::CaptureOrder::socket_suffix;
  sockaddr_un address{AF_UNIX, {}};
  errno = ENAMETOOLONG;
  const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  listener_ = Descriptor(listener);
  if (listener < 0 || path.copy(address.sun_path, sizeof address.sun_path - 1) < path.size() ||
      bind(listener, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::listen(listener, 1) != 0) {
    const std::string reason = system_error_text();
    throw Failure(ErrorCode::write_failed, "Can't make the socket " + in_quotes(path) + ": " + reason + ".");
  }
  kernel_.copy(order.kernel.data(), kernel_.size());
  order.launch = launch_;
  thread_ = std::jthread([this](const std::stop_token& stop) {
    try {
      receive(stop);
    } catch (const std::exception&) {
      failure_ = std::current_exception();
      writer_.discard();  // Otherwise a disk that it has filled would stay full for the program.
    }
    is_over_ = true;
    // The layer's next send then fails, and the program goes on.
    const Descriptor closed = std::move(connection_);
  });
}

std::optional<Capture> CaptureReceiver::take() {
  thread_ = {};
  if (failure_) std::rethrow_exception(failure_);
  return std::move(capture_);
}

bool CaptureReceiver::await(const Descriptor& from, const std::stop_token& stop) {
  for (bool is_last = false; !is_last;) {
    is_last = stop.stop_requested();
    pollfd wanted{from.number(), POLLIN, 0};
    if (poll(&wanted, 1, is_last ? 0 : 50) > 0) return true;
  }
  return false;
}

void CaptureReceiver::refuse(const std::string& reason) const {
  throw Failure(ErrorCode::nothing_recorded, fmt::format("Launch {} of {} can't be captured: {}.", launch_,
                                                         in_quotes(kernel_), printable(reason)));
}

std::string CaptureReceiver::read(std::size_t count, const std::stop_token& stop) {
  std::string bytes(count, '\0');
  for (std::size_t done = 0; done < count;) {
    const ssize_t got =
        await(connection_, stop) ? ::read(connection_.number(), &bytes[done], count - done) : 0;
    if (got == 0 || (got < 0 && errno != EINTR)) refuse("the program ended in the middle of it");
    done += std::max<ssize_t>(got, 0);
  }
  return bytes;
}

std::uint64_t CaptureReceiver::begin_message(const std::stop_token& stop) {
  constexpr std::uint64_t longest = std::uint64_t{256} << 20;
  std::uint64_t length = 0;
  const std::string head = read(1 + sizeof length, stop);
  std::memcpy(&length, &head[1], sizeof length);
  if (length > longest) refuse("its program's code takes more than " + format_bytes(longest));
  if (head[0] == static_cast<char>(pool::CaptureOrder::Message::refusal)) refuse(read(length, stop));
  return length;
}

std::string CaptureReceiver::read_data(std::size_t count, const std::stop_token& stop) {
  std::string bytes;
  while (bytes.size() < count) {
    if (data_left_ == 0) data_left_ = begin_message(stop);
    const std::size_t part = std::min<std::uint64_t>(data_left_, count - bytes.size());
    bytes += read(part, stop);
    data_left_ -= part;
  }
  return bytes;
}

void CaptureReceiver::receive(const std::stop_token& stop) {
  if (!await(listener_, stop)) return;
  connection_ = Descriptor(accept4(listener_.number(), nullptr, nullptr, SOCK_CLOEXEC));
  auto capture = decode<Capture>(read(begin_message(stop), stop));
  if (capture.launch.memories.empty()) refuse("it has no buffer or image, and so no result to check");
  for (const bool is_after : {false, true}) {
    std::uint32_t index = 0;
    for (CapturedMemory& memory : capture.launch.memories) {
      for (std::uint64_t done = 0; done < memory.bytes; done += piece_bytes) {
        const std::string piece = read_data(std::min<std::uint64_t>(piece_bytes, memory.bytes - done), stop);
        if (writer_.add(index, is_after, std::as_bytes(std::span(piece))) && is_after)
          memory.was_changed = true;
      }
      ++index;
    }
    if (!is_after) send(connection_.number(), "", 1, MSG_NOSIGNAL);
  }
  capture.launch.kernel = kernel_;
  capture.launch.number = launch_;
  capture_ = std::move(capture);
}

}  // namespace cltare

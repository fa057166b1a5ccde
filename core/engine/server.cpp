#include "core/engine/server.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>

#include "core/engine/engine.h"
#include "core/engine/log.h"
#include "core/engine/openblas.h"
#include "core/engine/opencl_listing.h"
#include "core/io/codec.h"
#include "core/io/frames.h"
#include "core/record/crash_flush.h"

namespace cltare {
namespace {

/// Without destructors, since a driver may be hung, and with the programs that drivers start, such as
/// PoCL's linker. A session gives each engine a process group of its own.
[[noreturn]] void end_process() {
  if (getpgrp() == getpid()) kill(0, SIGKILL);
  _exit(1);
}

/// Runs beside the jobs, so that a stop or the session's death is seen in the middle of one.
[[noreturn]] void read_requests(Mailbox<Request>& requests, std::atomic<bool>& stop_asked) {
  const Descriptor input(STDIN_FILENO);
  FrameReader reader;
  for (auto bytes = input.read_some(); bytes && !bytes->empty(); bytes = input.read_some()) {
    reader.feed(*bytes);
    while (const auto payload = reader.next()) {
      Request request = decode<Request>(*payload);
      stop_asked = request.kind == Request::Kind::stop;
      if (!stop_asked) requests.put(std::move(request));
    }
  }
  end_process();
}

DeviceList list_host_device() {
  try {
    return {.devices = {describe_host_device()}};
  } catch (const Failure& failure) {
    return {.problems = {failure.what()}};
  }
}

bool has_session() {
  struct stat stream{};
  return fstat(engine_stream_descriptor, &stream) == 0 &&
         (S_ISSOCK(stream.st_mode) || S_ISFIFO(stream.st_mode));
}

}  // namespace

void serve_requests() {
  if (!has_session()) return;
  const Descriptor stream(engine_stream_descriptor);
  // Or a program that a driver starts would hold the stream open, and hide this process's death.
  fcntl(stream.number(), F_SETFD, FD_CLOEXEC);
  // Outside the terminal's foreground group, writing to stderr could otherwise stop the process.
  std::signal(SIGTTOU, SIG_IGN);
  configure_openblas();
  crash_flush::install();

  Mailbox<Request> requests;
  std::atomic<bool> stop_asked = false;
  std::thread([&] { read_requests(requests, stop_asked); }).detach();

  Engine engine;
  std::once_flag log_started;
  for (bool is_heard = stream.write_all(stream_header()); is_heard;) {
    const Request request = requests.take();
    if (request.kind == Request::Kind::run) {
      std::call_once(log_started, start_log);
      const Outcome outcome = engine.run(request, stream, [&] { return stop_asked.load(); });
      if (outcome.error && outcome.error->code != ErrorCode::interrupted) break;
    } else {
      const bool is_host = request.kind == Request::Kind::list_host;
      is_heard =
          stream.write_all(encode(is_host ? list_host_device() : list_opencl_devices(request.library)));
    }
  }
  end_process();
}

}  // namespace cltare

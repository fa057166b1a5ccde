// The launch that is captured.
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <climits>
#include <thread>

#include "core/io/wire.h"
#include "core/layer/capture.h"
#include "core/layer/capture_memories.h"
#include "core/layer/queries.h"

namespace cltare::layer {
namespace {

using Message = pool::CaptureOrder::Message;

sockaddr_un capture_socket{AF_UNIX, {}};

/// If cltare has gone, or stands still, sending fails and the program goes on.
class Channel {
 public:
  Channel() : socket_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const timeval patience{30, 0};
    for (const int option : {SO_SNDTIMEO, SO_RCVTIMEO})
      setsockopt(socket_, SOL_SOCKET, option, &patience, sizeof patience);
    is_open_ =
        connect(socket_, reinterpret_cast<const sockaddr*>(&capture_socket), sizeof capture_socket) == 0;
  }
  ~Channel() { close(socket_); }
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  /// Throws Refusal if sending fails, unless the message is itself a refusal.
  void send(Message kind, std::string_view bytes) {
    const std::uint64_t length = bytes.size();
    send_bytes({reinterpret_cast<const char*>(&kind), sizeof kind});
    send_bytes({reinterpret_cast<const char*>(&length), sizeof length});
    send_bytes(bytes);
    if (!is_open_ && kind != Message::refusal) throw Refusal{};
  }

  /// Until cltare has written all so far, which would otherwise take a core from the launch.
  void await_answer() const {
    char answer = 0;
    while (recv(socket_, &answer, 1, 0) < 0 && errno == EINTR) continue;
  }

 private:
  void send_bytes(std::string_view bytes) {
    while (is_open_ && !bytes.empty()) {
      const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
      is_open_ = sent > 0 || errno == EINTR;
      bytes.remove_prefix(std::max<ssize_t>(sent, 0));
    }
  }

  int socket_;
  bool is_open_ = false;
};

struct LaunchCall {
  cl_command_queue queue;
  cl_kernel kernel;
  cl_uint sides;
  const size_t* offset;
  const size_t* global;
  const size_t* local;
  cl_uint waits;
  const cl_event* awaited;
};

bool has_open_user_event() {
  const std::scoped_lock lock(capture_notes().mutex);
  return !capture_notes().open_user_events.empty();
}

/// Waits for all that is in the launch's queue, and for its events. It asks and doesn't block, since only the
/// program could set a user event that holds them up.
void await_commands(const LaunchCall& call) {
  constexpr Nanos patience = 3 * second;
  std::array<cl_event, 2> markers{};
  below.clEnqueueMarkerWithWaitList(call.queue, 0, nullptr, markers.data());
  if (call.waits > 0) below.clEnqueueMarkerWithWaitList(call.queue, call.waits, call.awaited, &markers[1]);
  for (cl_event event : std::span(call.awaited, call.waits)) {
    if (auto* queue = query<cl_command_queue>(below.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE))
      below.clFlush(queue);
  }
  below.clFlush(call.queue);
  const Nanos give_up = host_time() + patience;
  cl_int status = markers[0] != nullptr ? CL_COMPLETE : CL_INVALID_OPERATION;
  for (cl_event marker : markers) {
    if (marker == nullptr) continue;
    while (status == CL_COMPLETE || (status > 0 && (host_time() < give_up || !has_open_user_event()))) {
      status = query<cl_int>(below.clGetEventInfo, marker, CL_EVENT_COMMAND_EXECUTION_STATUS);
      if (status <= CL_COMPLETE) break;
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    below.clReleaseEvent(marker);
  }
  if (status > 0) throw Refusal{"it waits for a user event, which the program sets only later"};
  if (status < 0) throw Refusal{"a command before it failed"};
}

std::string binary_of(cl_program program, cl_device_id device) {
  const auto devices = query_list<cl_device_id>(below.clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  const auto sizes = query_list<size_t>(below.clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  std::vector<std::string> binaries;
  std::vector<char*> places;
  binaries.reserve(sizes.size());
  places.reserve(sizes.size());
  for (const size_t size : sizes) places.push_back(binaries.emplace_back(size, '\0').data());
  // A program's devices may be the parents of the queue's.
  auto index = static_cast<std::size_t>(std::ranges::find(devices, device) - devices.begin());
  if (index >= binaries.size()) index = 0;
  if (below.clGetProgramInfo(program, CL_PROGRAM_BINARIES, places.size() * sizeof(char*),
                             static_cast<void*>(places.data()), nullptr) != CL_SUCCESS ||
      binaries.empty() || binaries[index].empty())
    throw Refusal{"its program has no source, and the driver gives no binary of it"};
  return binaries[index];
}

/// Fills in all of `capture` but its arguments and memories, and gives the arguments as they were noted.
std::vector<NotedArgument> describe(const LaunchCall& call, Capture& capture) {
  CapturedLaunch& launch = capture.launch;
  std::copy_n(call.global, call.sides, launch.grid.global.begin());
  if (call.local != nullptr) std::copy_n(call.local, call.sides, launch.grid.local.begin());
  if (call.offset != nullptr) std::copy_n(call.offset, call.sides, launch.offset.begin());
  if (std::ranges::count(std::span(call.global, call.sides), 0) > 0) throw Refusal{"it has no work-items"};
  std::string folder(PATH_MAX, '\0');
  if (getcwd(folder.data(), folder.size()) != nullptr) capture.folder = folder.substr(0, folder.find('\0'));

  auto* program = query<cl_program>(below.clGetKernelInfo, call.kernel, CL_KERNEL_PROGRAM);
  const auto count = query<cl_uint>(below.clGetKernelInfo, call.kernel, CL_KERNEL_NUM_ARGS);
  CaptureNotes& notes = capture_notes();
  std::unique_lock lock(notes.mutex);
  const NotedProgram& noted =
      notes.programs.try_emplace(program, NotedProgram{{.form = ProgramText::Form::binary}}).first->second;
  capture.program = noted.text;
  capture.includes = noted.headers;
  const NotedKernel& kernel = notes.kernels[call.kernel];
  if (kernel.follows_pointers) throw Refusal{"it follows pointers inside shared virtual memory (SVM)"};
  std::vector<NotedArgument> arguments;
  for (cl_uint index = 0; index < count; ++index) {
    const auto found = kernel.arguments.find(index);
    if (found == kernel.arguments.end() ||
        (found->second.memory != nullptr && !notes.memories.contains(found->second.memory)))
      throw Refusal{"argument " + std::to_string(index) + " is not set, or its buffer has been released"};
    arguments.push_back(found->second);
  }
  lock.unlock();
  if (capture.program.form == ProgramText::Form::binary) {
    capture.program.source =
        binary_of(program, query<cl_device_id>(below.clGetCommandQueueInfo, call.queue, CL_QUEUE_DEVICE));
  }
  return arguments;
}

/// Gives whether all went well. It counts as the layer's own time.
bool attempt(Channel& channel, const auto& work) {
  std::optional<Journal::Work> own_time;
  if (Journal* journal = Journal::of_this_thread())
    own_time.emplace(*journal, LayerWork::other, journal->now());
  try {
    work();
    return true;
  } catch (const Refusal& refusal) {
    channel.send(Message::refusal, refusal.reason);
  } catch (const std::bad_alloc&) {
    channel.send(Message::refusal, "the program had no memory left for it");
  }
  return false;
}

constinit thread_local bool is_capturer = false;

[[gnu::noinline]] cl_int launch_and_capture(const LaunchCall& call, const std::function<cl_int()>& launch) {
  const Uncancellable uncancellable;
  const int programs_errno = errno;
  Channel channel;
  std::optional<CapturedMemories> memories;
  const auto send = [&](std::string_view piece) { channel.send(Message::data, piece); };
  is_capturing = is_capturer = true;
  const bool is_ready = attempt(channel, [&] {
    if (is_in_callback) throw Refusal{"it is enqueued from an event's callback, where nothing may wait"};
    Capture capture;
    const std::vector<NotedArgument> arguments = describe(call, capture);
    memories.emplace(call.queue, arguments, capture);
    channel.send(Message::description, wire::encode(capture));
    // Another thread may be in the middle of a call that enqueues.
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    await_commands(call);
    memories->read(send);
    channel.await_answer();
  });
  const cl_int result = launch();
  if (is_ready) {
    attempt(channel, [&] {
      if (result != CL_SUCCESS) throw Refusal{"the driver refused it, with " + std::to_string(result)};
      if (below.clFinish(call.queue) != CL_SUCCESS) throw Refusal{"it failed on the device"};
      memories->read(send);
    });
  }
  is_capturing = is_capturer = false;
  errno = programs_errno;
  return result;
}

cl_int launch_or_capture(const LaunchCall& call, const auto& launch) {
  const bool is_sound = call.global != nullptr && call.sides >= 1 && call.sides <= 3 &&
                        (call.waits == 0 || call.awaited != nullptr);
  if (!is_sound || !is_kernel_to_capture(call.kernel)) return launch();
  pool::CaptureOrder& order = control().capture;
  if (++order.launches_seen == order.launch) return launch_and_capture(call, launch);
  const cl_int result = launch();
  if (result != CL_SUCCESS && order.launches_seen < order.launch)
    --order.launches_seen;  // As a trace counts.
  return result;
}

}  // namespace

void wait_for_capture() {
  // A callback holds one of the driver's threads, which the capture may need.
  const Uncancellable uncancellable;
  while (is_capturing && !is_capturer && !is_in_callback)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void hook_capture() {
  if (control().capture.launch == 0) return;
  std::snprintf(capture_socket.sun_path, sizeof capture_socket.sun_path, "%s%s",
                std::getenv(pool::file_variable), pool::CaptureOrder::socket_suffix);
  wants_capture = true;
  traced = layered;
  hook_capture_notes();
  pthread_atfork(nullptr, nullptr, [] { is_capturing = false; });
  layered.clEnqueueNDRangeKernel = [](cl_command_queue queue, cl_kernel kernel, cl_uint sides,
                                      const size_t* offset, const size_t* global, const size_t* local,
                                      cl_uint waits, const cl_event* awaited, cl_event* event) {
    return launch_or_capture({queue, kernel, sides, offset, global, local, waits, awaited}, [&] {
      return traced.clEnqueueNDRangeKernel(queue, kernel, sides, offset, global, local, waits, awaited,
                                           event);
    });
  };
  layered.clEnqueueTask = [](cl_command_queue queue, cl_kernel kernel, cl_uint waits, const cl_event* awaited,
                             cl_event* event) {
    const size_t one = 1;
    return launch_or_capture({queue, kernel, 1, nullptr, &one, &one, waits, awaited},
                             [&] { return traced.clEnqueueTask(queue, kernel, waits, awaited, event); });
  };
}

}  // namespace cltare::layer

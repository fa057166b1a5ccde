#include "core/engine/worker.h"

namespace cltare {

Worker::Worker(const DeviceInfo& device)
    : backend_(device.type == DeviceType::host ? make_host_backend(track_)
                                               : make_opencl_backend(device, track_)),
      thread_([this] {
        for (auto task = tasks_.take(); task.valid(); task = tasks_.take()) task(*backend_);
      }) {}

Worker::~Worker() {
  tasks_.put({});
  thread_.join();
}

std::future<void> Worker::post(std::function<void(Backend&)> task) {
  std::packaged_task<void(Backend&)> packaged(std::move(task));
  std::future<void> done = packaged.get_future();
  tasks_.put(std::move(packaged));
  return done;
}

}  // namespace cltare

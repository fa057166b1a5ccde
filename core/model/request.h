#pragma once

#include <cstdint>
#include <string>

#include "core/model/subject.h"

namespace cltare {

/// What a session asks of its engine. A listing is answered by one DeviceList, and `run` by batches, of
/// which the last has the outcome.
struct Request {
  enum class Kind : std::uint8_t { list_opencl, list_host, run, stop };

  Kind kind = Kind::stop;
  EngineTask task;
  bool is_quiet = false;  ///< The task is one of many, so only the log file names it.
  std::string library;    ///< For `list_opencl`, the one driver that the engine was started with.
};

/// The engine answers on a descriptor of its own, because drivers print to stdout and stderr.
constexpr int engine_stream_descriptor = 3;

}  // namespace cltare

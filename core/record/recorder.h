#pragma once

#include <atomic>

#include <thread>
#include <vector>

#include "core/io/descriptor.h"
#include "core/model/batch_builder.h"
#include "core/record/track.h"

namespace cltare {

/// Streams one run's records in batches, from a thread of its own, so that no timed thread encodes or writes.
class Recorder : BatchBuilder {
 public:
  /// `tracks` has one for each of the run's devices, null where it can get no work. They and `own_track`
  /// must outlive the recorder.
  Recorder(const Descriptor& stream, Track& own_track, const std::vector<Track*>& tracks);
  ~Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  /// Sends the last batch.
  void finish(const Outcome& outcome);

 private:
  void stream_until_finished();
  void stop_streaming();
  void send_batch(const std::optional<Outcome>& outcome);

  const Descriptor& stream_;
  std::vector<Track*> tracks_;

  std::atomic<bool> finished_ = false;
  std::thread streamer_;
};

}  // namespace cltare

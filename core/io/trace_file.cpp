#include "core/io/trace_file.h"

#include <fcntl.h>

#include <utility>

#include "core/io/codec.h"
#include "core/io/frames.h"
#include "core/io/output_file.h"
#include "core/model/text.h"

namespace cltare {
namespace {

[[noreturn]] void reject_unreadable() {
  throw Failure(ErrorCode::unreadable_file, "can't be read: " + system_error_text());
}

/// Returns the frame's events.
std::size_t take_frame(Recording& recording, std::string_view payload, bool is_first) {
  auto* study = std::get_if<StudyRecords>(&recording);
  const StudyNote note = is_first || study != nullptr ? decode_study_note(payload) : StudyNote{};
  if (is_first && note.info) {
    recording = StudyRecords{*note.info};
    return 0;
  }
  if (study != nullptr && note.outcome) {
    study->outcome = note.outcome;
    return 0;
  }
  const Trace batch = decode_batch(payload);
  if (study == nullptr) {
    std::get<Trace>(recording).append(batch);
  } else {
    if (batch.run) study->runs.emplace_back();
    if (!study->runs.empty()) study->runs.back().append(batch);
  }
  return batch.events();
}

}  // namespace

Recording read_recording(const std::function<std::string()>& next_bytes, std::size_t most) {
  Recording recording;
  bool is_first = true;
  std::size_t events = 0;
  FrameReader reader;
  bool is_empty = true;
  for (std::string bytes = next_bytes(); !bytes.empty(); bytes = next_bytes()) {
    is_empty = false;
    reader.feed(bytes);
    while (const auto payload = reader.next())
      events += take_frame(recording, *payload, std::exchange(is_first, false));
    if (events > most) {
      throw Failure(ErrorCode::unreadable_file,
                    "has more than " + std::to_string(most / 1'000'000) +
                        " million calls and commands, which is cltare's limit. Record a shorter run");
    }
  }
  if (!reader.has_header()) {
    throw Failure(ErrorCode::unreadable_file, is_empty ? "is empty" : "is cut off inside its header");
  }
  return recording;
}

Recording load_recording(const std::filesystem::path& path, const std::function<void(double)>& on_progress) {
  try {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) reject_unreadable();
    std::error_code ignored;
    const auto size = static_cast<double>(std::filesystem::file_size(path, ignored));
    double read = 0;
    return read_recording([&] {
      auto bytes = file.read_some();
      if (!bytes) reject_unreadable();
      read += static_cast<double>(bytes->size());
      if (on_progress) on_progress(read / std::max(size, 1.0));
      return std::move(*bytes);
    });
  } catch (const Failure& failure) {
    if (failure.error().code == ErrorCode::interrupted) throw;
    throw Failure(ErrorCode::unreadable_file,
                  "The file " + in_quotes(path.string()) + " " + failure.error().message + ".");
  }
}

void save_trace(const std::filesystem::path& path, const Trace& trace) {
  save_file(path, stream_header().append(encode(trace)));
}

void save_study(const std::filesystem::path& path, const StudyInfo& info,
                const std::vector<const Trace*>& runs, const std::optional<Outcome>& outcome) {
  std::string bytes = stream_header() + encode(StudyNote{info});
  for (const Trace* run : runs) bytes += encode(*run);
  if (outcome) bytes += encode(StudyNote{.outcome = outcome});
  save_file(path, bytes);
}

}  // namespace cltare

#include "core/io/recording_file.h"

#include <fcntl.h>

#include <utility>

#include "core/io/capture_file.h"
#include "core/io/codec.h"
#include "core/io/format_1.h"
#include "core/io/frames.h"
#include "core/io/inferred_accesses.h"
#include "core/io/output_file.h"
#include "core/io/read_errors.h"

namespace cltare {
namespace {

/// The views draw and print a page's points without looking at them again.
SavedPage checked(SavedPage page) {
  const auto is_sound = [](const SplitPoint& point) {
    const Spread& spread = point.spread;
    const auto [least, most] = std::minmax(
        {point.time, spread.low, spread.lower_quartile, spread.median, spread.upper_quartile, spread.high});
    return point.percent >= 0 && point.percent <= 100 && point.margin >= 1 && least >= 0 &&
           most <= latest_time;
  };
  if (!std::ranges::all_of(page.points, is_sound) ||
      !std::ranges::is_sorted(page.points, {}, &SplitPoint::percent))
    throw Failure(ErrorCode::unreadable_file, "is damaged: a point of its curve is out of range");
  return page;
}

/// Puts a file's frames together.
class ContentReader {
 public:
  /// Returns the frame's count of events.
  std::size_t take_frame(std::string_view payload, std::uint32_t version) {
    const bool is_first = !std::exchange(has_frames_, true);
    const FileNote note = is_first || head_.info ? decode<FileNote>(payload) : FileNote{};
    if (is_first && (note.info || note.page || note.inspection || note.is_capture)) {
      head_ = note;
      return 0;
    }
    if (head_.info && note.outcome) {
      head_.outcome = note.outcome;
      return 0;
    }
    Batch batch = decode_batch(payload);
    if (version == 1) upgrade_.amend(batch, payload);
    // In any other file, a later run replaces an earlier one.
    if (head_.info || head_.page ? batch.run.has_value() : runs_.empty()) runs_.emplace_back();
    if (!runs_.empty()) runs_.back().append(batch);
    return batch.events();
  }

  [[nodiscard]] bool is_capture() const { return head_.is_capture; }

  FileContent finish(std::uint32_t version) && {
    if (head_.inspection) {
      check_ranges(*head_.inspection);
      return std::move(*head_.inspection);
    }
    for (Recording& run : runs_) {
      if (version == 1) upgrade_.finish(run);
      if (run.program() != nullptr && !run.program()->knows_memory && run.accesses.empty())
        infer_accesses(run);
    }
    if (head_.info) return StudyRecords{*head_.info, std::move(runs_), head_.outcome};
    if (runs_.empty()) return Recording();
    Recording shown = std::move(runs_.front());
    runs_.erase(runs_.begin());
    if (head_.page && shown.job() != nullptr && shown.devices.size() <= 2) {
      shown.page = checked(*head_.page);
      if (shown.devices.size() != 2) shown.page->points.clear();
      const auto is_unusable = [&](const Recording& run) {
        return run.job() == nullptr || run.devices.size() != shown.devices.size();
      };
      std::erase_if(runs_, is_unusable);
      shown.earlier_runs = std::move(runs_);
    }
    return shown;
  }

 private:
  FileNote head_;
  std::vector<Recording> runs_;
  Format1Upgrade upgrade_;
  bool has_frames_ = false;
};

}  // namespace

FileContent read_stream(const std::function<std::string()>& next_bytes, std::size_t most) {
  ContentReader content;
  std::size_t events = 0;
  FrameReader reader;
  bool is_empty = true;
  for (std::string bytes = next_bytes(); !bytes.empty(); bytes = next_bytes()) {
    is_empty = false;
    reader.feed(bytes);
    while (const auto payload = reader.next()) {
      events += content.take_frame(*payload, reader.version());
      if (content.is_capture()) return Inspection();  // Its description can be found only by seeking.
    }
    if (events > most) {
      throw Failure(ErrorCode::unreadable_file,
                    "has more than " + std::to_string(most / 1'000'000) +
                        " million calls and commands, which is cltare's limit. Record a shorter run");
    }
  }
  if (reader.version() == 0) {
    throw Failure(ErrorCode::unreadable_file, is_empty ? "is empty" : "is cut off inside its header");
  }
  return std::move(content).finish(reader.version());
}

FileContent load_file(const std::filesystem::path& path, const std::function<void(double)>& on_progress) {
  FileContent content;
  naming_file(path, [&] {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) reject_unreadable();
    std::error_code ignored;
    const auto size = static_cast<double>(std::filesystem::file_size(path, ignored));
    double read = 0;
    content = read_stream([&] {
      auto bytes = file.read_some();
      if (!bytes) reject_unreadable();
      read += static_cast<double>(bytes->size());
      if (on_progress) on_progress(read / std::max(size, 1.0));
      return std::move(*bytes);
    });
  });
  const auto* inspection = std::get_if<Inspection>(&content);
  if (inspection != nullptr && inspection->launch.kernel.empty())
    return inspection_of(CaptureFile(path).capture());
  return content;
}

std::string_view describe_content(const FileContent& content) {
  if (const auto* inspection = std::get_if<Inspection>(&content))
    return inspection->experiments.empty() ? "a capture" : "an inspection";
  return std::holds_alternative<StudyRecords>(content) ? "a study" : "a run";
}

Inspection inspection_of(const Capture& capture) {
  const bool fits = capture.launch.has_source() && capture.program.source.size() <= largest_frame_payload / 2;
  return {capture.launch, fits ? capture.program.source : "", capture.launch.device};
}

void save_inspection(OutputFile& file, const Inspection& inspection) try {
  file.write(stream_header() + encode(FileNote{.inspection = inspection}));
  file.finish();
} catch (const Failure&) {
  file.discard();
  throw;
}

void save_recording(const std::filesystem::path& path, const Recording& recording) {
  save_file(path, {file_kinds::recording, recording.program() != nullptr},
            stream_header().append(encode(recording)));
}

void save_page(const std::filesystem::path& path, const SavedPage& page,
               const std::vector<const Recording*>& runs) {
  std::string bytes = stream_header() + encode(FileNote{.page = page});
  for (const Recording* run : runs) bytes += encode(*run);
  save_file(path, {file_kinds::recording}, bytes);
}

void save_study(const std::filesystem::path& path, const StudyInfo& info,
                const std::vector<const Recording*>& runs, const std::optional<Outcome>& outcome) {
  std::string bytes = stream_header() + encode(FileNote{info});
  for (const Recording* run : runs) bytes += encode(*run);
  if (outcome) bytes += encode(FileNote{.outcome = outcome});
  save_file(path, {file_kinds::recording}, bytes);
}

}  // namespace cltare

// Bytes that travel although the device has them already. Only some of the transfers have digests, so a line
// is blamed only if all of those agree, and if they reach through all of its repeats.
#include <map>

#include "core/analysis/findings/remedies.h"
#include "core/analysis/findings/rules.h"

namespace cltare::rules {
namespace {

using Source = Digest::Source;

constexpr std::int64_t least_digests = 3;
constexpr double least_share_reached = 0.9;

/// The transfers of one size that one stack makes.
struct Stream {
  ThreadId thread{};
  StackId stack{};
  std::uint64_t bytes = 0;
  Source source = Source::write;

  auto operator<=>(const Stream&) const = default;
};
Stream stream_of(const Digest& digest) {
  return {digest.thread, digest.stack, digest.bytes, digest.source};
}

/// What the digests show of a stream of uploads.
struct Verdict {
  bool has_changed = false;
  std::int64_t series = 0;
  std::int64_t compared = 0;
  std::int64_t reach = 0;      ///< With more repeats than this, another digest would have been taken.
  std::optional<Stream> read;  ///< Where its bytes came from, for a round trip.

  void add(std::int64_t digests, std::uint32_t last_repeat) {
    ++series;
    compared += digests;
    reach += last_repeat + (std::int64_t{last_repeat} + 1) / 2 - 1;
  }
};

struct Verdicts {
  std::map<Stream, Verdict> same;
  std::map<Stream, Verdict> sent_back;
};

void judge_round_trips(const Recording& recording, std::span<const Digest* const> series,
                       Verdicts& verdicts) {
  std::map<Stream, std::pair<std::int64_t, std::uint32_t>> pairs;
  for (std::size_t index = 1; index < series.size(); ++index) {
    const Digest& read = *series[index - 1];
    const Digest& sent = *series[index];
    if (sent.source == Source::read) continue;
    // The layer takes a digest out of turn only of an upload that it has seen to differ.
    const bool is_out_of_turn = read.source != Source::read || read.repeat != sent.repeat;
    Verdict& verdict = verdicts.sent_back[stream_of(sent)];
    // The host is the usual way from one device to another.
    const bool changes_device = sent.source == Source::new_buffer
                                    ? recording.devices.size() > 1
                                    : recording.device_of(read.queue) != recording.device_of(sent.queue);
    verdict.has_changed = verdict.has_changed || is_out_of_turn || read.value != sent.value || changes_device;
    verdict.read = stream_of(read);
    pairs[stream_of(sent)] = {pairs[stream_of(sent)].first + 1, sent.repeat};
  }
  for (const auto& [stream, found] : pairs) verdicts.sent_back[stream].add(found.first, found.second);
}

Verdicts judge_digests(const Recording& recording) {
  std::map<std::pair<ThreadId, std::uint32_t>, std::vector<const Digest*>> all;
  for (const Digest& digest : recording.digests) all[{digest.thread, digest.series}].push_back(&digest);
  Verdicts verdicts;
  for (const auto& [key, series] : all) {
    const Digest& first = *series.front();
    if (first.source == Source::read) {
      judge_round_trips(recording, series, verdicts);
      continue;
    }
    Verdict& verdict = verdicts.same[stream_of(first)];
    verdict.has_changed = verdict.has_changed || std::ranges::any_of(series, [&](const Digest* one) {
                            return one->value != first.value;
                          });
    if (series.size() > 1) verdict.add(std::ssize(series), series.back()->repeat);
  }
  for (auto* verdicts_of : {&verdicts.same, &verdicts.sent_back})
    std::erase_if(*verdicts_of, [](const auto& one) {
      return one.second.has_changed || one.second.compared < least_digests;
    });
  return verdicts;
}

struct StreamCalls {
  std::vector<const Call*> calls;
  std::int64_t after_launches = 0;  ///< How many had a launch since the one before.
  std::int64_t launches_before_last = 0;
};

std::map<Stream, StreamCalls> calls_of_streams(const AnalysedRun& run, const Verdicts& verdicts) {
  std::map<Stream, StreamCalls> streams;
  for (const auto& [stream, verdict] : verdicts.same) streams[stream];
  for (const auto& [stream, verdict] : verdicts.sent_back) {
    streams[stream];
    streams[*verdict.read];
  }
  std::int64_t launches = 0;
  for (const Call& call : run.analysis.timing.calls.all()) {
    Stream stream{call.thread, call.stack};
    const Command* command = call.result == 0 ? run.analysis.timing.calls.command_of(call) : nullptr;
    if (const Allocation* made = run.recording.allocation(call); made != nullptr && made->copies_data) {
      stream = {call.thread, call.stack, made->bytes, Source::new_buffer};
    } else if (command != nullptr &&
               (command->kind == CommandKind::write || command->kind == CommandKind::read)) {
      stream = {call.thread, call.stack, command->bytes,
                command->kind == CommandKind::read ? Source::read : Source::write};
    } else {
      launches += command != nullptr && command->kind == CommandKind::kernel ? 1 : 0;
      continue;
    }
    const auto known = streams.find(stream);
    if (known == streams.end()) continue;
    known->second.calls.push_back(&call);
    if (std::exchange(known->second.launches_before_last, launches) != launches)
      ++known->second.after_launches;
  }
  return streams;
}

/// Without waiting for earlier work.
Nanos time_of_transfer(const AnalysedRun& run, const Call& call) {
  const auto command = run.analysis.timing.placed_command_of(run.recording, call);
  if (!command) return call.span().length();
  return Interval{command->held_up().begin,
                  std::max(command->at.end, command->record->is_blocking ? call.end : 0)}
      .length();
}

/// One finding for all the lines that need the same remedy.
class Repeats {
 public:
  Repeats(const AnalysedRun& run, bool is_round_trip)
      : run_(run), seen_{is_round_trip}, blame_(run.analysis) {}

  void add(const Stream& stream, const Verdict& verdict, std::int64_t count,
           const std::vector<const Call*>& needless) {
    Nanos time = 0;
    for (const Call* call : needless) {
      const Nanos own = time_of_transfer(run_, *call);
      time = bounded_sum(time, own);
      // The upload comes first, since that is needless in any case.
      blame_.add(call, call->stack == stream.stack ? own : own / 8);
      place_ = hull(place_, call->span());
      if (run_.recording.allocation(*call) != nullptr) made_.push_back(call);
    }
    cost_ = bounded_sum(cost_, time);
    dropped_.insert(dropped_.end(), needless.begin(), needless.end());
    if (time < longest_) return;
    longest_ = time;
    seen_ = {seen_.is_round_trip, stream.source == Source::new_buffer, count, verdict.compared, stream.bytes};
  }

  void report(Findings& findings) && {
    if (dropped_.empty()) return;
    Edit remedy = dropping(run_, dropped_);
    if (!made_.empty()) {
      std::ranges::sort(made_);
      const BufferReuse reuse = reuse_of(run_, made_);
      cost_ = bounded_sum(cost_, reuse.first_touch + reuse.releasing);
      remedy = both(std::move(remedy), reuse.edit);
    }
    findings.push_back({seen_, cost_, place_, Finding::Kind::steady, blame_.sites(), std::move(remedy)});
  }

 private:
  const AnalysedRun& run_;
  evidence::RepeatedTransfer seen_;
  Blame blame_;
  Nanos cost_ = 0;
  Nanos longest_ = 0;
  Interval place_;
  std::vector<const Call*> dropped_;
  std::vector<const Call*> made_;  ///< Those of them that make a buffer.
};

}  // namespace

void repeated_transfer(const Whole<UsersCalls>& run, Findings& findings) {
  Verdicts verdicts = judge_digests(run.recording);
  if (verdicts.same.empty() && verdicts.sent_back.empty()) return;
  std::map<Stream, StreamCalls> streams = calls_of_streams(run, verdicts);
  const auto reaches_all = [](const Verdict& verdict, const StreamCalls& found) {
    return !found.calls.empty() && fraction(verdict.reach, std::ssize(found.calls)) >= least_share_reached;
  };
  Repeats round_trips(run, true);
  for (const auto& [stream, verdict] : verdicts.sent_back) {
    std::vector<const Call*> needless = streams[stream].calls;
    const std::vector<const Call*>& reads = streams[*verdict.read].calls;
    const std::size_t count = needless.size();
    // With fewer reads, the other uploads have data from elsewhere.
    if (!reaches_all(verdict, streams[stream]) || reads.size() + 1 < count) continue;
    if (reads.size() <= count + 1) needless.insert(needless.end(), reads.begin(), reads.end());
    round_trips.add(stream, verdict, static_cast<std::int64_t>(count), needless);
    verdicts.same.erase(stream);
  }
  std::move(round_trips).report(findings);

  Repeats same(run, false);
  for (const auto& [stream, verdict] : verdicts.same) {
    const StreamCalls& found = streams[stream];
    const std::int64_t count = std::ssize(found.calls);
    const auto is_elsewhere = [&](const Call* call) {
      return run.recording.device_of(call->queue) != run.recording.device_of(found.calls.front()->queue);
    };
    // With no launch between them, the uploads give many buffers their first values.
    if (!reaches_all(verdict, found) || count <= verdict.series ||
        2 * found.after_launches * verdict.series < count || std::ranges::any_of(found.calls, is_elsewhere))
      continue;
    same.add(stream, verdict, count, {found.calls.begin() + verdict.series, found.calls.end()});
  }
  std::move(same).report(findings);
}

}  // namespace cltare::rules

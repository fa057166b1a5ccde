#include "core/io/inferred_accesses.h"

#include <map>

namespace cltare {
namespace {

using Source = Digest::Source;

/// The transfers of one size that one stack makes.
using Stream = std::tuple<ThreadId, StackId, std::uint64_t, Source>;

struct SampledUpload {
  std::uint64_t series = 0;
  std::uint64_t value = 0;
  bool is_round_trip = false;
};

/// The streams whose digests all agree: with each other, or in a round trip each upload's with its read's.
std::map<Stream, SampledUpload> agreeing_samples(const std::vector<Digest>& digests) {
  constexpr std::size_t least_digests = 3;
  std::map<std::pair<ThreadId, std::uint32_t>, std::vector<Digest>> all;
  for (const Digest& digest : digests) all[{digest.thread, digest.series}].push_back(digest);
  std::map<Stream, SampledUpload> samples;
  for (std::uint64_t number = 0; const auto& [key, series] : all) {
    const SampledUpload sample{++number, series[0].value, series[0].source == Source::read};
    const std::size_t stride = sample.is_round_trip ? 2 : 1;
    bool agrees = series.size() >= least_digests * stride && series.size() % stride == 0;
    for (std::size_t index = 1; index < series.size(); index += stride)
      agrees = agrees && series[index].value == series[index - 1].value;
    for (const Digest& one : std::span(series).first(agrees ? stride : 0)) {
      SampledUpload& known = samples[{one.thread, one.stack, one.bytes, one.source}];
      if (!known.is_round_trip) known = sample;
    }
  }
  return samples;
}

/// Lists that say only that a command may use any buffer.
class VagueAccesses {
 public:
  explicit VagueAccesses(Recording& trace) : trace_(trace) {}

  /// A series gets a place of its own on the host, which links the two halves of a round trip.
  AccessId list_for(const Command& command, std::uint64_t series) {
    using enum Access::Use;
    const Category category = category_of(command.kind);
    const ByteRange place =
        series > 0 ? ByteRange{series << 40, (series << 40) + command.bytes} : ByteRange{};
    std::vector<Access>& accesses = trace_.accesses;
    const auto [entry, is_new] =
        lists_.try_emplace({category, series, place.end}, static_cast<AccessId>(accesses.size() + 1));
    if (!is_new) return entry->second;
    accesses.push_back({.use = category == Category::download ? reads : may_write});
    if (category == Category::upload || category == Category::download)
      accesses.push_back(
          {place, {}, 0, category == Category::upload ? reads : overwrites, Access::Side::host});
    if (trace_.has_called(ApiFunction::clSVMAlloc)) accesses.push_back({.side = Access::Side::shared});
    accesses.back().is_last = true;
    return entry->second;
  }

 private:
  Recording& trace_;
  std::map<std::tuple<Category, std::uint64_t, std::uint64_t>, AccessId> lists_;
};

}  // namespace

void infer_accesses(Recording& trace) {
  VagueAccesses vague(trace);
  for (Command& command : trace.commands) {
    if (category_of(command.kind) != Category::launch) command.accesses = vague.list_for(command, 0);
  }
  for (std::uint32_t number = 0; Allocation & made : trace.allocations) made.memory = MemoryId{++number};

  const std::map<Stream, SampledUpload> samples = agreeing_samples(trace.digests);
  if (samples.empty()) return;
  std::map<std::uint64_t, std::uint64_t> reads_in_series;
  for (const Call& call : trace.calls) {
    Digest digest{.thread = call.thread, .source = Source::new_buffer};
    const auto command = std::ranges::equal_range(trace.commands, call.command, {}, &Command::id);
    if (const Allocation* made = trace.allocation(call); made != nullptr && made->copies_data) {
      digest.bytes = made->bytes;
      digest.new_buffer = made->memory;
    } else if (!command.empty()) {
      digest.bytes = command[0].bytes;
      digest.command = call.command;
      digest.source = command[0].kind == CommandKind::read ? Source::read : Source::write;
    }
    const auto found = samples.find({call.thread, call.stack, digest.bytes, digest.source});
    if (found == samples.end()) continue;
    const SampledUpload& sample = found->second;
    digest.value = sample.value + (reads_in_series[sample.series] += digest.source == Source::read ? 1 : 0);
    if (!command.empty() && sample.is_round_trip)
      command[0].accesses = vague.list_for(command[0], sample.series);
    trace.digests.push_back(digest);
  }
}

}  // namespace cltare

#include "core/analysis/timing/call_index.h"

#include "core/model/large_vector.h"

namespace cltare {

CallIndex::CallIndex(const Recording& recording) : calls_(recording.calls), commands_(recording.commands) {
  if (const std::span open = recording.open_calls(); !open.empty()) {
    std::vector<Call> sorted(open.begin(), open.end());
    std::ranges::stable_sort(sorted, {}, &Call::begin);
    const auto all = std::make_shared<std::vector<Call>>();
    make_room(*all, calls_.size() + open.size());
    std::ranges::merge(calls_, sorted, std::back_inserter(*all), {}, &Call::begin, &Call::begin);
    calls_ = *all;
    with_open_calls_ = all;
  }
  if (commands_.empty()) return;
  first_id_ = static_cast<std::uint64_t>(commands_.front().id);
  // Sparse ids get larger groups, so that there are never more groups than commands.
  while (offset_of(commands_.back().id) >> group_bits_ > commands_.size()) ++group_bits_;
  for (std::uint32_t index = 0; index < commands_.size(); ++index) {
    while (group_starts_.size() <= offset_of(commands_[index].id) >> group_bits_)
      group_starts_.push_back(index);
  }
  group_starts_.push_back(static_cast<std::uint32_t>(commands_.size()));
}

}  // namespace cltare

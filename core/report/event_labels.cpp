#include "core/report/event_labels.h"

#include "core/model/text.h"
#include "core/report/site_words.h"

namespace cltare {

EventLabels::EventLabels(const AnalysedRun& run)
    : table_(run.analysis.sites), sites_(table_.size()), sides_(1) {
  for (const SiteTotal& total : run.analysis.by_site.sites) {
    const Frame& frame = *table_[total.site].frame;
    sites_[static_cast<std::size_t>(total.site)] =
        frame.line > 0 ? frame.file + ":" + std::to_string(frame.line) : site_name(table_, total.site);
  }
  const auto text_of = [](const std::vector<std::uint64_t>& sides) {
    return sides.empty() ? "" : replaced(format_sides(sides), "×", "x");
  };
  for (const WorkSize& size : run.recording.work_sizes)
    sides_.push_back({text_of(size.global), text_of(size.local)});
}

const std::string& EventLabels::site_of(const Call* call) const {
  return sites_[call != nullptr ? static_cast<std::size_t>(table_.of(*call)) : 0];
}

const EventLabels::Sides& EventLabels::sides_of(const Command* command) const {
  const std::size_t id = command != nullptr ? static_cast<std::size_t>(command->work_size) : 0;
  return sides_[id < sides_.size() ? id : 0];
}

}  // namespace cltare

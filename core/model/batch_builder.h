#pragma once

#include <algorithm>
#include <map>
#include <utility>

#include "core/model/grid.h"
#include "core/model/recording.h"

namespace cltare {

/// Makes one run's batches. A name, a work size or a variant goes into only the first batch that uses it.
class BatchBuilder {
 public:
  NameId id_of(std::string_view name) {
    if (const auto known = names_.find(name); known != names_.end()) return known->second;
    batch.names.emplace_back(name);
    return names_.emplace(name, static_cast<NameId>(names_.size() + 1)).first->second;
  }

  WorkSizeId id_of(const Grid& grid) {
    if (grid.global[0] == 0) return {};
    const auto present = [](const Grid::Sides& sides) {
      return std::vector<std::uint64_t>(sides.begin(), std::ranges::find(sides, 0));
    };
    const auto [entry, is_new] = work_sizes_.emplace(grid, static_cast<WorkSizeId>(work_sizes_.size() + 1));
    if (is_new) batch.work_sizes.push_back({present(grid.global), present(grid.local)});
    return entry->second;
  }

  DetailId id_of(const KernelVariant& variant) {
    const auto [entry, is_new] = variants_.emplace(variant, static_cast<DetailId>(variants_.size() + 1));
    if (is_new) batch.variants.push_back(variant);
    return entry->second;
  }

  [[nodiscard]] bool has_names() const { return !names_.empty(); }
  Batch take_batch() { return std::exchange(batch, {}); }

  Batch batch;  ///< The one that is being made.

 private:
  std::map<std::string, NameId, std::less<>> names_;
  std::map<Grid, WorkSizeId> work_sizes_;
  std::map<KernelVariant, DetailId> variants_;
};

}  // namespace cltare

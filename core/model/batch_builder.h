#pragma once

#include <algorithm>
#include <map>
#include <utility>

#include "core/model/grid.h"
#include "core/model/recording.h"

namespace cltare {

/// Makes one run's batches. A name, a work size, a variant or a list of accesses goes into only the first
/// batch that uses it.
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

  AccessId id_of(std::vector<Access> list) {
    if (list.empty()) return {};
    if (std::ssize(list) > most_accesses) list = {{}, {.side = Access::Side::shared}};
    list.back().is_last = true;
    // A program that never repeats itself must not fill the memory twice.
    constexpr std::size_t most_remembered = 1 << 16;
    if (access_lists_.size() == most_remembered) access_lists_.clear();
    const auto [entry, is_new] = access_lists_.emplace(std::move(list), AccessId{accesses_ + 1});
    if (is_new) {
      batch.accesses.insert(batch.accesses.end(), entry->first.begin(), entry->first.end());
      accesses_ += static_cast<std::uint32_t>(entry->first.size());
    }
    return entry->second;
  }

  [[nodiscard]] bool has_names() const { return !names_.empty(); }
  Batch take_batch() { return std::exchange(batch, {}); }

  Batch batch;  ///< The one that is being made.

 private:
  std::map<std::string, NameId, std::less<>> names_;
  std::map<Grid, WorkSizeId> work_sizes_;
  std::map<KernelVariant, DetailId> variants_;
  std::map<std::vector<Access>, AccessId> access_lists_;
  std::uint32_t accesses_ = 0;
};

}  // namespace cltare

#pragma once

#include "core/analysis/safety/hazards.h"
#include "core/analysis/sites/site_table.h"

namespace cltare::safety {

/// Whether the commands that become one could run in any order, with nothing between them.
class JoinCheck {
 public:
  JoinCheck(const Recording& recording, const SiteTable& sites, Hazards& hazards)
      : recording_(recording), sites_(sites), hazards_(hazards), rows_(sites.size()) {}

  void add_command(const Call& call, const Command& command, Fate fate) {
    const std::span<const Access> accesses = recording_.accesses_of(command);
    Row& row = rows_[static_cast<std::size_t>(sites_.of(call))];
    const bool joins = fate == Fate::joined && row.previous != nullptr;
    if (joins && command.kind == CommandKind::kernel) check_launch(row, command, accesses);
    if (joins && command.kind != CommandKind::kernel && !accesses.empty())
      check_transfer(row, command, accesses[0]);
    row = {joins ? row.first : command.id, &command, joins ? row.stride : 0};
    for (const Access& access : accesses) {
      if (access.side == Access::Side::host) continue;
      Uses& uses = uses_of(access);
      uses = {command.id, access.writes() ? command.id : uses.last_write};
    }
  }

 private:
  struct Row {
    CommandId first{};
    const Command* previous = nullptr;
    std::uint64_t stride = 0;
  };
  struct Uses {
    CommandId last{};
    CommandId last_write{};
  };

  /// Buffers that share an entry only seem to depend on each other.
  Uses& uses_of(const Access& access) {
    return uses_[static_cast<std::size_t>(access.memory) % uses_.size()];
  }
  /// The latest command that must stay before this access, or after it.
  CommandId last_rival(const Access& access) {
    const auto rival = [&](const Uses& uses) { return access.writes() ? uses.last : uses.last_write; };
    return std::max(rival(uses_of(access)), rival(uses_of({})));
  }

  void check_launch(const Row& row, const Command& launch, std::span<const Access> accesses) {
    for (const Access& access : accesses) {
      const CommandId rival = last_rival(access);
      if (rival < row.first) continue;
      const bool may_move =
          rival == row.previous->id && launch.accesses == row.previous->accesses && launch.has_new_values;
      hazards_.raise_for_buffer(may_move ? Hazard::unknown_parts : Hazard::dependent_launches);
    }
  }

  void check_transfer(Row& row, const Command& transfer, const Access& place) {
    const std::span<const Access> earlier = recording_.accesses_of(*row.previous);
    if (earlier.empty()) return;
    const std::uint64_t stride = place.range.begin - earlier[0].range.begin;
    // One transfer takes pieces that touch, or that lie evenly apart as a rectangle's rows do.
    const bool fits = place.range.begin == earlier[0].range.end ||
                      (place.range.begin > earlier[0].range.end && transfer.bytes == row.previous->bytes &&
                       (row.stride == 0 || row.stride == stride));
    row.stride = stride;
    if (!fits || place.memory != earlier[0].memory || place.range.length() != transfer.bytes ||
        last_rival(place) > row.previous->id)
      hazards_.raise_for_buffer(Hazard::scattered);
  }

  const Recording& recording_;
  const SiteTable& sites_;
  Hazards& hazards_;
  std::vector<Row> rows_;  ///< By site.
  std::vector<Uses> uses_ = std::vector<Uses>(4096);
};

}  // namespace cltare::safety

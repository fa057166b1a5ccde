#include "core/counting/access_patterns.h"

#include <bit>
#include <unordered_map>

namespace cltare {
namespace {

using Addresses = std::vector<std::uint64_t>;

/// One work-item's part of the log for one access.
struct Entry {
  Entry(std::span<const std::uint64_t> row, std::size_t slot)
      : turns(row[slot]),
        // A kernel that writes out of bounds can damage the log.
        bytes(std::clamp<std::uint64_t>(row[slot + 1], 1, 1 << 16)),
        lowest(row[slot + 2]),
        highest(row[slot + 3]),
        addresses(row.subspan(slot + 4, std::min<std::size_t>(turns, logged_turns))) {}

  std::uint64_t turns;
  std::uint64_t bytes;
  std::uint64_t lowest;
  std::uint64_t highest;
  std::span<const std::uint64_t> addresses;
};

void keep_distinct(Addresses& addresses) {
  std::ranges::sort(addresses);
  addresses.erase(std::unique(addresses.begin(), addresses.end()), addresses.end());
}

/// Passes on each block of that size which the sorted addresses touch, once.
void for_each_block(const Addresses& sorted, std::uint64_t bytes, std::uint64_t block_bytes, auto take) {
  std::uint64_t next = 0;
  for (const std::uint64_t address : sorted) {
    for (next = std::max(next, address / block_bytes); next <= (address + bytes - 1) / block_bytes; ++next)
      take(next);
  }
}

/// The step that at least two thirds of them take. The ends of rows make some others.
std::optional<std::int64_t> dominant_stride(std::vector<std::int64_t> steps) {
  if (steps.empty()) return std::nullopt;
  const auto middle = steps.begin() + std::ssize(steps) / 2;
  std::ranges::nth_element(steps, middle);
  return 3 * std::ranges::count(steps, *middle) >= 2 * std::ssize(steps) ? std::optional(*middle)
                                                                         : std::nullopt;
}

/// The turns that reach a new address. They are fewer than all where an outer loop walks the same steps
/// again.
std::uint64_t distinct_turns_of(const Entry& item) {
  if (item.turns <= logged_turns || item.addresses[1] <= item.addresses[0]) return item.turns;
  const std::uint64_t step = item.addresses[1] - item.addresses[0];
  const std::uint64_t span = item.highest - item.lowest;
  const bool is_even =
      item.addresses.back() - item.addresses[0] == (logged_turns - 1) * step && span % step == 0;
  return is_even ? std::min(item.turns, span / step + 1) : item.turns;
}

class PatternFinder {
 public:
  PatternFinder(const CountLog& log, const RewrittenKernel::Access& access) : found(access.counted) {
    for (std::size_t group = 0; group < log.layout.counted_groups(); ++group) {
      for (std::size_t first = 0; first < log.layout.group_items; first += warp_items) {
        std::vector<Entry> warp;
        for (std::size_t item = first; item < std::min(first + warp_items, log.layout.group_items); ++item)
          warp.emplace_back(log.row(group, item), access.slot);
        add_warp(warp, log.layout.weight(group));
      }
    }
    if (found.count == 0) return;
    for (double* mean :
         {&found.sectors, &found.least_sectors, &found.cache_lines, &found.addresses, &found.bank_turns})
      *mean /= found.requests;
    found.turns = found.count / items_;
    found.stride = dominant_stride(std::move(steps_));
    found.loop_stride = dominant_stride(std::move(loop_steps_));
    found.extent = static_cast<double>(end - begin);
    const auto logged = static_cast<double>(all_.size());
    keep_distinct(all_);
    found.distinct_bytes =
        std::min(found.extent, distinct_turns_ * found.bytes * static_cast<double>(all_.size()) / logged);
  }

  CountedAccess found;
  std::uint64_t begin = UINT64_MAX;
  std::uint64_t end = 0;

 private:
  void add_warp(const std::vector<Entry>& warp, double weight) {
    for (const Entry& item : warp) {
      if (item.turns == 0) continue;
      items_ += weight;
      found.count += weight * static_cast<double>(item.turns);
      distinct_turns_ += weight * static_cast<double>(distinct_turns_of(item));
      found.bytes = static_cast<std::uint32_t>(item.bytes);
      begin = std::min(begin, item.lowest);
      end = std::max(end, item.highest + item.bytes);
      all_.insert(all_.end(), item.addresses.begin(), item.addresses.end());
      for (std::size_t turn = 1; turn < item.addresses.size(); ++turn)
        loop_steps_.push_back(static_cast<std::int64_t>(item.addresses[turn] - item.addresses[turn - 1]));
    }
    const Entry& longest = *std::ranges::max_element(warp, {}, &Entry::turns);
    for (std::size_t turn = 0; turn < longest.addresses.size(); ++turn) {
      Addresses request;
      for (const Entry& item : warp) {
        if (turn < item.addresses.size()) request.push_back(item.addresses[turn]);
      }
      add_request(request, weight * static_cast<double>(longest.turns) /
                               static_cast<double>(longest.addresses.size()));
    }
  }

  void add_request(Addresses& request, double weight) {
    const std::size_t first_step = steps_.size();
    for (std::size_t item = 1; item < request.size(); ++item)
      steps_.push_back(static_cast<std::int64_t>(request[item] - request[item - 1]));
    // The first request can be odd, as at an edge, so a later one replaces it whenever the count of steps
    // passes a power of two.
    const std::span shown = std::span(request).first(std::min<std::size_t>(request.size(), 8));
    if (shown.size() > found.neighbours.size() ||
        (shown.size() == found.neighbours.size() &&
         std::bit_width(first_step) != std::bit_width(steps_.size()))) {
      found.neighbours.clear();
      for (const std::uint64_t one : shown)
        found.neighbours.push_back(static_cast<std::int64_t>(one - std::ranges::min(shown)));
    }
    keep_distinct(request);
    found.requests += weight;
    found.addresses += weight * static_cast<double>(request.size());
    const auto blocks_in_a_row = [&](double bytes) {
      return std::ceil(static_cast<double>(request.size()) * found.bytes / bytes);
    };
    found.least_sectors += weight * blocks_in_a_row(sector_bytes);
    for_each_block(request, found.bytes, sector_bytes,
                   [&](std::uint64_t /*sector*/) { found.sectors += weight; });
    for_each_block(request, found.bytes, 128, [&](std::uint64_t /*line*/) { found.cache_lines += weight; });
    if (found.space != CountedAccess::Space::local) return;
    std::array<int, warp_items> banks{};
    for_each_block(request, found.bytes, 4, [&](std::uint64_t word) { ++banks.at(word % banks.size()); });
    found.bank_turns += weight * std::ranges::max(banks) / blocks_in_a_row(4 * banks.size());
  }

  double items_ = 0;
  double distinct_turns_ = 0;
  Addresses all_;
  std::vector<std::int64_t> steps_;
  std::vector<std::int64_t> loop_steps_;
};

/// How much of the sectors that each access touches is used by some access, among some work-items.
class SectorUse {
 public:
  SectorUse(const CountLog& log, const RewrittenKernel& kernel)
      : log_(log), kernel_(kernel), sums_(kernel.accesses.size()) {}

  void add(std::size_t group, std::size_t first_item, std::size_t items) {
    std::unordered_map<std::uint64_t, std::uint32_t> used;
    const auto for_each_address = [&](auto take) {
      for (std::size_t item = first_item; item < first_item + items; ++item) {
        for (std::size_t access = 0; access < sums_.size(); ++access) {
          if (kernel_.accesses[access].counted.space > CountedAccess::Space::constant) continue;
          const Entry entry(log_.row(group, item), kernel_.accesses[access].slot);
          for (const std::uint64_t address : entry.addresses) take(access, address, entry.bytes);
        }
      }
    };
    for_each_address([&](std::size_t /*access*/, std::uint64_t address, std::uint64_t bytes) {
      const std::uint64_t mask = (std::uint64_t{1} << std::min<std::uint64_t>(bytes, sector_bytes)) - 1;
      used[address / sector_bytes] |= static_cast<std::uint32_t>(mask << address % sector_bytes);
    });
    std::array<int, 4096 / sector_bytes> crowds{};
    for (const auto& [sector, mask] : used) ++crowds.at(sector % crowds.size());
    for_each_address([&](std::size_t access, std::uint64_t address, std::uint64_t /*bytes*/) {
      sums_[access].used += std::popcount(used[address / sector_bytes]) / static_cast<double>(sector_bytes);
      sums_[access].crowding += crowds.at(address / sector_bytes % crowds.size());
      ++sums_[access].count;
    });
  }

  [[nodiscard]] double share(std::size_t access) const {
    return sums_[access].count > 0 ? sums_[access].used / sums_[access].count : 1;
  }
  [[nodiscard]] double crowding(std::size_t access) const {
    return sums_[access].crowding / std::max(sums_[access].count, 1.0);
  }

 private:
  const CountLog& log_;
  const RewrittenKernel& kernel_;
  struct Sums {
    double count = 0;
    double used = 0;
    double crowding = 0;
  };
  std::vector<Sums> sums_;
};

struct AddressRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  double distinct_bytes = 0;
};

double distinct_bytes_in(std::vector<AddressRange> ranges) {
  std::ranges::sort(ranges, {}, &AddressRange::begin);
  std::vector<AddressRange> joined;
  for (const AddressRange& one : ranges) {
    if (joined.empty() || one.begin >= joined.back().end) joined.push_back({one.begin});
    joined.back().end = std::max(joined.back().end, one.end);
    joined.back().distinct_bytes += one.distinct_bytes;
  }
  double sum = 0;
  for (const AddressRange& one : joined)
    sum += std::min(one.distinct_bytes, static_cast<double>(one.end - one.begin));
  return sum;
}

/// From pixels to bytes. In a helper the image's name is not known, and the largest stands for it.
void measure_image(PatternFinder& pattern, const std::string& name, const CapturedLaunch& launch) {
  const auto memory = std::ranges::max_element(launch.memories, {}, [&](const CapturedMemory& one) {
    return std::tuple(one.image.has_value(), one.name == name, one.bytes);
  });
  if (memory == launch.memories.end() || !memory->image) return;
  const Grid::Sides region = memory->image.value_or(ImageLayout{}).region;
  CountedAccess& found = pattern.found;
  found.bytes =
      static_cast<std::uint32_t>(memory->bytes / std::max<std::size_t>(region[0] * region[1] * region[2], 1));
  const auto in_bytes = [&](std::int64_t step) {
    constexpr std::int64_t side = 1 << 20;
    const auto rows = step / side % side + step / side / side * static_cast<std::int64_t>(region[1]);
    return (step % side + rows * static_cast<std::int64_t>(region[0])) * found.bytes;
  };
  // Normalised coordinates all round to the first pixel, and so tell nothing.
  const bool is_normalised = found.distinct_bytes <= 4 && found.count > 4;
  for (auto* stride : {&found.stride, &found.loop_stride})
    *stride = *stride && !is_normalised ? std::optional(in_bytes(**stride)) : std::nullopt;
  std::ranges::transform(found.neighbours, found.neighbours.begin(), in_bytes);
  if (is_normalised) found.neighbours.clear();
  found.extent = static_cast<double>(memory->bytes);
  found.distinct_bytes = std::min(found.extent, found.count * found.bytes);
  // No buffer lies this high.
  pattern.begin = (std::uint64_t{0xF000} + static_cast<std::uint64_t>(memory - launch.memories.begin()))
                  << 48;
  pattern.end = pattern.begin + memory->bytes;
}

}  // namespace

AccessPatterns find_access_patterns(const CountLog& log, const RewrittenKernel& kernel,
                                    const CapturedLaunch& launch) {
  SectorUse by_item(log, kernel);
  SectorUse by_group(log, kernel);
  for (std::size_t group = 0; group < log.layout.counted_groups(); ++group) {
    by_item.add(group, group % log.layout.group_items, 1);
    by_group.add(group, 0, log.layout.group_items);
  }
  AccessPatterns patterns;
  std::vector<AddressRange> read;
  std::vector<AddressRange> written;
  for (const RewrittenKernel::Access& access : kernel.accesses) {
    PatternFinder pattern(log, access);
    CountedAccess& found = pattern.found;
    if (!access.image.empty()) measure_image(pattern, access.image, launch);
    found.used_by_item = by_item.share(patterns.accesses.size());
    found.used_by_group = by_group.share(patterns.accesses.size());
    found.crowding = by_item.crowding(patterns.accesses.size());
    patterns.accesses.push_back(found);
    if (found.count == 0 || found.space == CountedAccess::Space::local) continue;
    const AddressRange range{pattern.begin, pattern.end, found.distinct_bytes};
    if (found.kind != CountedAccess::Kind::write) read.push_back(range);
    if (found.kind != CountedAccess::Kind::read) written.push_back(range);
  }
  patterns.distinct_bytes = distinct_bytes_in(read) + distinct_bytes_in(written);
  return patterns;
}

}  // namespace cltare

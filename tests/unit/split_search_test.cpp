#include "core/engine/split_search.h"

#include <gtest/gtest.h>

#include <random>

#include "core/job/job_options.h"
#include "tests/support/job_maker.h"
#include "tests/unit/any.h"

namespace cltare {
namespace {

struct MadeUpDevice {
  double fixed_us = 0;
  double a_row_us = 0;
  double drag = 0;  ///< How much it slows each of the others while it has rows.
};

SplitTimes split_times_of(const std::vector<MadeUpDevice>& devices, const std::vector<std::int64_t>& rows) {
  SplitTimes times;
  for (std::size_t own = 0; own < devices.size(); ++own) {
    double time =
        rows[own] > 0 ? devices[own].fixed_us + devices[own].a_row_us * static_cast<double>(rows[own]) : 0;
    for (std::size_t other = 0; other < devices.size(); ++other) {
      if (other != own && rows[other] > 0) time *= 1 + devices[other].drag;
    }
    times.wall = std::max(times.wall, times.busy.emplace_back(static_cast<Nanos>(1000 * time)));
  }
  return times;
}

Plan plan_for(const std::vector<DeviceInfo>& devices) {
  return share_out({.shape = {1000, 8, 8}}, devices, std::vector(devices.size(), 1.0));
}

Nanos best_of_sweep(const std::vector<MadeUpDevice>& devices) {
  Nanos best = latest_time;
  for (std::int64_t first = 0; first <= 1000; first += 10) {
    for (std::int64_t third = 0; first + third <= 1000 && (third == 0 || devices.size() > 2); third += 10)
      best = std::min(best, split_times_of(devices, {first, 1000 - first - third, third}).wall);
  }
  return best;
}

RC_GTEST_PROP(SplitSearch, ComesWithinFivePercentOfASweep, ()) {
  std::vector<MadeUpDevice> devices(any_between(2, 4));
  for (MadeUpDevice& device : devices)
    device = {std::pow(2.0, any_between(0, 13)), std::pow(1.5, any_between(0, 10)),
              0.2 * any_between(0, 2) * any_between(0, 6)};
  std::mt19937 random(any_between(0, 1000));
  int runs = 0;
  const SplitChoice choice = search_split(
      plan_for(std::vector(devices.size(), fake_device(DeviceType::gpu, "G"))), [&](const Split& split) {
        ++runs;
        SplitTimes times = split_times_of(devices, split.rows);
        times.wall += times.wall * std::uniform_int_distribution(0, 10)(random) / 1000;
        return times;
      });
  for (const auto& [split, walls] : choice.trials)
    RC_LOG() << rc::toString(split.rows) << ": " << walls[0] << "\n";
  RC_ASSERT(fraction(split_times_of(devices, choice.chosen.rows).wall, best_of_sweep(devices)) < 1.05);
  RC_ASSERT(runs < 50);
}

TEST(SplitSearch, SkipsWhatDoesNotFit) {
  const std::vector<MadeUpDevice> devices{{1, 1}, {1, 50}};
  const SplitChoice choice = search_split(
      plan_for({fake_device(DeviceType::gpu, "G"), fake_device(DeviceType::gpu, "H")}),
      [&](const Split& split) {
        return split.rows[0] <= 800 ? std::optional(split_times_of(devices, split.rows)) : std::nullopt;
      });
  EXPECT_GT(choice.chosen.rows[0], 700);
  EXPECT_LE(choice.chosen.rows[0], 800);
}

TEST(SplitSearch, LeavesTheGpusThreadACoreOnlyIfThatIsFaster) {
  DeviceInfo cpu = fake_device(DeviceType::cpu, "C");
  cpu.can_limit_cores = true;
  for (const double drag : {0.0, 0.3}) {
    const SplitChoice choice =
        search_split(plan_for({fake_device(DeviceType::gpu, "G"), cpu}), [&](const Split& split) {
          const bool is_spared = split.cores == 7;
          return split_times_of({{1, 1}, {1, is_spared ? 1.14 : 1, is_spared ? 0 : drag}}, split.rows);
        });
    EXPECT_EQ(choice.chosen.cores, drag > 0 ? 7 : 0);
  }
}

}  // namespace
}  // namespace cltare

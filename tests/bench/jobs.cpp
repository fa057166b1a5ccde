// Whole jobs: how much a pipeline hides, how good an auto split is, and what repeats cost in memory.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "core/io/clock.h"
#include "core/model/text.h"
#include "core/workload/description.h"
#include "tests/bench/bench.h"

namespace cltare::bench {
namespace {

/// Each plan's median wall time, over rounds in which they take turns.
std::vector<double> median_walls(Session& session, const std::vector<Plan>& plans, int rounds) {
  std::vector<std::vector<double>> walls(plans.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t turn = 0; turn < plans.size(); ++turn) {
      const std::size_t index = round % 2 == 0 ? turn : plans.size() - 1 - turn;
      walls[index].push_back(static_cast<double>(steady_of(session, plans[index]).spread.median));
    }
  }
  std::vector<double> medians(plans.size());
  std::ranges::transform(walls, medians.begin(), median_of);
  return medians;
}

std::string describe(const Plan& plan, double wall) {
  return fmt::format("{:.1f}%{} {}", plan.shares[0].percent,
                     plan.cores > 0 ? fmt::format(" with {} cores", plan.cores) : "",
                     format_duration(static_cast<Nanos>(wall)));
}

/// The most memory that any of this process's children has had, in bytes.
double peak_of_children() {
  std::ifstream children(fmt::format("/proc/self/task/{}/children", getpid()));
  double most = 0;
  for (std::string child; children >> child;) {
    std::ifstream status("/proc/" + child + "/status");
    for (std::string word; status >> word;) {
      if (double kibibytes = 0; word == "VmHWM:" && status >> kibibytes)
        most = std::max(most, 1024 * kibibytes);
    }
  }
  return most;
}

}  // namespace

void pipeline(const Settings& settings) {
  std::vector plans(3, job_alone(settings));
  plans[0].transfer = Transfer::resident;
  plans[1].transfer = Transfer::pinned;
  plans[2].transfer = Transfer::pipelined;
  Session session(Session::Logging::quiet);
  const std::vector<double> walls = median_walls(session, {plans[1], plans[2]}, settings.rounds);
  const Nanos kernel = steady_of(session, plans[0]).budgets.overall[Category::compute];
  fmt::print("{}, {}: the kernel alone takes {}; pinned {:.2f}× that, and pipelined {:.2f}×\n",
             label(plans[0].shares[0].device), format_size(plans[0]), format_duration(kernel),
             walls[0] / static_cast<double>(kernel), walls[1] / static_cast<double>(kernel));
}

void split(const Settings& settings) {
  JobOptions options = settings.job;
  options.split = "auto";
  const Plan job = make_plan(options, settings.listing);
  const auto devices = choose_devices(options, settings.listing);
  if (devices.size() != 2) throw Failure(ErrorCode::bad_argument, "A sweep needs two devices.");
  Session session(Session::Logging::quiet);
  const Nanos begin = host_time();
  const Recording automatic = record(session, job);
  const Nanos took = host_time() - begin;
  Plan chosen = *automatic.job();
  chosen.is_split_auto = false;

  std::vector<Plan> sweep;
  for (const double percent : {0.,  2.,  5.,  10., 15., 20., 25., 30., 40., 50., 60., 70.,
                               75., 80., 85., 88., 90., 92., 95., 97., 98., 99., 100.})
    sweep.push_back(share_out(job_of(options), devices, {percent, 100 - percent}));
  const std::vector<double> first_look = median_walls(session, sweep, 1);
  std::vector<Plan> near;
  for (std::size_t index = 0; index < sweep.size(); ++index) {
    if (first_look[index] < 1.3 * std::ranges::min(first_look)) near.push_back(sweep[index]);
  }
  const std::vector<double> second_look = median_walls(session, near, 3);
  const Plan& best = near[std::ranges::min_element(second_look) - second_look.begin()];
  const Plan& single = first_look.front() < first_look.back() ? sweep.front() : sweep.back();
  // Afresh, since the sweep's best point is partly its luckiest.
  const std::vector<double> walls = median_walls(session, {chosen, best, single}, settings.rounds);
  fmt::print("{}, {} + {}: auto {} after {}; the sweep's best {} ({:.2f}×); alone {} ({:.2f}×)\n",
             describe_job(job), label(devices[0]), label(devices[1]), describe(chosen, walls[0]),
             format_duration(took), describe(best, walls[1]), walls[0] / walls[1], describe(single, walls[2]),
             walls[0] / walls[2]);
}

void memory(const Settings& settings) {
  Plan job = job_alone(settings);
  {
    Session fills_the_cache(Session::Logging::quiet);  // Compiling takes more memory than the job.
    record(fills_the_cache, job);
  }
  for (const std::uint32_t repeat : {10, 1000, 10'000}) {
    job.repeat = repeat;
    Session session(Session::Logging::quiet);
    const std::size_t calls = record(session, job).calls.size();
    fmt::print("{}, {} repeats, {} calls: the engine's peak is {}\n", describe_job(job), repeat, calls,
               format_bytes(peak_of_children()));
  }
}

}  // namespace cltare::bench

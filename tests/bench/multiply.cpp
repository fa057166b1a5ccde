// The shapes on which the multiply is raced.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "core/workload/gemm/defaults.h"
#include "tests/bench/race.h"

namespace cltare::bench {
namespace {

/// Each side from 1 to 2¹⁸, evenly in its logarithm. The standard's distributions differ between libraries.
Shape draw_shape(std::mt19937& random) {
  const auto side = [&] {
    return std::llround(std::exp2(18 * std::ldexp(static_cast<double>(random()), -32)));
  };
  return {side(), side(), side()};
}

/// Leaves out what takes any GPU a few microseconds, needs over 1 GiB for a matrix of floats, or keeps the
/// device for about a second.
bool is_worth_timing(const Shape& shape, const DeviceInfo& device) {
  const auto [m, n, k] = shape;
  const double most_flops = (device.is_processor() ? 6e10 : 4e11) * device.compute_units;
  return (m * n + m * k + n * k >= 1 << 21 || shape.flops() >= 1 << 28) &&
         std::max({m * n, m * k, n * k}) <= 1 << 28 && shape.flops() <= most_flops;
}

}  // namespace

void multiply(const Settings& settings) {
  Session session(Session::Logging::quiet);
  const Plan job = job_alone(settings);
  const DeviceInfo& device = job.shares[0].device;
  for (const double percent : settings.shares) {
    Plan part = job;
    part.shape.m = share_rows(job.rows(), std::array{percent, 100 - percent}).front();
    part = alone(part, device);
    // A share is tiled as part of the whole job, though no other device runs beside it here.
    if (percent < 100) part.shares[0].tiling = default_tilings(job, part.rows(), device).front();
    race(session, settings, part);
  }
}

void sweep(const Settings& settings) {
  Plan job = job_alone(settings);
  const DeviceInfo device = job.shares[0].device;
  Settings with_one_peer = settings;
  with_one_peer.without = {"CLBlast", device.is_processor() ? "cuBLAS" : "OpenBLAS"};
  Session session(Session::Logging::quiet);
  std::mt19937 random(settings.seed);
  std::vector<std::pair<double, std::string>> ratios;
  double logarithms = 0;
  std::string peer;
  while (ratios.size() < settings.shapes) {
    job.shape = draw_shape(random);
    if (!is_worth_timing(job.shape, device)) continue;
    for (const PeerResult& result : race(session, with_one_peer, alone(job, device), 20 * microsecond)) {
      peer = result.name;
      ratios.emplace_back(result.ratio, format_shape(job.shape));
      logarithms += std::log(result.ratio);
    }
  }
  const auto [lowest, shape] = std::ranges::min(ratios);
  fmt::print("{} shapes against {}: geometric mean {:.2f}×, lowest {:.2f}× at {}\n", ratios.size(), peer,
             std::exp(logarithms / static_cast<double>(ratios.size())), lowest, shape);
}

}  // namespace cltare::bench

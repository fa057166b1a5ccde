#include "tests/bench/race.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <thread>

#include "core/engine/openblas.h"
#include "core/io/clock.h"
#include "core/workload/arrays.h"
#include "tests/bench/peer.h"

namespace cltare::bench {
namespace {

class Openblas final : public Peer {
 public:
  Openblas(Plan job, const Operands& operands) : job_(std::move(job)), operands_(operands) {}

  void multiply(int count) override {
    for (; count > 0; --count) openblas_multiply(job_.shape, job_.precision, operands_);
  }

 private:
  Plan job_;
  Operands operands_;
};

std::unique_ptr<Peer> make_openblas(const Plan& job, const Operands& operands) {
  return std::make_unique<Openblas>(job, operands);
}

struct Racer {
  std::string name;
  std::function<Nanos()> take_turn;  ///< Gives the median time of one multiply.
  std::vector<double> rates;
};

Nanos time_of(Peer& peer, int count) {
  const Nanos begin = host_time();
  peer.multiply(count);
  return (host_time() - begin) / count;
}

/// Short multiplies go in bursts, so that a peer isn't charged for launching and waiting.
Nanos take_turn(Peer& peer, Nanos a_turn) {
  const Nanos warm_up = time_of(peer, 1);
  if (warm_up > 10 * a_turn) return warm_up;
  const auto burst = static_cast<int>(std::clamp<Nanos>(5 * millisecond / time_of(peer, 1), 1, 200));
  std::vector<Nanos> times;
  for (const Nanos end = host_time() + a_turn; host_time() < end;) times.push_back(time_of(peer, burst));
  return spread_of(times).median;
}

void add_peers(std::vector<Racer>& racers, const Settings& settings, const Plan& job,
               const Operands& operands) {
  const BuiltInWorkload& workload = built_in_workload_of(job);
  const Check check = workload.make_check(job, operands, std::random_device()());
  using Make = std::unique_ptr<Peer> (*)(const Plan&, const Operands&);
  for (const auto& [name, make] : {std::pair<std::string, Make>{"cuBLAS", make_cublas},
                                   {"CLBlast", make_clblast},
                                   {"OpenBLAS", make_openblas}}) {
    if (std::ranges::find(settings.without, name) != settings.without.end()) continue;
    std::ranges::fill(operands.c, std::byte{});  // Not NaN, which a peer may multiply by 0.
    const std::shared_ptr<Peer> peer = make(job, operands);
    if (!peer) continue;
    peer->multiply(1);
    peer->download();
    if (const auto fault = check({0, job.rows()}))
      throw Failure(ErrorCode::wrong_result, name + ": " + *fault);
    racers.push_back({name, [peer, &settings] { return take_turn(*peer, settings.a_turn()); }});
  }
}

}  // namespace

std::vector<PeerResult> race(Session& session, const Settings& settings, Plan job, Nanos least_time) {
  job.transfer = Transfer::resident;
  job.repeat = 2;
  check_plan(job, settings.listing);
  const Arrays arrays(built_in_workload_of(job).layout(job, {0, job.rows()}), job.precision,
                      std::random_device()());
  const auto own_turn = [&] {
    const Steady steady = steady_of(session, job);
    job.repeat =
        static_cast<std::uint32_t>(std::clamp<Nanos>(settings.a_turn() / steady.spread.median, 2, 2000));
    return steady.budgets.overall[Category::compute];
  };
  std::vector<Racer> racers{{"cltare", own_turn}};
  add_peers(racers, settings, job, arrays.all());
  if (racers.size() < 2 && least_time > 0)
    throw Failure(ErrorCode::bad_argument, "The device has no peer here.");
  if (least_time > 0 && racers[1].take_turn() < least_time) return {};
  own_turn();

  for (int round = 0; round < settings.rounds; ++round) {
    for (std::size_t turn = 0; turn < racers.size(); ++turn) {
      Racer& racer = racers[(turn + round) % racers.size()];
      racer.rates.push_back(job.shape.flops() / static_cast<double>(racer.take_turn()));
      // Until its idle threads have stopped spinning.
      if (racer.name == "OpenBLAS") std::this_thread::sleep_for(std::chrono::milliseconds(150));
    }
  }
  const std::vector<double>& own = racers[0].rates;
  fmt::print("{}, {} {}, GFLOP/s: cltare {:.5g}", label(job.shares[0].device), word(job.precision),
             format_shape(job.shape), median_of(own));
  std::vector<PeerResult> results;
  for (const Racer& peer : std::span(racers).subspan(1)) {
    std::vector<double> ratios(own.size());
    std::ranges::transform(own, peer.rates, ratios.begin(), std::divides{});
    fmt::print("; {} {:.5g} ({:.2f}×, from {:.2f} to {:.2f})", peer.name, median_of(peer.rates),
               median_of(ratios), std::ranges::min(ratios), std::ranges::max(ratios));
    results.push_back({peer.name, median_of(ratios)});
  }
  fmt::print("\n");
  std::fflush(stdout);
  return results;
}

}  // namespace cltare::bench

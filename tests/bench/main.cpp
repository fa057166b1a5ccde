#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "core/session/listing.h"
#include "tests/bench/bench.h"

namespace cltare::bench {

Plan job_alone(const Settings& settings) {
  return alone(job_of(settings.job), choose_devices(settings.job, settings.listing).front());
}

Recording record(Session& session, const Plan& plan) {
  Plan plain = plan;
  plain.checks_profiling_cost = false;
  Recording recording;
  session.run(plain, [&](const Batch& batch) { recording.append(batch); }, [] { return Interruption::none; });
  if (recording.error() != nullptr) throw Failure(*recording.error());
  return recording;
}

Steady steady_of(Session& session, const Plan& plan) {
  if (auto steady = analyse(record(session, plan)).steady) return *steady;
  throw Failure(ErrorCode::bad_argument, "The job needs repeats.");
}

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values.at((values.size() - 1) / 2) + values.at(values.size() / 2)) / 2;
}

namespace {

int run(int argc, char** argv) {
  const std::map<std::string, void (*)(const Settings&)> parts{
      {"multiply", multiply}, {"pipeline", pipeline}, {"split", split}, {"memory", memory}, {"sweep", sweep}};
  std::string part = "multiply";
  Settings settings{.sizes = {"1024", "2048", "4096"}};
  CLI::App app("Measures cltare against its peers and its targets.", "cltare-bench");
  app.add_option("PART", part)->check(CLI::IsMember(parts));
  app.add_option("--device", settings.job.devices);
  app.add_option("--size", settings.sizes);
  app.add_option("--precision", settings.job.precision);
  app.add_option("--transfer", settings.job.transfer);
  app.add_option("--rounds", settings.rounds)->check(CLI::PositiveNumber);
  app.add_option("--turn-ms", settings.turn_ms)->check(CLI::PositiveNumber);
  app.add_option("--share", settings.shares)->check(CLI::Range(1.0, 100.0));
  app.add_option("--shapes", settings.shapes)->check(CLI::PositiveNumber);
  app.add_option("--seed", settings.seed);
  app.add_option("--without", settings.without)->check(CLI::IsMember({"CLBlast", "OpenBLAS", "cuBLAS"}));
  CLI11_PARSE(app, argc, argv);
  settings.listing = list_devices(default_listing_timeout, [] { return false; }).devices;
  if (part == "sweep") settings.sizes.resize(1);
  for (const std::string& size : settings.sizes) {
    settings.job.size = size;
    parts.at(part)(settings);
    std::fflush(stdout);
  }
  return 0;
}

}  // namespace
}  // namespace cltare::bench

int main(int argc, char** argv) {
  try {
    return cltare::bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "cltare-bench: %s\n", error.what());
    return 1;
  }
}

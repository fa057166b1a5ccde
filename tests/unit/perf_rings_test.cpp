#include "core/sampling/perf_rings.h"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <fstream>

#include "tests/support/program.h"

namespace cltare {
namespace {

TEST(PerfRings, LeaveAnOrdinaryUsersProgramSomeLockedMemory) {
  SKIP_WITHOUT(perf_events);
  // The largest rings would use up just this much.
  rlimit limit{};
  getrlimit(RLIMIT_MEMLOCK, &limit);
  limit.rlim_cur = sysconf(_SC_NPROCESSORS_ONLN) * (516 << 10);
  if (limit.rlim_max < limit.rlim_cur / 4) GTEST_SKIP() << "needs a higher ulimit -l";
  limit.rlim_cur = std::min(limit.rlim_cur, limit.rlim_max);
  const auto leaves_some = [&] {
    if (setrlimit(RLIMIT_MEMLOCK, &limit) != 0 || (getuid() == 0 && setuid(65534) != 0)) return false;
    const PerfRings rings;
    rlim_t locked = 0;
    std::ifstream mappings("/proc/self/maps");
    for (std::string line; std::getline(mappings, line);) {
      if (line.ends_with("[perf_event]"))
        locked += std::stoull(line.substr(line.find('-') + 1), nullptr, 16) - std::stoull(line, nullptr, 16);
    }
    return rings.state() == Program::Sampling::on && locked > 0 && 4 * locked <= 3 * limit.rlim_cur;
  };
  EXPECT_EXIT(_exit(leaves_some() ? 0 : 1), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace cltare

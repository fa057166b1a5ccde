#include "core/sampling/sampler.h"

namespace cltare {

Sampler::Sampler(PerfRings rings, Symboliser& symboliser, std::vector<std::string> drivers, Interval part,
                 AddStack add_stack)
    : code_(symboliser, std::move(drivers)),
      ledger_(code_,
              {[this](const CodePath& path) { return stack_of(path); },
               [this](SystemThread thread) { feed_.ignore(thread); }},
              rings.sees_system(), part),
      feed_(std::move(rings)),
      add_stack_(std::move(add_stack)) {}

void Sampler::sample_blocked(std::vector<SystemThread> threads) {
  constexpr std::size_t most_first_threads = 8;
  std::ranges::copy(ledger_.threads_before_calls(most_first_threads), std::back_inserter(threads));
  for (const SystemThread thread : threads) feed_.sample_blocked(thread);
}

void Sampler::follow(const std::vector<CallSpan>& calls, Nanos until) {
  for (const CallSpan& call : calls) ledger_.add(call);
  for (const HostEvent& event : feed_.take(until)) ledger_.add(event);
}

std::vector<Sample> Sampler::advance(const std::vector<CallSpan>& calls, Nanos now) {
  follow(calls, last_time_);
  ledger_.advance_to(std::exchange(last_time_, now));
  feed_.thin_out(ledger_.stride());
  return ledger_.take_samples();
}

std::vector<Sample> Sampler::finish(const std::vector<CallSpan>& calls, Nanos now, bool has_ended) {
  follow(calls, now);
  ledger_.close(now, has_ended);
  return ledger_.take_samples();
}

StackId Sampler::stack_of(const CodePath& path) {
  // Past these, a new stack keeps only its innermost frames, and the rest of the room is the calls'.
  constexpr std::size_t most_whole_stacks = 20'000;
  constexpr std::size_t most_stacks = 60'000;
  constexpr std::size_t innermost = 2;
  if (const auto known = stacks_.find(path); known != stacks_.end()) return known->second;
  if (stacks_.size() >= most_whole_stacks && path.size() > innermost)
    return stack_of({path.end() - innermost, path.end()});
  if (stacks_.size() >= most_stacks) return {};
  std::vector<Location> locations(path.size());
  std::ranges::transform(path, locations.begin(), &CodePlace::location);
  return stacks_[path] = add_stack_(locations);
}

}  // namespace cltare

// Makes up small programs, follows each piece of advice that assumes nothing as a user would, and runs both
// versions on a model of their memory.
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "core/analysis/analysis.h"
#include "tests/support/job_maker.h"
#include "tests/support/program_maker.h"
#include "tests/unit/made_up_devices.h"

namespace cltare::memory_model {
namespace {

// Cells 0 to 3 are buffers. The last of those is the host's memory too, as are 4 and 5.
constexpr int read_only_cell = 2;
constexpr int shared_cell = 3;
constexpr int cell_count = 6;
constexpr std::uint64_t cell_bytes = 1 << 20;
constexpr int turn_count = 16;
using Cells = std::array<std::uint64_t, cell_count>;

struct Statement {
  enum class Kind : std::uint8_t { upload, download, launch, finish, change, look, think };

  Kind kind = Kind::think;
  std::uint32_t line = 0;
  int from = 0;
  int to = 0;
  int queue = 0;
  bool blocks = false;
  // What advice makes of an upload.
  bool has_own_memory = false;
  std::optional<std::uint64_t> kept_copy;

  [[nodiscard]] bool is_command() const { return kind <= Kind::launch; }
  [[nodiscard]] bool conflicts_with(const Statement& other) const {
    const auto clobbers = [](const Statement& a, const Statement& b) {
      return a.kind != Kind::look && (a.to == b.to || a.to == b.from);
    };
    return clobbers(*this, other) || clobbers(other, *this);
  }
};
using Kind = Statement::Kind;
using Source = std::vector<Statement>;

/// A lazy one runs each command only once a wait forces it, and an eager one at once.
class Machine {
 public:
  explicit Machine(bool is_lazy) : is_lazy_(is_lazy) {}

  void run(Statement statement) {
    if (statement.has_own_memory) statement.kept_copy = cells[statement.from];
    if (statement.is_command()) queues_[statement.queue].push_back(statement);
    if (statement.kind == Kind::change)
      cells[statement.to] = mixed(cells[statement.to], cells[statement.from]);
    if (statement.kind == Kind::look) seen.push_back(cells[statement.from]);
    if (statement.kind == Kind::finish || statement.blocks || !is_lazy_) drain(statement.queue);
  }

  void drain(int queue) {
    for (const Statement& command : std::exchange(queues_[queue], {})) {
      const std::uint64_t value = command.kept_copy.value_or(cells[command.from]);
      cells[command.to] = command.kind == Kind::launch ? mixed(cells[command.to], value) : value;
    }
  }

  Cells cells{1, 2, 3, 4, 5, 6};
  std::vector<std::uint64_t> seen;

 private:
  static std::uint64_t mixed(std::uint64_t a, std::uint64_t b) {
    return (a * 0x9E3779B97F4A7C15 >> 7) + b + 1;
  }

  bool is_lazy_;
  std::array<std::vector<Statement>, 2> queues_;
};

auto result_of(const Source& source, bool is_lazy) {
  Machine machine(is_lazy);
  for (const Statement& statement : source) machine.run(statement);
  machine.drain(1);
  machine.drain(0);
  return std::pair(machine.cells, machine.seen);
}

Statement any_statement(std::mt19937& random, std::uint32_t line) {
  const auto pick = [&](std::initializer_list<int> choices) {
    return *(choices.begin() + random() % choices.size());
  };
  Statement one{static_cast<Kind>(pick({0, 0, 1, 2, 2, 2, 3, 3, 4, 5, 6})), line, pick({4, 5, shared_cell}),
                pick({4, 5, shared_cell})};
  one.queue = pick({0, 0, 0, 0, 1});
  one.blocks = one.kind <= Kind::download && pick({0, 1, 1}) == 1;
  if (one.kind == Kind::upload)
    std::tie(one.from, one.to) = std::pair(pick({4, 5}), pick({0, 1, read_only_cell}));
  if (one.kind == Kind::download) std::tie(one.from, one.to) = std::pair(pick({0, 1}), pick({4, 5}));
  if (one.kind == Kind::launch)
    std::tie(one.from, one.to) =
        std::pair(pick({0, 1, read_only_cell, shared_cell}), pick({0, 0, 1, 1, shared_cell}));
  if (one.kind == Kind::look) one.to = one.from;
  return one;
}

void wait_before(const Statement& statement, std::array<Source, 2>& unfinished, Source& source) {
  for (const int queue : {0, 1}) {
    const bool is_ordered = statement.kind == Kind::finish || statement.kind == Kind::think ||
                            (statement.is_command() && statement.queue == queue);
    if (is_ordered || std::ranges::none_of(unfinished[queue],
                                           [&](const auto& one) { return one.conflicts_with(statement); }))
      continue;
    source.push_back({.kind = Kind::finish, .line = statement.line - 1 - queue, .queue = queue});
    unfinished[queue].clear();
  }
}

/// A loop, unrolled, with the waits that it needs to be free of races. Some statements run only in one turn.
Source any_program(std::mt19937& random) {
  std::vector<std::pair<Statement, int>> body;
  for (std::uint32_t line = 10; line <= 10 * (2 + random() % 5); line += 10) {
    const Statement statement = any_statement(random, line);
    body.emplace_back(statement, random() % 6 == 0 ? random() % turn_count : turn_count);
  }
  Source source;
  std::array<Source, 2> unfinished;
  for (int turn = 0; turn < turn_count; ++turn) {
    for (const auto& [statement, only_turn] : body) {
      if (only_turn != turn_count && only_turn != turn) continue;
      wait_before(statement, unfinished, source);
      source.push_back(statement);
      if (statement.is_command()) unfinished[statement.queue].push_back(statement);
      if (statement.kind == Kind::finish || statement.blocks) unfinished[statement.queue].clear();
    }
  }
  return source;
}

Work work_for(const Statement& command) {
  const auto address = [](int cell) { return cell * cell_bytes; };
  if (command.kind != Kind::launch) {
    const bool uploads = command.kind == Kind::upload;
    const CommandKind kind = uploads ? CommandKind::write : CommandKind::read;
    return {.kind = kind,
            .length = ms,
            .call = 10 * us,
            .bytes = cell_bytes,
            .is_blocking = command.blocks,
            .accesses = between(kind, 1 + (uploads ? command.to : command.from), {0, cell_bytes},
                                address(uploads ? command.from : command.to))};
  }
  Work launch{.length = ms, .latency = 100 * us, .name = "kernel " + std::to_string(command.line)};
  for (std::uint16_t argument = 0; const int cell : {command.from, command.to}) {
    launch.accesses.push_back(
        in_buffer(1 + cell, cell == read_only_cell ? Access::Use::reads : Access::Use::may_write));
    launch.accesses.back().argument = argument++;
    if (cell != shared_cell) continue;
    launch.accesses.push_back(on_host(address(cell), cell_bytes, Access::Use::may_write));
    launch.accesses.back().side = Access::Side::shared;
  }
  return launch;
}

/// Its digests are of what the memory holds when the call returns, which can be stale.
Recording traced(const Source& source) {
  ProgramMaker maker({gpu});
  maker.add_queue(0);
  Machine machine(true);
  for (const Statement& statement : source) {
    const auto queue = static_cast<QueueId>(statement.queue + 1);
    maker.call_from_lines({statement.line});
    if (statement.kind == Kind::upload && statement.blocks) machine.drain(statement.queue);
    const std::uint64_t overwritten = machine.cells[statement.to];
    machine.run(statement);
    if (statement.is_command()) maker.enqueue(work_for(statement), queue);
    if (statement.kind == Kind::upload) maker.add_digest(machine.cells[statement.from]);
    if (statement.kind == Kind::upload && statement.blocks)
      maker.add_digest(overwritten, Digest::Source::overwritten);
    if (statement.kind == Kind::download && statement.blocks) maker.add_digest(machine.cells[statement.to]);
    if (statement.kind == Kind::finish) maker.finish(300 * us, queue);
    if (statement.kind == Kind::think) maker.pause(2 * ms);
  }
  return maker.finished();
}

/// The program as a user would change those lines. None for a remedy that changes no data and no wait.
std::optional<Source> with_remedy(const Source& source, Remedy remedy, const std::set<std::uint32_t>& lines,
                                  Interval place, const Recording& recording) {
  Source changed;
  Machine original(false);
  std::map<std::uint32_t, std::uint64_t> first_values;
  auto call = recording.calls.begin();
  for (auto at = source.begin(); at != source.end(); ++at) {
    Statement statement = *at;
    const bool is_blamed = lines.contains(statement.line);
    const bool is_last = std::ranges::count(at, source.end(), statement.line, &Statement::line) == 1;
    const bool is_repeat = !first_values.emplace(statement.line, original.cells[statement.from]).second;
    const bool is_in_place = statement.kind <= Kind::finish && place.contains(call++->end);
    original.run(statement);
    bool stays = true;
    switch (remedy) {
      case Remedy::upload_once: stays = !is_blamed || !is_repeat; break;
      case Remedy::wait_once: stays = !is_blamed || is_last; break;
      case Remedy::leave_on_device:
        stays = !is_blamed || (is_last && statement.kind == Kind::download);
        break;
      case Remedy::restore_on_device:
        if (is_blamed && is_repeat)
          std::tie(statement.kept_copy, statement.blocks) = std::pair(first_values[statement.line], false);
        break;
      case Remedy::overlap:
        stays = statement.kind != Kind::finish || !is_in_place;
        statement.has_own_memory = statement.kind == Kind::upload && is_in_place;
        statement.blocks = statement.blocks && !is_in_place;
        break;
      default: return std::nullopt;
    }
    if (stays) changed.push_back(statement);
  }
  return changed;
}

TEST(MemoryModel, NoObservedRemedyChangesAResult) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the cases must be the same in each run.
  std::map<Remedy, int> followed;
  for (int number = 0; number < 4000; ++number) {
    const Source source = any_program(random);
    const auto result = result_of(source, true);
    ASSERT_EQ(result_of(source, false), result) << "program " << number << " has a race of its own";
    const Recording recording = traced(source);
    const Analysis analysis = analyse(recording);
    for (const Finding& finding : analysis.findings) {
      std::set<std::uint32_t> lines;
      for (const SiteId site : finding.sites) lines.insert(analysis.sites[site].frame->line);
      const auto changed = with_remedy(source, finding.remedy(), lines, finding.place, recording);
      if (!changed || finding.basis != Basis::observed) continue;
      ++followed[finding.remedy()];
      for (const bool is_lazy : {true, false})
        ASSERT_EQ(result_of(*changed, is_lazy), result)
            << "program " << number << ", " << word(finding.remedy());
    }
  }
  for (const Remedy remedy :
       {Remedy::upload_once, Remedy::restore_on_device, Remedy::wait_once, Remedy::overlap})
    EXPECT_GE(followed[remedy], 20) << word(remedy);
}

}  // namespace
}  // namespace cltare::memory_model

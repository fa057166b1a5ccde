#include "core/tracing/process_watch.h"

#include <cerrno>
#include <sstream>

#include "core/io/clock.h"
#include "core/io/descriptor.h"
#include "core/model/text.h"
#include "core/system/installed_drivers.h"

namespace cltare {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view loader_file = "/libOpenCL";

fs::path folder_of(pid_t process) {
  return "/proc/" + std::to_string(process);
}

bool has_text(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// The last number on the line that begins with `key`, or 0.
std::uint64_t figure_in(const fs::path& path, std::string_view key) {
  const std::string text = content_of(path);
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with(key)) return std::strtoull(&line[line.find_last_of(" \t")], nullptr, 10);
  }
  return 0;
}

std::uint64_t kills_for_memory() {
  return figure_in("/proc/vmstat", "oom_kill ");
}

std::string name_in(const fs::path& folder) {
  return std::string(trimmed(content_of(folder / "comm")));
}

/// An entry can go meanwhile, which only this way of stepping doesn't throw for.
std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code ignored;
  for (fs::directory_iterator entry(folder, ignored); entry != end(entry); entry.increment(ignored))
    entries.push_back(entry->path());
  return entries;
}

}  // namespace

ProcessWatch::ProcessWatch(std::string pool_path)
    : pool_path_(std::move(pool_path)), earlier_kills_(kills_for_memory()) {
  for (const std::string& library : find_installed_drivers().libraries) {
    const std::string name = fs::path(library).filename();
    drivers_.push_back(name.substr(0, name.find(".so")) + ".so");
  }
}

void ProcessWatch::scan(pid_t first, const std::set<std::uint32_t>& attached) {
  const Nanos begin = host_time();
  if (begin < next_scan_) return;
  for (std::vector<pid_t> ahead{first}; !ahead.empty();) {
    const pid_t process = ahead.back();
    ahead.pop_back();
    examine(process, attached);
    for (const fs::path& thread : entries_of(folder_of(process) / "task")) {
      std::istringstream children(content_of(thread / "children"));
      for (pid_t child = 0; children >> child;) ahead.push_back(child);
    }
  }
  // So it takes at most 1% of a core, however many threads there are.
  next_scan_ = begin + 100 * (host_time() - begin);
}

void ProcessWatch::examine(pid_t process, const std::set<std::uint32_t>& attached) {
  const fs::path folder = folder_of(process);
  std::error_code error;
  const Image image{process, fs::read_symlink(folder / "exe", error)};
  if (cleared_.contains(image)) return;
  const bool is_hidden = error == std::errc::permission_denied;
  const std::string maps = content_of(folder / "maps");
  const auto own_id = static_cast<std::uint32_t>(figure_in(folder / "status", "NSpid:"));
  if (is_hidden ? attached.contains(own_id) : has_text(maps, fs::path(pool_path_).filename().string())) {
    suspects_.erase(image);
    cleared_.insert(image);
    return;
  }
  for (const std::string_view line : split(maps, '\n')) {
    if (loader_seen_.empty() && has_text(line, loader_file)) loader_seen_ = line.substr(line.find('/'));
  }
  const bool has_driver =
      std::ranges::any_of(drivers_, [&](const auto& name) { return has_text(maps, "/" + name); });
  if (!is_hidden && !has_driver) return;
  Suspect& suspect = suspects_[image];
  if (suspect.sightings++ > 0) return;
  suspect.gap = {is_hidden ? Gap::Cause::hidden_process : Gap::Cause::unattached_process, host_time(),
                 name_in(folder)};
  if (!attached.contains(own_id)) suspect.awaited_id = own_id;
}

/// A loader loads its drivers a moment before its layers, so one sighting says nothing. On a busy machine a
/// process can even be seen twice in that moment, and then attach and end before the next look.
std::vector<Gap> ProcessWatch::gaps(const std::set<std::uint32_t>& attached) const {
  constexpr std::size_t most_gaps = 8;
  std::vector<Gap> gaps;
  for (const auto& [image, suspect] : suspects_) {
    if (attached.contains(suspect.awaited_id)) continue;
    const bool is_new = std::ranges::count(gaps, suspect.gap.name, &Gap::name) == 0;
    if (suspect.sightings >= 2 && is_new && gaps.size() < most_gaps) gaps.push_back(suspect.gap);
  }
  return gaps;
}

bool ProcessWatch::has_seen_attach(pid_t process) const {
  const auto image = cleared_.lower_bound({process, ""});
  return image != cleared_.end() && image->first == process;
}

/// They have new parents by now, but the pool's name is still in their environments.
std::optional<std::string> ProcessWatch::left_running(bool must_have_opencl) const {
  for (const fs::path& folder : entries_of("/proc")) {
    if (std::isdigit(folder.filename().string().front()) == 0) continue;
    if (!has_text(content_of(folder / "environ"), pool_path_)) continue;
    if (!must_have_opencl || has_text(content_of(folder / "maps"), loader_file)) return name_in(folder);
  }
  return std::nullopt;
}

bool ProcessWatch::has_memory_run_out() const {
  return kills_for_memory() > earlier_kills_;
}

}  // namespace cltare

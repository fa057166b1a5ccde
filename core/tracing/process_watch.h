#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "core/model/records.h"

namespace cltare {

/// Looks at a traced program from outside, for what the layer can't report: processes that use OpenCL without
/// it.
class ProcessWatch {
 public:
  explicit ProcessWatch(std::string pool_path);

  /// Goes through `first` and its descendants, unless it has just done so. `attached` has the ids of those
  /// that record, each in its own namespace.
  void scan(pid_t first, const std::set<std::uint32_t>& attached);
  /// In another namespace, the id of a process that records is some other process's.
  [[nodiscard]] bool has_seen_attach(pid_t process) const;
  /// The starts of their files' names.
  [[nodiscard]] const std::vector<std::string>& drivers() const { return drivers_; }
  /// Call it once the program has ended. Gives the name of a process of its that runs on.
  [[nodiscard]] std::optional<std::string> left_running(bool must_have_opencl) const;

  [[nodiscard]] std::vector<Gap> gaps(const std::set<std::uint32_t>& attached) const;
  /// The first loader that it saw in a process without the layer, or empty.
  [[nodiscard]] const std::string& loader_seen() const { return loader_seen_; }
  /// Whether the system has killed any process for lack of memory, since the watch began.
  [[nodiscard]] bool has_memory_run_out() const;

 private:
  struct Suspect {
    Gap gap;
    int sightings = 0;
    std::uint32_t awaited_id = 0;  ///< Its own id, unless another process already recorded under that.
  };
  /// A process, and the file that it runs.
  using Image = std::pair<pid_t, std::string>;

  void examine(pid_t process, const std::set<std::uint32_t>& attached);

  std::string pool_path_;
  std::vector<std::string> drivers_;
  std::uint64_t earlier_kills_;
  Nanos next_scan_ = 0;
  std::set<Image> cleared_;
  std::map<Image, Suspect> suspects_;
  std::string loader_seen_;
};

}  // namespace cltare

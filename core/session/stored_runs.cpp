#include "core/session/stored_runs.h"

#include <fmt/format.h>

#include "core/io/recording_file.h"
#include "core/model/user_folders.h"
#include "core/model/version.h"

namespace cltare {
namespace {

/// Empty without a home.
std::filesystem::path file_of_stored_run(const DeviceInfo& device, std::string_view what) {
  const std::string key =
      fmt::format("{} {} {} {} {}", device.id, device.driver_version, device.compute_units, what, version());
  if (cache_folder().empty()) return {};
  return cache_folder() / "prices" / fmt::format("{:016x}.cltare", std::hash<std::string>{}(key));
}

}  // namespace

std::optional<Recording> load_stored_run(const DeviceInfo& device, std::string_view what,
                                         std::chrono::hours longest_kept) try {
  const std::filesystem::path file = file_of_stored_run(device, what);
  if (std::filesystem::file_time_type::clock::now() - last_write_time(file) > longest_kept)
    return std::nullopt;
  FileContent content = load_file(file);
  auto* run = std::get_if<Recording>(&content);
  return run != nullptr && run->complete() ? std::optional(std::move(*run)) : std::nullopt;
} catch (const std::runtime_error&) {
  return std::nullopt;
}

void store_run(const DeviceInfo& device, std::string_view what, const Recording& run) try {
  const std::filesystem::path file = file_of_stored_run(device, what);
  create_directories(file.parent_path());
  std::filesystem::remove(file);
  save_recording(file, run);
} catch (const std::runtime_error&) {
  return;
}

}  // namespace cltare

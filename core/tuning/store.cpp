#include "core/tuning/store.h"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

#include "core/io/descriptor.h"
#include "core/io/output_file.h"
#include "core/model/error.h"
#include "core/model/text.h"
#include "core/model/user_folders.h"
#include "core/workload/gemm/designs.h"
#include "core/workload/gemm/size_class.h"
#include "core/workload/gemm/tilings.h"

namespace cltare {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr int format = 1;
constexpr std::uintmax_t largest_file = 64 << 10;

struct Stored {
  std::map<std::string, Tiling> by_class;
  std::string fault;  ///< Why there are none, though there is a file.
};

fs::path tuning_folder() {
  return cache_folder().empty() ? "" : cache_folder() / "tuning";
}

fs::path path_for(const DeviceInfo& device, Precision precision) {
  return tuning_folder() / fmt::format("{}.{}.json", replaced(device.id, "/", "_"), word(precision));
}

/// Some drivers keep their version in one of the two, and a constant in the other.
std::string driver_of(const DeviceInfo& device) {
  return printable(device.driver_version + ", " + device.platform_version);
}

Stored parse(const json& file, const DeviceInfo& device, Precision precision) {
  if (file.at("format").get<int>() > format) return {.fault = "is from a later version of cltare"};
  if (file.at("device") != device.id || file.at("precision") != word(precision))
    return {.fault = "is for another device or precision"};
  if (file.at("driver").get<std::string>() != driver_of(device))
    return {.fault = "is from another version of the driver"};
  Stored stored;
  for (const auto& [size, entry] : file.at("tilings").get<std::map<std::string, json>>()) {
    const auto design = from_word<TileDesign>(entry.value("design", "general"));
    if (!design) return {.fault = "is from a later version of cltare"};
    Tiling tiling{.by_columns = entry.at("by_columns"), .design = *design};
    for (const auto& [name, side] : tiling_sides) {
      const json& value = entry.at(name);
      tiling.*side = value.is_number_integer() ? value.get<std::int64_t>() : 0;
    }
    if (!suits(tiling, precision, device)) return {.fault = "has a tiling that the device can't run"};
    stored.by_class[size] = tiling;
  }
  return stored;
}

Stored load(const DeviceInfo& device, Precision precision) {
  const fs::path path = path_for(device, precision);
  std::error_code error;
  if (tuning_folder().empty() || !fs::exists(path, error)) return {};
  if (fs::file_size(path, error) > largest_file) return {.fault = "is damaged"};  // Or is no plain file.
  std::ifstream file(path);
  if (!file) return {.fault = "can't be read"};
  try {
    return parse(json::parse(file), device, precision);
  } catch (const json::exception&) {
    return {.fault = "is damaged"};
  }
}

}  // namespace

bool is_tunable(const Plan& job) {
  return job.workload == "gemm" && (job.kernel == Kernel::tuned || job.beside_tuned) && !is_small_batch(job);
}

std::vector<std::string> apply_tuning(Plan& plan) {
  std::vector<std::string> notes;
  if (!is_tunable(plan)) return notes;
  for (Share& share : plan.shares) {
    if (share.device.type == DeviceType::host) continue;
    const Stored stored = load(share.device, plan.precision);
    const auto found = stored.by_class.find(size_class(plan, share));
    if (found != stored.by_class.end()) share.tiling = found->second;
    if (stored.fault.empty()) continue;
    notes.push_back(fmt::format(
        "The tuning file {} {}, so it is ignored and {} uses its defaults. Tune again, or remove it.",
        in_quotes(path_for(share.device, plan.precision).string()), stored.fault, label(share.device)));
  }
  return notes;
}

void prepare_tuning_folder() {
  const fs::path folder = tuning_folder();
  if (folder.empty())
    throw Failure(ErrorCode::bad_argument, "There is no folder for the result: set HOME or XDG_CACHE_HOME.");
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) == 0) return;
  const std::string reason = error ? error.message() : system_error_text();
  throw Failure(
      ErrorCode::bad_argument,
      fmt::format("Can't write the result to {}: {}. Set XDG_CACHE_HOME to a folder that you may write to.",
                  in_quotes(folder.string()), reason));
}

fs::path remember_tuning(const Plan& job, const Tiling& tiling) {
  const DeviceInfo& device = job.shares.front().device;
  Stored stored = load(device, job.precision);
  stored.by_class[size_class(job, job.shares.front())] = tiling;
  json file{{"format", format},
            {"device", device.id},
            {"driver", driver_of(device)},
            {"precision", word(job.precision)}};
  for (const auto& [size, one] : stored.by_class) {
    json& entry = file["tilings"][size];
    for (const auto& [name, side] : tiling_sides) entry[name] = one.*side;
    entry["by_columns"] = one.by_columns;
    entry["design"] = word(one.design);
  }
  prepare_tuning_folder();
  const fs::path path = path_for(device, job.precision);
  save_file(path, {file_kinds::own}, file.dump(2) + "\n");
  return path;
}

}  // namespace cltare

// Made-up devices and jobs, with times that are known exactly.
#pragma once

#include <functional>

#include "core/model/recording.h"
#include "tests/support/short_units.h"

namespace cltare {

DeviceInfo fake_device(DeviceType type, const std::string& name);

/// The message of the Failure that `action` throws, or "no failure".
std::string failure_of(const std::function<void()>& action);

/// The run in a file.
Recording load_recording(const std::string& path);

/// What one multiply costs a device, in the order in which it happens.
struct Costs {
  Nanos build = 0;
  Nanos upload = 0;
  Nanos launch = 0;  ///< From the end of the upload to the kernel's start.
  Nanos compute = 0;
  Nanos download = 0;
  Nanos sync = 0;
  bool spins = false;
};

/// Writes the records that the engine would. Each enqueue call takes a microsecond, inside the upload.
class JobMaker {
 public:
  /// The devices share 1000 rows equally.
  explicit JobMaker(const std::vector<DeviceInfo>& devices);

  /// One `Costs` for each device. A first run is followed by its verification.
  JobMaker& step(Phase phase, const std::vector<Costs>& costs);
  JobMaker& iterations(int count, const std::vector<Costs>& costs);
  [[nodiscard]] Recording finished() const;
  [[nodiscard]] Plan& plan() { return std::get<Plan>(batch.run->subject); }

  Batch batch;

 private:
  Nanos multiply(DeviceIndex device, const Costs& costs);
  NameId name(const std::string& text);

  Nanos now_ = 5 * second;
  std::uint32_t steps_ = 0;
};

}  // namespace cltare

#include "core/session/engine_process.h"

#include <poll.h>

#include <filesystem>

#include "core/io/codec.h"
#include "core/io/output_file.h"
#include "core/system/driver_caches.h"
#include "core/system/own_files.h"

namespace cltare {
namespace {

namespace fs = std::filesystem;

EnvironmentChanges prepare_environment(const fs::path& scratch, const Libraries& libraries, Caches caches) {
  // A folder of .icd files is the one way of choosing drivers that every loader knows. Older ones need the
  // slash.
  const fs::path vendors = make_folder(scratch / "vendors");
  int number = 0;
  for (const std::string& library : libraries) {
    OutputFile(vendors / (std::to_string(number++) + ".icd"), {file_kinds::own}).write(library + "\n");
  }
  EnvironmentChanges changes{{"OCL_ICD_VENDORS", vendors.string() + "/"},
                             {"OCL_ICD_FILENAMES", std::nullopt},
                             {"OPENCL_VENDOR_PATH", std::nullopt},
                             // A killed compiler leaves its temporary files behind.
                             {"TMPDIR", make_folder(scratch / "tmp")}};
  if (caches == Caches::empty) point_caches_at(scratch, changes);
  return changes;
}

}  // namespace

EngineProcess::EngineProcess(const Libraries& libraries, Caches caches)
    : libraries_(libraries),
      child_({engine_program(), "engine"}, prepare_environment(scratch_.path(), libraries, caches)) {
  child_.send(stream_header());
}

void EngineProcess::send(const Request& request) const {
  child_.send(encode(request));
}

std::optional<std::string_view> EngineProcess::receive(std::chrono::milliseconds patience) {
  while (true) {
    if (const auto payload = reader_.next()) return payload;
    pollfd readable{.fd = child_.channel().number(), .events = POLLIN};
    if (has_ended_ || poll(&readable, 1, static_cast<int>(patience.count())) <= 0) return std::nullopt;
    const std::string bytes = child_.channel().read_some().value_or("");
    has_ended_ = bytes.empty();
    reader_.feed(bytes);
  }
}

}  // namespace cltare

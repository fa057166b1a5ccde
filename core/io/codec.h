// Records to frames and back.
#pragma once

#include <string>
#include <string_view>

#include "core/model/request.h"
#include "core/model/study.h"

namespace cltare {

/// As many frames as its size takes.
std::string encode(const Trace& batch);
std::string encode(const Request& request);
std::string encode(const DeviceList& list);
std::string encode(const StudyNote& note);

// Each takes one frame's payload, and throws Failure if it makes no sense.

Trace decode_batch(std::string_view payload);
/// Empty for a frame of a run.
StudyNote decode_study_note(std::string_view payload);
Request decode_request(std::string_view payload);
DeviceList decode_device_list(std::string_view payload);

}  // namespace cltare

// Records to frames and back.
#pragma once

#include <string>
#include <string_view>

#include "core/model/request.h"
#include "core/model/study.h"

namespace cltare {

// These two give as many frames as the size takes.
std::string encode(const Batch& batch);
std::string encode(const Recording& recording);
/// Takes one frame's payload, and throws Failure if it makes no sense.
Batch decode_batch(std::string_view payload);

// Both throw Failure if a time or a kind is out of range.
void check_ranges(const CapturedLaunch& launch);
void check_ranges(const Inspection& inspection);

// For messages of one frame: a Request, a DeviceList, a FileNote or a Capture. A run's frame decodes as an
// empty note.
template <class Message>
std::string encode(const Message& message);
template <class Message>
Message decode(std::string_view payload);

}  // namespace cltare

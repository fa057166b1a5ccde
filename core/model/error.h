#pragma once

#include <cstdint>
#include <new>
#include <stdexcept>
#include <string>
#include <utility>

#include "core/model/words.h"

namespace cltare {

enum class ErrorCode : std::uint8_t {
  internal,
  bad_argument,
  unreadable_file,
  write_failed,
  driver_error,
  build_failed,
  wrong_result,
  out_of_memory,
  crash,
  hang,
  interrupted,
  untrusted_timer,  ///< Only from an engine to its session, which then repeats the job.
  program_not_found,
  program_not_runnable,
  nothing_recorded,
  not_comparable,
};
constexpr auto words_of(ErrorCode /*tag*/) {
  return word_list("internal", "bad-argument", "unreadable-file", "write-failed", "driver-error",
                   "build-failed", "wrong-result", "out-of-memory", "crash", "hang", "interrupted",
                   "untrusted-timer", "program-not-found", "program-not-runnable", "nothing-recorded",
                   "not-comparable");
}

struct Error {
  ErrorCode code = ErrorCode::internal;
  std::string message;  ///< Complete in itself: it repeats the device and the call.
  std::string device;   ///< The device's id, or empty.
  std::string call;     ///< The function that failed, or empty.

  bool operator==(const Error&) const = default;
};

inline Error stopped_run() {
  return {ErrorCode::interrupted, "The run was stopped before its end."};
}

/// The one exception type that cltare throws.
class Failure : public std::runtime_error {
 public:
  explicit Failure(Error error) : std::runtime_error(error.message), error_(std::move(error)) {}
  Failure(ErrorCode code, std::string message) : Failure(Error{code, std::move(message)}) {}

  [[nodiscard]] const Error& error() const { return error_; }

 private:
  Error error_;
};

/// For whatever was caught.
inline Error error_of(const std::exception& thrown) {
  if (const auto* failure = dynamic_cast<const Failure*>(&thrown)) return failure->error();
  if (dynamic_cast<const std::bad_alloc*>(&thrown) != nullptr)
    return {ErrorCode::out_of_memory, "Ran out of memory."};
  return {ErrorCode::internal, thrown.what()};
}

}  // namespace cltare

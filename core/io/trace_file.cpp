#include "core/io/trace_file.h"

#include <fcntl.h>

#include "core/io/codec.h"
#include "core/io/frames.h"
#include "core/io/output_file.h"
#include "core/model/text.h"

namespace cltare {
namespace {

[[noreturn]] void reject_unreadable() {
  throw Failure(ErrorCode::unreadable_file, "can't be read: " + system_error_text());
}

}  // namespace

Trace read_trace(const std::function<std::string()>& next_bytes) {
  Trace trace;
  FrameReader reader;
  bool is_empty = true;
  for (std::string bytes = next_bytes(); !bytes.empty(); bytes = next_bytes()) {
    is_empty = false;
    reader.feed(bytes);
    while (const auto payload = reader.next()) trace.append(decode_batch(*payload));
  }
  if (!reader.has_header()) {
    throw Failure(ErrorCode::unreadable_file, is_empty ? "is empty" : "is cut off inside its header");
  }
  return trace;
}

Trace load_trace(const std::filesystem::path& path) {
  try {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) reject_unreadable();
    return read_trace([&] {
      auto bytes = file.read_some();
      if (!bytes) reject_unreadable();
      return std::move(*bytes);
    });
  } catch (const Failure& failure) {
    throw Failure(ErrorCode::unreadable_file,
                  "The file " + in_quotes(path.string()) + " " + failure.error().message + ".");
  }
}

void save_trace(const std::filesystem::path& path, const Trace& trace) {
  save_file(path, stream_header() + encode(trace));
}

}  // namespace cltare

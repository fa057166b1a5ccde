#pragma once

#include <string_view>

namespace cltare {

/// What a file holds, as told by its first bytes. A name says too little, since a slip of the hand gives the
/// wrong one.
struct FileKind {
  std::string_view name;  ///< With its article.
  bool (*matches)(std::string_view start);
};

namespace file_kinds {

/// The high bit and the line feed show up a transfer that treated the file as text.
constexpr std::string_view recording_magic =
    "\x89"
    "CLTARE\n";

/// The payload of a capture's first frame: FileNote::is_capture, set to true.
constexpr std::string_view capture_mark = "\xB0\x03\x01";
constexpr bool is_capture(std::string_view start) {
  constexpr std::size_t heads = 24;  // The stream's header and the frame's head.
  return start.starts_with(recording_magic) && start.size() > heads &&
         start.substr(heads).starts_with(capture_mark);
}

/// A capture is a job's input, so the job's own recording must not replace it.
constexpr FileKind recording{"a cltare recording", [](std::string_view start) {
                               return recording_magic.starts_with(start.substr(0, recording_magic.size())) &&
                                      !is_capture(start);
                             }};
constexpr FileKind capture{"a capture", is_capture};
constexpr FileKind csv{"a table that cltare exported", [](std::string_view start) {
                         if (start.starts_with("\xEF\xBB\xBF")) start.remove_prefix(3);
                         return start.starts_with("type,name,category,") ||
                                start.starts_with("type;name;category;") || start.starts_with("series,x,") ||
                                start.starts_with("series;x;");
                       }};
constexpr FileKind perfetto{"a trace for Perfetto", [](std::string_view start) {
                              return start.starts_with('{') &&
                                     start.find("\"traceEvents\"") != std::string_view::npos;
                            }};
constexpr FileKind folded{"a list of folded stacks", [](std::string_view start) {
                            return start.starts_with("the program") &&
                                   start.find("the program;") != std::string_view::npos;
                          }};
constexpr FileKind png{"a PNG picture", [](std::string_view start) { return start.starts_with("\x89PNG"); }};
constexpr FileKind svg{"an SVG drawing", [](std::string_view start) {
                         return start.starts_with('<') && start.find("<svg") != std::string_view::npos;
                       }};
/// For those in cltare's own folders, which it replaces even if they are damaged.
constexpr FileKind own{"a file of cltare's", [](std::string_view /*start*/) { return true; }};

}  // namespace file_kinds
}  // namespace cltare

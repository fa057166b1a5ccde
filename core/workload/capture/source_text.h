// The preprocessor's part of a kernel's source: included files, `#line` marks and macros.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "core/model/capture.h"

namespace cltare {

/// Gives a file's text, if there is one at that path.
using FileLookup = std::function<std::optional<std::string>(const std::string& path)>;

/// The source with each included file in the place of its directive, so that it builds anywhere. Lines keep
/// their numbers. A file that is not found stays a directive. `path` is its own, or empty. Throws Failure.
std::string with_includes(const ProgramText::Part& part, const std::string& path, const std::string& folder,
                          const FileLookup& lookup);

/// Looks among the files that the capture holds.
FileLookup stored_files(const Capture& capture);

/// Sets `#line 1` for that file.
std::string first_line_of(const std::string& path);

/// For "-I", the `dir` of each `-I dir` and `-Idir`.
std::vector<std::string> values_of_flag(std::string_view options, std::string_view flag);

/// The names that the options define with -D.
std::vector<std::string> macros_from_options(std::string_view options);

/// The macros that the source's conditions test, and that neither it nor the options define.
std::set<std::string> macros_from_outside(std::string_view source, std::string_view options);

/// The source's lines by file and number, as its `#line` marks give them. Its own have no file.
std::map<std::string, std::map<std::uint32_t, std::string_view>> numbered_lines(std::string_view source);

}  // namespace cltare

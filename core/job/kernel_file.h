#pragma once

#include <string>

namespace cltare {

/// The text of a user's kernel file as UTF-8 with line feeds, on the same lines as in the user's editor.
/// It takes a BOM, UTF-16, and CRLF or CR line ends. Throws Failure (unreadable_file).
std::string read_kernel_source(const std::string& path, bool may_be_empty = false);

}  // namespace cltare

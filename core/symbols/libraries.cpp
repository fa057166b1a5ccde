#include "core/symbols/libraries.h"

#include <algorithm>
#include <charconv>

#include "core/model/words.h"

namespace cltare {
namespace {

/// "cl" for "_ZNK2cl6Kernel3getEv", and "std" for what its abbreviations begin.
std::string_view outermost_namespace(std::string_view mangled) {
  if (!mangled.starts_with("_Z")) return {};
  const std::size_t begin = std::min(mangled.find_first_not_of("ZNKVRO", 2), mangled.size());
  if (mangled.substr(begin).starts_with('S')) return "std";
  if (mangled.substr(0, begin).find('N') == std::string_view::npos) return {};
  std::size_t length = 0;
  const char* name = std::from_chars(mangled.begin() + begin, mangled.end(), length).ptr;
  return mangled.substr(name - mangled.begin(), length);
}

bool is_installed(const std::filesystem::path& file) {
  constexpr auto folders = word_list("/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/", "/usr/include/",
                                     "/usr/local/lib/", "/usr/local/lib64/", "/usr/local/include/",
                                     "/usr/local/cuda", "/opt/intel/", "/opt/rocm", "/nix/store/");
  constexpr auto parts =
      word_list("/site-packages/", "/dist-packages/", "/lib/python3", "/lib64/python3", "/include/c++/");
  const std::string path = file.lexically_normal();
  if (std::ranges::any_of(folders, [&](std::string_view folder) { return path.starts_with(folder); }) ||
      std::ranges::any_of(parts, [&](std::string_view part) { return path.find(part) != std::string::npos; }))
    return true;
  std::error_code ignored;
  for (std::filesystem::path folder = file.lexically_normal().parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    if ((folder.filename() == "lib" || folder.filename() == "include") &&
        exists(folder.parent_path() / "conda-meta", ignored))
      return true;
  }
  return false;
}

}  // namespace

bool is_library_file(const std::filesystem::path& file) {
  const std::string name = file.filename();
  const bool is_shared = name.ends_with(".so") || name.find(".so.") != std::string::npos;
  // The system puts the name of its own code in brackets.
  return (is_shared && is_installed(file)) || name.starts_with("python3") || name.starts_with("libpython3") ||
         name.starts_with('[');
}

bool is_in_library(const Frame& frame) {
  constexpr auto namespaces =
      word_list("std", "boost", "cl", "sycl", "cv", "viennacl", "vex", "clblast", "OpenMM", "af", "pyopencl");
  constexpr auto headers = word_list("cl.hpp", "cl2.hpp", "opencl.hpp");
  const std::filesystem::path file = frame.file;
  // Python puts the names of generated code in angle brackets, and those of what the user typed in as well.
  const bool is_generated =
      frame.file.starts_with('<') && frame.file != "<string>" && frame.file != "<stdin>";
  return is_generated || frame.function == "_start" || is_installed(file) ||
         file.parent_path().filename() == "pyopencl" ||
         std::ranges::count(headers, file.filename().string()) > 0 ||
         std::ranges::count(namespaces, outermost_namespace(frame.function)) > 0;
}

}  // namespace cltare

#include "core/tracing/loaders.h"

#include "core/io/descriptor.h"
#include "core/io/pool.h"
#include "core/model/error.h"
#include "core/model/text.h"
#include "core/system/own_files.h"

namespace cltare {
namespace {

namespace fs = std::filesystem;

/// The one that `file` is linked with. Empty if there is none, as for a script.
std::string linked_loader(const fs::path& file, const fs::path& folder, const EnvironmentChanges& changes) {
  std::string list;
  try {
    // Only the dynamic linker knows all of its own rules.
    UserProcess ldd(find_program("ldd", {}, {{"PATH", "/usr/bin:/bin:" + variable_in({}, "PATH")}}),
                    {"ldd", file}, folder, changes, UserProcess::Streams::captured);
    if (ldd.wait(std::chrono::seconds(10))) list = ldd.take_output();
  } catch (const Failure&) {
    return "";
  }
  // "libOpenCL.so.1 => /lib/libOpenCL.so.1 (0x7f00)"
  for (const std::string_view line : split(list, '\n')) {
    const std::size_t arrow = line.find(" => ");
    const std::size_t address = line.rfind(" (0x");
    if (trimmed(line).starts_with("libOpenCL.so") && arrow < address && address != std::string_view::npos) {
      return fs::absolute(folder / line.substr(arrow + 4, address - arrow - 4));
    }
  }
  return "";
}

/// Through a link, since the lists that name it can't hold a path with a colon or a space.
fs::path link_library(const char* name, const fs::path& link) {
  const fs::path library = own_file("lib/cltare") / name;
  std::error_code error;
  if (fs::exists(library, error)) fs::create_symlink(library, link, error);
  if (fs::exists(link, error)) return link;
  throw Failure(ErrorCode::internal, "Tracing needs " + in_quotes(library.string()) +
                                         ", which is missing. Build or install cltare again.");
}

void add_to_list(EnvironmentChanges& changes, const std::string& name, const std::string& entry,
                 bool goes_first) {
  const std::string list = variable_in(changes, name);
  if (list.empty()) {
    changes[name] = entry;
  } else {
    changes[name] = goes_first ? entry + ":" + list : list + ":" + entry;
  }
}

/// Gives the loader that it stands in for, or nothing if the program's own takes layers.
std::string arrange_stand_in(const Launch& launch, const fs::path& file, const fs::path& scratch,
                             EnvironmentChanges& changes) {
  const fs::path folder = launch.program.folder;
  std::string loader =
      launch.loader.empty() ? linked_loader(file, folder, changes) : fs::absolute(launch.loader).string();
  const bool is_certain = !loader.empty();
  // A script's children, and dlopen, most likely get the same as cltare would.
  if (!is_certain) loader = linked_loader(engine_program(), folder, changes);
  std::error_code ignored;
  if (!launch.loader.empty() && !fs::is_regular_file(loader, ignored)) {
    throw Failure(ErrorCode::bad_argument, "The loader " + in_quotes(launch.loader) +
                                               " is no file. Name the libOpenCL.so.1 that the program uses.");
  }
  if (loader.empty()) return "";
  if (supports_layers(loader)) {
    if (launch.loader.empty()) return "";
    fs::create_symlink(loader, scratch / "chosen-loader.so", ignored);
    add_to_list(changes, "LD_PRELOAD", scratch / "chosen-loader.so", false);
    return "";
  }
  fs::create_directory(scratch / "loader", ignored);
  link_library("libcltare-loader.so", scratch / "loader/libOpenCL.so");
  const fs::path stand_in = link_library("libcltare-loader.so", scratch / "loader/libOpenCL.so.1");
  changes[pool::loader_variable] = loader;
  add_to_list(changes, "LD_LIBRARY_PATH", scratch / "loader", true);
  // This also beats a path built into the program, but it would take over from any other loader too.
  if (is_certain) {
    add_to_list(changes, "LD_PRELOAD", stand_in, false);
    add_to_list(changes, "ASAN_OPTIONS", "verify_asan_link_order=0", true);
  }
  return loader;
}

}  // namespace

std::string bring_layer_in(const Launch& launch, const fs::path& file, const fs::path& scratch,
                           EnvironmentChanges& changes) {
  std::string stood_in_for = arrange_stand_in(launch, file, scratch, changes);
  // Last is outermost, so it times what the program sees, its own layers included.
  add_to_list(changes, "OPENCL_LAYERS", link_library("libcltare-layer.so", scratch / "libcltare-layer.so"),
              false);
  changes[pool::layers_variable] = changes["OPENCL_LAYERS"];
  return stood_in_for;
}

bool supports_layers(const std::string& loader) {
  return content_of(loader).find("OPENCL_LAYERS") != std::string::npos;
}

}  // namespace cltare

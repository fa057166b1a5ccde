#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/model/command_kind.h"

namespace cltare {

/// Where several go on at once, the earlier one gets the time. docs/budget.md defines each.
enum class Category : std::uint8_t {
  compute,
  upload,
  download,
  copy,
  compile,
  startup,
  allocate,
  launch,
  sync,
  api,
  wait,
  idle,
  host,
  unexplained,
};
constexpr auto words_of(Category /*tag*/) {
  return word_list("compute", "upload", "download", "copy", "compile", "startup", "allocate", "launch",
                   "sync", "api", "wait", "idle", "host", "unexplained");
}

constexpr std::size_t category_count = words_of(Category{}).size();

constexpr auto all_categories = [] {
  std::array<Category, category_count> all{};
  for (std::size_t index = 0; index < all.size(); ++index) all[index] = static_cast<Category>(index);
  return all;
}();

constexpr bool is_overhead(Category category) {
  using enum Category;
  return category != compute && category != wait && category != idle && category != host;
}

/// Of the time in which such a command runs.
constexpr Category category_of(CommandKind kind) {
  switch (kind) {
    case CommandKind::kernel: return Category::compute;
    case CommandKind::unmap:
    case CommandKind::write: return Category::upload;
    case CommandKind::map:
    case CommandKind::read: return Category::download;
    case CommandKind::copy:
    case CommandKind::fill: return Category::copy;
    case CommandKind::first_touch:
    case CommandKind::pin:
    case CommandKind::unpin: return Category::allocate;
    case CommandKind::marker:
    case CommandKind::barrier: return Category::launch;
    default: return Category::unexplained;
  }
}

/// What it is, in a newcomer's words.
constexpr std::string_view meaning(Category category) {
  constexpr auto meanings = word_list(
      "the work itself", "copying inputs to the device", "copying results back", "moving data on the device",
      "compiling kernels", "loading drivers, making contexts", "making and first touching buffers",
      "handing commands to the device", "noticing that the device has finished", "other OpenCL calls",
      "blocked on a device, with no timestamps", "waiting for another device", "the program's own code",
      "OpenCL activity of no known kind");
  static_assert(meanings.size() == category_count);
  return meanings[static_cast<std::size_t>(category)];
}

}  // namespace cltare

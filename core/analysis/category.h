#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/model/words.h"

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

/// What it is, in a newcomer's words.
constexpr std::string_view meaning(Category category) {
  constexpr auto meanings = word_list(
      "the work itself", "copying inputs to the device", "copying results back", "moving data on the device",
      "compiling kernels", "loading drivers, making contexts", "making and first touching buffers",
      "handing commands to the device", "noticing that the device has finished", "other OpenCL calls",
      "blocked on a device, with no stamps", "waiting for another device", "the program's own code",
      "OpenCL activity of no known kind");
  static_assert(meanings.size() == category_count);
  return meanings[static_cast<std::size_t>(category)];
}

}  // namespace cltare

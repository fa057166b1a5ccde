#include "core/tracing/source_history.h"

#include <cctype>

#include "core/model/text.h"

namespace cltare {
namespace {

constexpr std::size_t most_sources = 64;

/// The digits within a name stay, since those are no value.
std::string without_numbers(std::string_view text) {
  std::string shape;
  bool is_in_name = false;
  bool is_in_number = false;
  for (const char letter : text) {
    const bool is_part = std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
    is_in_number = is_in_number ? is_part || letter == '.' : !is_in_name && letter >= '0' && letter <= '9';
    is_in_name = is_part && !is_in_number;
    if (!is_in_number && letter != '-' && letter != '+') shape += letter;
  }
  return shape;
}

std::string excerpt(std::string_view text, std::size_t at) {
  constexpr std::size_t most_before = 30;
  const std::size_t line = at > 0 ? text.rfind('\n', at - 1) + 1 : 0;
  const std::size_t from = std::max(line, at - std::min(at, most_before));
  const std::string_view rest = text.substr(from, text.find('\n', from) - from);
  const std::string_view shown = rest.substr(0, at - from + most_before / 2);
  return (from > line ? "…" : "") + std::string(trimmed(shown)) + (shown.size() < rest.size() ? "…" : "");
}

}  // namespace

void SourceHistory::add_program(std::uint64_t handle, std::string source) {
  // PyOpenCL ends each source with a random name, so that the driver's cache never has it.
  source.resize(std::min(source.size(), source.rfind("__constant int pyopencl_defeat_cache_")));
  programs_.emplace_front(handle, std::move(source));
  if (programs_.size() > most_sources) programs_.pop_back();
}

void SourceHistory::describe(std::uint64_t program, const std::string& options, Build& build,
                             BatchBuilder& builder) {
  const auto source = std::ranges::find(programs_, program, &decltype(programs_)::value_type::first);
  if (source == programs_.end() || source->second.empty()) return;
  std::string text = options + "\n" + source->second;
  build.shape = std::hash<std::string>{}(without_numbers(text));
  const auto earlier = std::ranges::find(built_, build.shape, &Built::shape);
  if (earlier == built_.end()) {
    built_.push_front({build.shape, std::move(text)});
    if (built_.size() > most_sources) built_.pop_back();
  } else if (earlier->text != text && !std::exchange(earlier->is_quoted, true)) {
    const auto at = static_cast<std::size_t>(std::ranges::mismatch(text, earlier->text).in1 - text.begin());
    build.text_before = builder.id_of(excerpt(earlier->text, at));
    build.text_after = builder.id_of(excerpt(text, at));
  }
}

}  // namespace cltare

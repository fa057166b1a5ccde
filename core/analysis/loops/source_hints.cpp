#include "core/analysis/loops/source_hints.h"

#include "core/model/text.h"

namespace cltare {
namespace {

std::size_t indentation_of(std::string_view line) {
  return line.find_first_not_of(" \t");
}

bool begins_with_any(std::string_view line, std::initializer_list<std::string_view> words) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t}"), line.size()));
  return std::ranges::count(words, line.substr(0, line.find_first_of(" \t(:{"))) > 0;
}

bool opens_loop(std::string_view line) {
  return begins_with_any(line, {"for", "while", "do"});
}

bool is_condition(std::string_view line) {
  // A test of the call's own result is no condition for making it.
  return begins_with_any(line, {"if", "else", "elif"}) && line.find("CL_SUCCESS") == std::string_view::npos;
}

/// The nearest line above that is indented less, or nothing if the recording lacks it.
std::string_view opening_line(const Frame& frame) {
  const std::vector<std::string_view> lines = split(frame.source, '\n');
  for (std::size_t index = frame.line - frame.source_from; index-- > 0;) {
    if (indentation_of(lines[index]) < indentation_of(source_line(frame)) && trimmed(lines[index]) != "{")
      return lines[index];
  }
  return {};
}

bool lies_in_loop(const Frame& frame) {
  return !source_line(frame).empty() && (opens_loop(source_line(frame)) || opens_loop(opening_line(frame)));
}

}  // namespace

bool is_one_loop_in_source(const SiteTable& sites, SiteId a, SiteId b) {
  if (a == b || sites[a].line != sites[b].line) return false;
  for (; a != b && sites[a].line == sites[b].line; a = sites[a].caller, b = sites[b].caller) {
    if (lies_in_loop(*sites[a].frame)) return true;
  }
  const auto is_plain_call = [](const Frame& frame) {
    return !source_line(frame).empty() && !lies_in_loop(frame);
  };
  return is_plain_call(*sites[a].frame) && is_plain_call(*sites[b].frame);
}

Nesting nesting_in_source(const SiteTable& sites, SiteId rare, SiteId frequent, SiteId scope) {
  const SiteId caller = sites.common_caller(rare, frequent);
  const SiteId rare_line = sites.step_toward(caller, rare);
  const SiteId frequent_line = sites.step_toward(caller, frequent);
  const Frame& frame = *sites[rare_line].frame;
  const std::string_view text = source_line(frame);
  const std::string_view loop_text = source_line(*sites[frequent_line].frame);
  if (rare_line == caller || frequent_line == caller || text.empty() || loop_text.empty() ||
      frame.file != sites[frequent_line].frame->file) {
    return Nesting::unknown;
  }
  if (is_condition(text)) return Nesting::conditional;
  if (indentation_of(text) < indentation_of(loop_text)) return Nesting::outside_loop;
  const std::string_view opening = opening_line(frame);
  if (is_condition(opening) && opening != opening_line(*sites[frequent_line].frame))
    return Nesting::conditional;
  if (indentation_of(text) > indentation_of(loop_text)) return Nesting::unknown;
  // The two lines run equally often. So either the loop is inside the one, or a condition is inside the
  // other.
  if (sites[scope].depth < sites[frequent_line].depth) return Nesting::conditional;
  return rare_line == rare || opens_loop(loop_text) ? Nesting::outside_loop : Nesting::unknown;
}

}  // namespace cltare

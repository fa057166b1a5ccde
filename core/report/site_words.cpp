#include "core/report/site_words.h"

#include <fmt/format.h>

#include "core/model/text.h"

namespace cltare {
namespace {

std::string address_of(const Location& location) {
  return fmt::format("{}+{:#x}", location.module.empty() ? "generated code" : base_name(location.module),
                     location.offset);
}

}  // namespace

std::string site_name(const SiteTable& sites, SiteId site) {
  if (site == SiteId{}) return "";
  const Frame& frame = *sites[site].frame;
  if (frame.line > 0) return printable(fmt::format("{}:{}", base_name(frame.file), frame.line));
  if (sites[site].location->offset == 0 && frame.function.empty()) return file_of_site(sites, site);
  const std::string address = address_of(*sites[site].location);
  return printable(frame.function.empty() ? address : sites.function_name(site) + " (" + address + ")");
}

std::string file_of_site(const SiteTable& sites, SiteId site) {
  const std::string& module = sites[site].location->module;
  return module.empty() ? "-" : printable(base_name(module));
}

std::string site_with_function(const SiteTable& sites, SiteId site) {
  const Frame& frame = *sites[site].frame;
  return site_name(sites, site) +
         (frame.line == 0 || frame.function.empty() ? "" : ", in " + printable(sites.function_name(site)));
}

SiteId own_caller(const SiteTable& sites, SiteId site) {
  SiteId caller = sites[site].caller;
  while (caller != SiteId{} && !sites[caller].is_own()) caller = sites[caller].caller;
  return caller;
}

std::string site_with_caller(const SiteTable& sites, SiteId site) {
  const SiteId caller = own_caller(sites, site);
  return site_name(sites, site) + (caller != SiteId{} ? ", from " + site_name(sites, caller) : "");
}

std::string site_source(const SiteTable& sites, SiteId site) {
  return printable(replaced(source_statement(*sites[site].frame), "\t", " "));
}

std::string format_sides(const std::vector<std::uint64_t>& sides) {
  std::vector<std::string> parts(sides.size());
  std::ranges::transform(sides, parts.begin(), [](std::uint64_t side) { return std::to_string(side); });
  return parts.empty() ? "the driver's choice" : join(parts, "×");
}

std::vector<std::string> notes_on_sites(const AnalysedRun& run) {
  const auto& [recording, analysis] = run;
  if (recording.stacks_asked() == Program::Stacks::off)
    return {"Call stacks were not recorded, so there are no lines and no loops."};
  if (recording.stacks_asked() == Program::Stacks::not_offered)
    return {"This recording is from a cltare without call stacks. Trace again to get lines and loops."};
  if (recording.heartbeat && !recording.heartbeat->unknown_python.empty()) {
    return {"The frames of this Python (" + printable(recording.heartbeat->unknown_python) +
            ") can't be read, so its calls show native frames, and its loops may be miscounted. CPython 3.10 "
            "and later give Python's lines, unless they are free-threaded."};
  }
  std::vector<std::string> notes;
  if (const std::uint64_t cut = recording.heartbeat ? recording.heartbeat->cut_stacks : 0; cut > 0) {
    notes.push_back("The outer callers of " + format_count(static_cast<std::int64_t>(cut), "call stack") +
                    " are missing: they lie beyond a coroutine's start, code without unwind tables, or a "
                    "very deep stack.");
  }
  if (recording.heartbeat && recording.heartbeat->dropped_stacks > 0) {
    notes.emplace_back(
        "The program has more different call stacks than cltare keeps, so calls from the later ones have no "
        "line. Record a part of the run, with `cltare trace --after --for`.");
  }
  // The sites come longest first, so these name the file that matters most. A short one, such as a library's
  // cleaning up at exit, is not worth a note.
  const auto first_where = [&](auto test) -> const Site* {
    constexpr double least_share_of_longest = 0.01;
    const std::vector<SiteTotal>& all = analysis.by_site.sites;
    const auto found = std::ranges::find_if(all, [&](const SiteTotal& one) {
      return test(*analysis.sites[one.site].frame) &&
             fraction(one.budget.wall(), all[0].budget.wall()) >= least_share_of_longest;
    });
    return found != all.end() ? &analysis.sites[found->site] : nullptr;
  };
  if (const Site* site = first_where([](const Frame& frame) { return frame.line == 0; })) {
    const bool is_own = !site->frame->is_library && !site->location->module.empty();
    notes.push_back(
        fmt::format("Some calls show only a function or an address, since {} has no debug information. To "
                    "get lines, compile {} with -g and don't strip it. It can stay optimised.",
                    is_own ? printable(base_name(site->location->module)) : "the code that made them",
                    is_own ? "it" : "the program"));
  }
  if (const Site* site = first_where([](const Frame& frame) { return frame.is_source_newer; })) {
    notes.push_back(printable(base_name(site->frame->file)) +
                    " was changed after the program was built, so the text that is shown for its lines may "
                    "be another line's.");
  }
  return notes;
}

}  // namespace cltare

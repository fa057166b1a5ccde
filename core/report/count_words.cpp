#include "core/report/count_words.h"

#include <fmt/format.h>

#include "core/model/text.h"
#include "core/report/table.h"

namespace cltare {
namespace {

std::string code_in_prose(const std::string& code) {
  return shortened(printable(code), 60);
}

std::string format_step(std::int64_t stride) {
  return format_bytes(std::abs(static_cast<double>(stride)));
}

KernelAdvice for_stride(const DeviceInfo& device, KernelCause::Kind kind, const CountedAccess& access) {
  using enum KernelCause::Kind;
  const std::optional<std::int64_t> stride = effective_stride(access, device);
  constexpr auto verbs = word_list("read", "write", "read and write");
  KernelAdvice words{"strided-access"};
  words.evidence = fmt::format(
      "In {}, {} {} {}, and so use {} of the bytes that {} moves for them.", code_in_prose(access.text),
      follows_loop(access, device) ? "the turns of a work-item's loop" : "neighbouring work-items",
      verbs.at(static_cast<std::size_t>(access.kind)),
      stride ? format_step(*stride) + " apart" : "scattered places",
      format_percent(used_share(access, device)), device.is_processor() ? "the cache" : "each request");
  words.condition = "That needs all other users of this data to follow its new order.";
  const auto advise = [&](std::string_view remedy, const char* action, const char* advice) {
    words.remedy = remedy;
    words.action = action;
    words.advice = advice;
  };
  if (kind == struct_fields) {
    advise(
        "split-fields", "Give each field its own array",
        "Store what this line uses in a row, with one array for each field in place of an array of structs.");
  } else if (kind == row_each) {
    advise("interleave", "Let neighbours use neighbouring elements",
           "Store the array transposed, or let a whole work-group share each row and add up its parts.");
  } else if (kind == column_walk) {
    advise("walk-rows", "Let each work-item walk along a row",
           "A CPU runs one work-item's whole loop before the next. Store the array transposed, or give each "
           "work-item one stretch of it. A GPU wants the opposite.");
  } else if (kind == gather) {
    advise("order-data", "Put the data in the order of its use",
           "Sort the indexes or the data, so that neighbouring work-items use nearby elements.");
  } else {
    advise("swap-indexes", "Let dimension 0 walk along a row",
           "Put get_global_id(0) into the index that steps by one element, and swap the launch's global size "
           "to match. If other "
           "accesses need it where it is, as in a transpose, pass a tile through local memory.");
    words.condition = "That needs each element to get the same work as before.";
  }
  constexpr std::int64_t crowding_pitch = 1024;
  if (device.is_processor() && stride && *stride % crowding_pitch == 0)
    words.advice += " Padding each row by 64 bytes may help too, since few lines fit a cache at this pitch.";
  return words;
}

KernelAdvice for_math(const CostlyOperation& operation, const DeviceInfo& device) {
  using enum CostlyOperation::Kind;
  const std::string evidence = fmt::format(
      "{} is worked out {} times, and takes many instructions each time{}.", code_in_prose(operation.text),
      format_tally(operation.count), operation.is_double ? ", in double precision" : "");
  if (operation.kind == integer_division) {
    return {"costly-math",
            "constant-divisor",
            "Divide by a constant",
            evidence,
            "Give the divisor to the build with -D, so that the compiler can multiply instead.",
            "That needs a divisor that is known at the build."};
  }
  // A CPU's native_ functions are often the ordinary ones.
  std::string advice = device.is_processor()
                           ? "Work it out once if it repeats, or use a short polynomial or a table."
                           : "Work it out once if it repeats, or try the function's native_ form.";
  if (operation.kind == division)
    advice = "Where a divisor repeats, multiply by its reciprocal. For 1 / sqrt, use rsqrt.";
  if (operation.kind == power) advice = "For a small whole power, multiply. " + advice;
  if (operation.is_double) advice += " Write 0.5f for 0.5, if a float will do.";
  return {"costly-math", "cheaper-math", "Use cheaper maths",
          evidence,      advice,         "That changes the rounding, so have cltare check your edit."};
}

}  // namespace

KernelAdvice advice_for_cause(const Inspection& inspection, const KernelCounts& counts,
                              const KernelCause& cause) {
  using enum KernelCause::Kind;
  const CountedAccess* access = cause.access;
  switch (cause.kind) {
    case crowded_pitch:
      return {"strided-access",
              "pad-rows",
              "Pad the rows and the planes",
              fmt::format("{} is one of about {:.0f} places that a work-item uses at multiples of 4 KiB from "
                          "each other. A CPU's cache can't hold that many.",
                          code_in_prose(access->text), access->crowding),
              "Make each row or plane 64 bytes longer, so that its size is no power of two.",
              "That needs all other users of this data to follow its new order."};
    case contended_atomics:
      return {
          "contended-atomics",
          "fewer-atomics",
          "Use fewer atomics",
          fmt::format("{} runs {} times on {}, where the work-items must take turns.",
                      code_in_prose(access->text), format_tally(access->count),
                      access->distinct_bytes <= access->bytes
                          ? "one address"
                          : "about " + format_tally(access->distinct_bytes / access->bytes) + " addresses"),
          "Add up in a private variable or in local memory first, and make one atomic call for many items.",
          "That needs an operation whose order doesn't matter, and whose old value isn't needed at once."};
    case bank_conflicts:
      return {
          "bank-conflicts",
          "pad-local-array",
          "Avoid the bank conflicts",
          fmt::format(
              "In {}, {:.0f} neighbouring work-items use the same bank of local memory, and so take turns.",
              code_in_prose(access->text), access->bank_turns),
          "Make the array's rows one element longer, or index it so that neighbours use neighbouring "
          "elements.",
          "That needs room in local memory, and all indexes into the array to follow."};
    case register_spill:
      return {"register-spill",
              "less-private-memory",
              "Keep less in private arrays",
              fmt::format("Each work-item keeps {} in slow memory, and {} probably goes there, {} times.",
                          format_bytes(static_cast<double>(inspection.launch.private_bytes)),
                          code_in_prose(cause.operation->text), format_tally(cause.operation->count)),
              "Make the array's indexes constants, as by unrolling its loops, or move it to local memory.",
              "That needs an array that fits the registers or local memory."};
    case costly_math: return for_math(*cause.operation, inspection.device);
    case double_precision:
      return {"double-precision",
              "use-floats",
              "Use floats",
              fmt::format("This line does {} operations on doubles.", format_tally(cause.line->double_flops)),
              "Use float where it is exact enough, and write 0.5f for 0.5.",
              "That keeps 7 digits of 16, so have cltare check your edit."};
    case idle_items:
      return {
          "idle-work-items",
          "launch-fewer",
          "Launch fewer work-items",
          format_percent(counts.idle_items) + " of the work-items touch no global memory.",
          "Launch only as many as pass this line's test, rounded up to whole work-groups. Keep the test.",
          "That needs the busy work-items to lie together, and the kernel not to depend on the global size."};
    case idle_lanes:
      return {"idle-work-items",
              "share-work",
              "Share this work among the group",
              fmt::format(
                  "Only {:.0f} of 32 neighbouring work-items run this line, and the others wait for them.",
                  cause.line->executions.value_or(0) / cause.line->warp_executions),
              "Give each work-item of the group a part of it, or give the work to neighbours rather than to "
              "every nth.",
              "That needs work whose parts don't wait for each other."};
    case few_items:
      return {
          "work-size",
          "more-work-items",
          "Spread the work over more work-items",
          fmt::format("{} of {} can't keep {} compute units busy.", format_count(counts.groups, "work-group"),
                      format_count(counts.group_items, "work-item"), inspection.device.compute_units),
          "Give each work-item less to do, as by sharing its loop among a work-group.",
          "That needs work whose parts don't wait for each other."};
    default: return for_stride(inspection.device, cause.kind, *access);
  }
}

KeyFigure figure_of_limit(const Roofline& roofline, const KernelVerdict& verdict,
                          const DeviceLimits& limits) {
  constexpr auto names = word_list("Memory", "Arithmetic", "Too little work", "No single thing");
  const bool is_memory = roofline.memory_share > roofline.arithmetic_share;
  const std::string limit = is_memory ? "memory's " + format_number(limits.gbps) + " GB/s"
                                      : "device's " + format_number(roofline.peak_gflops) + " GFLOP/s";
  KeyFigure figure{"What limits it", std::string(names.at(static_cast<std::size_t>(verdict.limit))),
                   "it reaches " + format_percent(roofline.share()) + " of the " + limit};
  if (verdict.limit == KernelVerdict::Limit::memory && !roofline.is_near_limit())
    figure.value = "Memory access";
  if (verdict.limit == (is_memory ? KernelVerdict::Limit::arithmetic : KernelVerdict::Limit::memory))
    figure.detail = "it reaches " + format_percent(roofline.share()) + " of what this device can do";
  if (is_memory && roofline.memory_share > 1.1)
    figure.detail = "its data stays in a cache, and so beats the " + limit;
  return figure;
}

std::vector<const CountedLine*> busiest_lines(const KernelCounts& counts, const KernelVerdict& verdict,
                                              std::size_t most_rows, std::size_t accesses_each) {
  const auto weight_of = [](const CountedLine& line) {
    if (line.accesses.empty()) return 1;
    return std::ranges::min(line.accesses, {}, &CountedAccess::space).space == CountedAccess::Space::local
               ? 5
               : 25;
  };
  std::vector<const CountedLine*> lines;
  lines.reserve(counts.lines.size());
  for (const CountedLine& line : counts.lines) lines.push_back(&line);
  std::ranges::stable_sort(lines, {}, [&](const CountedLine* line) {
    const auto blamed =
        std::ranges::find(verdict.findings, line, &KernelFinding::line) - verdict.findings.begin();
    return std::tuple(blamed, -line->executions.value_or(0) * weight_of(*line));
  });
  std::size_t rows = 0;
  std::size_t kept = 0;
  while (kept < lines.size() &&
         (rows += 1 + std::min(lines[kept]->accesses.size(), accesses_each)) <= most_rows)
    ++kept;
  lines.resize(std::min(std::max<std::size_t>(kept, 1), lines.size()));
  std::ranges::sort(lines);
  return lines;
}

std::string place_of(const CountedLine& line) {
  return (line.file.empty() ? "line " : printable(base_name(line.file)) + ":") + std::to_string(line.line);
}

std::string format_tally(double count) {
  if (!(count >= 1e5)) return format_fixed(count, 0);
  constexpr auto prefixes = word_list("k", "M", "G", "T");
  std::size_t prefix = 0;
  for (count /= 1000; count >= 999.5 && prefix + 1 < prefixes.size(); count /= 1000) ++prefix;
  return format_number(count) + " " + std::string(prefixes.at(prefix));
}

std::string describe_kind(const CountedAccess& access) {
  const std::string kind = replaced(std::string(word(access.kind)), "-", " and ");
  return access.space == CountedAccess::Space::global ? kind : std::string(word(access.space)) + " " + kind;
}

std::string describe_pattern(const CountedAccess& access, const DeviceInfo& device) {
  const std::optional<std::int64_t> stride = effective_stride(access, device);
  const std::string whose = follows_loop(access, device) ? "turns " : "";
  if (!stride && access.neighbours.size() < 2)
    return access.space == CountedAccess::Space::image ? "" : "alone";
  if (!stride) return whose + (access.sectors < 2 * access.least_sectors ? "close together" : "scattered");
  if (*stride == 0) return "one address";
  return whose + (std::abs(static_cast<double>(*stride)) == access.bytes ? "in a row"
                                                                         : format_step(*stride) + " apart");
}

std::string describe_use(const CountedAccess& access, const KernelCounts& counts, const DeviceInfo& device) {
  if (access.space == CountedAccess::Space::local)
    return access.bank_turns >= 1.5 && !device.is_processor()
               ? fmt::format("{:.0f} to a bank", access.bank_turns)
               : "";
  if (access.space == CountedAccess::Space::image) return "";
  if (used_share(access, device) <= 0.5 && is_hidden_by_cache(access, counts, device)) return "cached";
  return effective_stride(access, device) == 0 ? "shared" : format_percent(used_share(access, device));
}

std::string describe_sample(const KernelCounts& counts) {
  return counts.counted_groups == counts.groups
             ? "Counted in all work-groups."
             : fmt::format("Counted in {} of {} work-groups, and scaled up.", counts.counted_groups,
                           counts.groups);
}

}  // namespace cltare

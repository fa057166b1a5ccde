// The words for findings about compiling and starting.
#include "core/report/wording.h"

namespace cltare {

FindingWords Wording::operator()(const evidence::LaunchTimeCompile& seen) const {
  constexpr double least_share_to_mention = 0.005;
  const Nanos rest = seen.time - seen.compute - seen.compile;
  std::vector<std::string> others;
  for (const auto& [kernel, time] : seen.others)
    others.push_back(printable(kernel) + " " + format_duration(time));
  return {
      "A compile hides in the first launch",
      fmt::format(
          "On {}, the first launch of {} took {} from enqueue to result = {} kernel + {} hidden "
          "compile{}{}. The driver compiled at launch {}, {} in all, with {} for a new work size.{}",
          name(seen.device), printable(seen.kernel), format_duration(seen.time),
          format_duration(seen.compute), format_duration(seen.compile),
          fraction(rest, seen.time) >= least_share_to_mention ? " + " + format_duration(rest) + " other" : "",
          seen.later_time ? "; later ones take " + format_duration(*seen.later_time) : "",
          how_often(seen.compiles), cost(), format_count(seen.recompiles, "recompile"),
          others.empty() ? "" : " Other kernels' compiles: " + join(others, ", ") + "."),
      facts("device", id(seen.device), "kernel", seen.kernel, "launch_ns", seen.time, "compute_ns",
            seen.compute, "compile_ns", seen.compile, "later_launch_ns", seen.later_time, "compiles",
            seen.compiles, "recompiles", seen.recompiles),
      advises(Remedy::one_group_size)
          ? RemedyWords{"Keep one work-group size",
                        "Fix the local size and pad the grid to it, so that a new size compiles nothing. "
                        "Guard the kernel's loads and stores past the true size.",
                        "larger_groups", "That is safe only if the kernel doesn't count on its group's size."}
          : RemedyWords{
                is_job_ ? "Launch once before timing" : "Keep the compiled kernels",
                "Keep the driver's cache between runs, which spares later ones this, and launch each kernel "
                "once before you time it."}};
}

FindingWords Wording::operator()(const evidence::RepeatedBuild& seen) const {
  return {"The same program is built again",
          fmt::format("{} had the same source, options and devices as an earlier one, and took {}.",
                      format_count(seen.repeats, "build"), cost()),
          facts("builds", seen.repeats),
          {"Build each program once",
           "Build each program once, and keep it and its context for as long as you use its kernels.",
           "build_once"}};
}

FindingWords Wording::operator()(const evidence::ChangingSource& seen) const {
  return {"A changing number is built into the source",
          fmt::format("{} builds differ only in their numbers, so no cache can spare them. One has “{}”, and "
                      "the next “{}”. Compiling again took {}.",
                      seen.builds, printable(seen.before), printable(seen.after), cost()),
          facts("builds", seen.builds, "before", seen.before, "after", seen.after),
          {"Pass the value as an argument",
           "Build the program once, and give the kernel that value with clSetKernelArg.", "value_as_argument",
           "That needs a value which the compiler can do without, unlike an array's size. The kernel may "
           "then run slower."}};
}

FindingWords Wording::operator()(const evidence::SlowBuild& seen) const {
  const char* second_run = "Whether a second run will be spared it is not known: run it again to see.";
  if (seen.is_cached == true)
    second_run = "A cache was written to meanwhile, so a second run should be spared it.";
  if (seen.is_cached == false)
    second_run =
        "No driver added to a cache that cltare knows, so a second run will probably not be spared it.";
  RemedyWords remedy{
      "Cache the built program",
      "Save the binary that clGetProgramInfo gives, and in later runs load it with "
      "clCreateProgramWithBinary. Build only the kernels that you use.",
      "binary", "That holds only while the source, the options, the device and the driver stay the same."};
  if (advises(Remedy::keep_cache)) {
    remedy = {
        "Keep the driver's cache",
        seen.is_cached == true
            ? "Keep the driver's cache between runs, which a container or a CI job may not do. Or save the "
              "binary that clGetProgramInfo gives, and load that."
            : "The driver compiles even these binaries, so see that its cache is turned on, and large "
              "enough."};
  }
  return {fmt::format("Compiling takes {} of the run", format_percent(fraction(finding_.cost, seen.wall))),
          fmt::format("{} took {} of the run's {}. {}", format_count(seen.builds, "build"), cost(),
                      format_duration(seen.wall), second_run),
          facts("builds", seen.builds, "longest_ns", seen.longest, "wall_ns", seen.wall, "cached",
                seen.is_cached),
          remedy};
}

FindingWords Wording::operator()(const evidence::RepeatedKernel& seen) const {
  return {
      "The same kernel is made again and again",
      fmt::format(
          "clCreateKernel made a kernel that the thread had made before {}, most often {}, and that took {}.",
          how_often(seen.repeats), printable(seen.kernel), cost()),
      facts("kernel", seen.kernel, "repeats", seen.repeats),
      {"Make each kernel once",
       std::string("Make each kernel once, before the loop, and only set its arguments inside. In PyOpenCL, "
                   "each use of program.name makes a new one.") +
           (recording_.threads.size() > 1
                ? " Keep one for each thread, since threads can't share a kernel's arguments."
                : ""),
       "kernel_once"}};
}

FindingWords Wording::operator()(const evidence::FirstRunCost& seen) const {
  const bool compiles = seen.cause == Category::compile;
  FindingWords words{
      "The first iteration is much slower",
      fmt::format("The {} took {}, which is {} more than a later one ({}), led by {} ({}).",
                  seen.is_loop ? "loop's first iteration" : "first result", format_duration(seen.first),
                  cost(), format_duration(seen.later), segment_name(seen.cause, false),
                  format_duration(seen.cause_time)),
      facts("first_ns", seen.first, "later_ns", seen.later, "cause", word(seen.cause), "cause_ns",
            seen.cause_time, "iterations", seen.iterations),
      {"Warm up before timing",
       "Run one iteration before you start your clock, or leave the first out of an average."}};
  if (advises(Remedy::keep_cache)) {
    words.remedy = {
        "Cache the built program",
        "That is compiling, which a driver's cache or a saved binary spares a later run. Leave the first "
        "iteration out of an average."};
  }
  if (seen.is_loop) return words;
  words.title = "The first run pays for setting up";
  words.message += fmt::format(
      " That falls under a tenth of the total after {} iterations.{}", seen.iterations,
      recording_.split_choice ? " The first had equal shares, and later ones the chosen split." : "");
  words.remedy = {compiles ? "Compile once, and keep it" : "Set up once, and keep it",
                  "Make the context, the program and the buffers once and reuse them, and leave the first "
                  "run out of benchmarks."};
  return words;
}

}  // namespace cltare

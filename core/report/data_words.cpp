// The words for findings about transfers, buffers and the cost of commands.
#include "core/report/site_words.h"
#include "core/report/wording.h"

namespace cltare {
namespace {

using evidence::DeviceLoad;

/// "2.75 ms (94%) of each iteration".
std::string describe_share(const DeviceLoad& load, Nanos time) {
  return fmt::format("{} ({}) of {}", format_duration(time), format_percent(fraction(time, load.wall)),
                     load.is_iteration ? "each iteration" : "the time spent on that device's commands");
}

}  // namespace

RemedyWords Wording::for_host_step() {
  return {"Move the host's step to the device",
          "Each iteration downloads data, and then uploads from the same memory. Leave the data on the "
          "device, and do any work on it in between in a kernel.",
          "on_device",
          "That needs a step which a kernel can do, and whose result your code doesn't need at once."};
}

/// "Moving 12.0 MiB to and from X takes 2.75 ms (94%) of each iteration, at 4.57 GB/s".
std::string Wording::describe_transfers(const DeviceLoad& load) const {
  constexpr double least_share_to_mention = 0.05;
  const Nanos hidden = load.hidden_transfers;
  return fmt::format("Moving {} to and from {} takes {}{}, at {} GB/s", format_bytes(load.bytes),
                     name(load.device), describe_share(load, load.transfers),
                     fraction(hidden, load.transfers) > least_share_to_mention
                         ? ", and " + format_duration(hidden) + " more beside compute"
                         : "",
                     format_number(load.bytes / static_cast<double>(load.transfers + hidden)));
}

RemedyWords Wording::for_transfers(const DeviceLoad& load) const {
  if (advises(Remedy::step_on_device)) return for_host_step();
  const bool has_pointers = recording_.has_called(ApiFunction::clEnqueueMemcpyINTEL);
  Transfer mode = Transfer::resident;
  RemedyWords remedy{
      "Keep the data on the device",
      "Do more work for each byte that you move, or keep data on the device between kernels.",
      load.is_mostly_upload ? "fewer_writes" : "fewer_reads",
      "That is safe only for data that hasn't changed, or that your code doesn't need at once."};
  if (advises(Remedy::map)) {
    mode = Transfer::mapped;
    remedy = {"Map the buffers, don't copy",
              has_pointers
                  ? "This device shares the host's memory, so give kernels shared or host allocations "
                    "(clSharedMemAllocINTEL, sycl::malloc_shared) instead of copying."
                  : "This device shares the host's memory, so map its buffers (clEnqueueMapBuffer) instead "
                    "of copying them.",
              load.is_mostly_upload ? "map_to_write" : "map_to_read",
              "That gains only if your code can fill and read the data in that memory, and needs no copy of "
              "its own."};
  } else if (advises(Remedy::pin)) {
    mode = Transfer::pinned;
    remedy = {
        "Copy from pinned memory",
        has_pointers
            ? "Copy from pinned memory, which is a host allocation (clHostMemAllocINTEL, sycl::malloc_host)."
            : "Copy from pinned memory, which is a mapped CL_MEM_ALLOC_HOST_PTR buffer.",
        load.is_mostly_upload ? "pin_to_write" : "pin_to_read"};
  }
  if (!is_job_ && !advises(Remedy::move_less))
    remedy.advice += " If only a part of the data is needed, move only that.";
  if (const Plan* job = recording_.job()) {
    remedy.advice += fmt::format(" The {} transfer does that here.", word(mode));
    if (job->transfer != mode) remedy.change = {.transfer = mode};
  }
  return remedy;
}

FindingWords Wording::with_load(const DeviceLoad& load, FindingWords words) const {
  if (!load.call.empty()) {
    words.message +=
        fmt::format(" The most goes to {} of {}.", format_count(load.calls, "call"), printable(load.call));
    words.evidence.splice(words.evidence.end(), facts("call", load.call, "calls", load.calls));
  }
  words.evidence.splice(words.evidence.begin(),
                        facts("device", id(load.device), "per_iteration", load.is_iteration, "wall_ns",
                              load.wall, "compute_ns", load.compute, "transfer_ns", load.transfers,
                              "hidden_copy_ns", load.hidden_transfers, "bytes", as_count(load.bytes)));
  return words;
}

FindingWords Wording::operator()(const evidence::TransferBound& seen) const {
  return with_load(seen.load, {name(seen.load.device) + " copies longer than it computes",
                               fmt::format("{}, while computing takes {}.", describe_transfers(seen.load),
                                           format_duration(seen.load.compute)),
                               {},
                               for_transfers(seen.load)});
}

FindingWords Wording::operator()(const evidence::PageableTransfer& seen) const {
  const DeviceLoad& load = seen.load;
  const bool shares_memory = recording_.devices[load.device].shares_host_memory;
  return with_load(load,
                   {shares_memory ? name(load.device) + " copies memory that it shares"
                                  : "The driver stages pageable memory",
                    fmt::format("{},{} from {}.", describe_transfers(load),
                                seen.pageable < load.transfers
                                    ? " " + format_percent(fraction(seen.pageable, load.transfers)) + " of it"
                                    : "",
                                shares_memory ? "one part of the host's memory to another"
                                              : "pageable memory that the driver has to stage"),
                    facts("pageable_ns", seen.pageable), for_transfers(load)});
}

FindingWords Wording::operator()(const evidence::LaunchBound& seen) const {
  const DeviceLoad& load = seen.load;
  RemedyWords remedy{"Give each launch more work",
                     "Give each of these commands more to do, as with a larger problem or several at once, "
                     "or do work this small on the host."};
  if (advises(Remedy::remove_markers)) {
    remedy = {"Remove needless markers",
              "Remove those markers or barriers. An in-order queue keeps its order without them.",
              "no_markers"};
  } else if (advises(Remedy::join_launches)) {
    remedy = {"Make fewer, larger launches",
              "Cover the work of many launches, such as all rows, with one grid.", "one_launch",
              "That is safe only if no launch reads what an earlier one wrote."};
  }
  return with_load(
      load,
      {seen.is_for_markers ? "Markers take longer than computing" : "Launching takes longer than computing",
       fmt::format("Handing commands to {} and hearing back{} takes {}, while computing takes {}.",
                   name(load.device),
                   seen.counts_transfers ? ", with transfers of only " + format_bytes(load.bytes_at_once) +
                                               (load.is_iteration ? "," : " on average,")
                                         : "",
                   describe_share(load, seen.fixed_costs), format_duration(load.compute)),
       facts("launching_ns", seen.fixed_costs), remedy});
}

FindingWords Wording::operator()(const evidence::SmallTransfers& seen) const {
  const std::string each = format_bytes(seen.bytes / static_cast<double>(seen.count));
  const char* verb = seen.is_upload ? "write" : "read";
  const std::string transfers = format_count(seen.count, verb) + " of " + each;
  FindingWords words{
      transfers + " are nearly all fixed cost",
      fmt::format("{} took {}, or {} each. At that size the time goes to the command, not to its bytes.",
                  transfers, format_duration(seen.time), format_duration(seen.time / seen.count)),
      facts("direction", word(seen.is_upload ? Category::upload : Category::download), "count", seen.count,
            "bytes", as_count(seen.bytes), "each_iteration", seen.is_each_iteration),
      {fmt::format("Don't block on each {}", verb),
       fmt::format(
           "Pass CL_FALSE, give each {} host memory of its own, and wait once before you touch that again.",
           verb),
       seen.is_upload ? "no_blocking" : ""}};
  if (seen.is_each_iteration) {
    words.title = fmt::format("Each iteration waits to {} {}", verb, each);
    words.message =
        fmt::format("Each of {} blocked until the device had run empty, and that cost {} with the restarts.",
                    transfers, format_duration(seen.time));
  }
  if (finding_.cost > seen.time)
    words.message += " The same at other lines took " + format_duration(finding_.cost - seen.time) + ".";
  if (advises(Remedy::step_on_device)) {
    words.remedy = for_host_step();
  } else if (advises(Remedy::upload_as_argument)) {
    words.remedy = {"Pass it as an argument",
                    "Pass the values as a kernel's argument, which needs no transfer.", "as_argument"};
  } else if (advises(Remedy::read_less_often)) {
    words.remedy = {
        "Read the result less often",
        "Read it only now and then, or keep each iteration's value in a buffer and read them together.",
        "read_seldom",
        "That is safe only if the next iteration doesn't need the value, and if a few more iterations after "
        "the last do no harm. If it does need it, let the next kernel take it from the buffer."};
  } else if (advises(Remedy::merge_transfers)) {
    words.remedy = seen.is_upload
                       ? RemedyWords{"Write it all at once",
                                     "Gather the pieces on the host and send them in one write. "
                                     "clEnqueueWriteBufferRect takes rows that lie apart.",
                                     "one_write"}
                       : RemedyWords{"Read it all at once",
                                     "Fetch all the pieces in one read, and pick them apart on the host. "
                                     "clEnqueueReadBufferRect takes rows that lie apart.",
                                     "one_read"};
  }
  return words;
}

FindingWords Wording::operator()(const evidence::RepeatedTransfer& seen) const {
  const std::string bytes = format_bytes(static_cast<double>(seen.bytes));
  const std::string where = seen.places > 1 && !seen.makes_buffers
                                ? fmt::format("to {} different places", seen.places)
                                : "to the device";
  FindingWords words{fmt::format("The same {} is sent {}", bytes, how_often(seen.count)),
                     fmt::format("The same {} went {} {}.", bytes,
                                 seen.makes_buffers ? "into a new buffer" : where, how_often(seen.count)),
                     facts("round_trip", seen.is_round_trip, "count", seen.count, "compared", seen.compared,
                           "bytes", as_count(seen.bytes), "places", seen.places),
                     {"Upload it once",
                      "Upload it once, before the loop, into a buffer that you keep for it.", "upload_once"}};
  if (advises(Remedy::restore_on_device)) {
    words.remedy = {
        seen.places > 1 ? "Copy it on the device" : "Restore it on the device",
        "Keep a copy in a buffer of its own, and use clEnqueueCopyBuffer in place of each upload. For one "
        "repeated value, clEnqueueFillBuffer needs no copy.",
        "restore_on_device"};
  }
  if (seen.is_round_trip) {
    words.title = bytes + " is read back only to be sent again";
    words.message =
        fmt::format("{} was read back and then sent again unchanged, {}.", bytes, how_often(seen.count));
    words.remedy =
        advises(Remedy::leave_on_device)
            ? RemedyWords{"Leave the data on the device",
                          "Drop the upload and the read, since the buffer still has that data. If the loop's "
                          "first upload brings the starting data, move that one in front of the loop.",
                          "stay_on_device"}
            : RemedyWords{"Copy it on the device",
                          "In place of the read and the upload, copy the data with clEnqueueCopyBuffer.",
                          "copy_on_device"};
    if (advises(Remedy::restore_on_device)) {
      words.remedy = {"Save and restore it on the device",
                      "The buffer may change in between. So copy the data to a spare buffer in place of the "
                      "read, and from there in place of the upload, with clEnqueueCopyBuffer.",
                      "save_on_device"};
    }
    if (finding_.doubt == Hazard::host_looks)
      words.remedy.condition = "Keep the read if your code looks at the data.";
  }
  // The cost and the saving cover the lines that were joined with this one.
  const std::size_t own_sites = seen.is_round_trip ? 2 : 1;
  words.message += finding_.sites.size() > own_sites
                       ? " With other repeats, as at " + site_name(sites_, finding_.sites[own_sites]) +
                             ", those transfers took " + cost() + "."
                       : " Those transfers took " + cost() + ".";
  if (seen.compared < seen.count)
    words.remedy.advice += " Keep the very first upload as it is, since that was not compared.";
  return words;
}

FindingWords Wording::operator()(const evidence::RepeatedAllocation& seen) const {
  RemedyWords remedy{
      "Make the buffers once",
      is_python(sites_, finding_.site())
          ? "Make the arrays once and update them in place, since each array expression makes new ones. Or "
            "give them a memory pool, which their temporaries then use too."
          : "Make as many buffers as are in use at once, before the loop, and reuse them. Clear one first if "
            "a kernel counts on zeros.",
      "buffer_once"};
  if (advises(Remedy::refill_buffer)) {
    remedy = {"Keep the buffers, and refill them",
              "Make as many buffers as are in use at once, before the loop, and write each turn's data into "
              "one with clEnqueueWriteBuffer.",
              "refill_buffer",
              finding_.doubt == Hazard::host_looks
                  ? "Such a buffer no longer is your own array, so read back what kernels write to it."
                  : ""};
  }
  return {
      "Buffers are made again and again",
      fmt::format("{} buffers were made in place of ones just released, {} of them of {}. That took {}{}.",
                  seen.repeats, seen.of_that_size == seen.repeats ? "all" : std::to_string(seen.of_that_size),
                  format_bytes(static_cast<double>(seen.commonest_bytes)), cost(),
                  seen.first_touch > 0 ? ", of which an inferred " + format_duration(seen.first_touch) +
                                             " hides in the commands that first touch their memory"
                                       : ""),
      facts("buffers", seen.repeats, "bytes", as_count(seen.commonest_bytes), "buffers_of_that_size",
            seen.of_that_size, "first_touch_ns", seen.first_touch),
      remedy};
}

FindingWords Wording::operator()(const evidence::Leak& seen) const {
  return {fmt::format("The program leaks {}s", word(seen.object)),
          fmt::format("The number of live {}s grew throughout the run, and {} were never released.",
                      word(seen.object), seen.unreleased),
          facts("object", word(seen.object), "unreleased", seen.unreleased),
          {"Release each " + std::string(word(seen.object)),
           fmt::format("Call {} for each one that you are done with{}.", release_function(seen.object),
                       seen.object == ObjectKind::event ? ", or ask for no event" : "")}};
}

}  // namespace cltare

// Latency and bandwidth against size.
#include <fmt/format.h>

#include <algorithm>

#include "core/model/operations.h"
#include "core/model/text.h"
#include "core/study/kinds.h"

namespace cltare::studies {
namespace {

using operations::timed_transfers;
using operations::transfer_name;

constexpr std::uint64_t least_bytes = 4;

std::uint64_t room_for(const Bench& bench, const DeviceInfo& device) {
  const auto asked = static_cast<std::uint64_t>(bench.info().largest);
  // Each device's engine keeps up to four buffers of this size in the host's memory.
  const std::uint64_t limit = std::min({device.largest_buffer_bytes, device.memory_bytes / 2,
                                        bench.host_memory() / 6 / bench.info().devices.size()});
  return std::min(asked > 0 ? asked : std::uint64_t{1} << 30, limit >> 20 > 0 ? limit >> 20 << 20 : limit);
}

void explore_transfer(Bench& bench) {
  for (std::uint64_t bytes = least_bytes; bytes / 4 < largest_side; bytes *= 4) {
    for (const DeviceInfo& device : bench.info().devices) {
      const std::uint64_t room = room_for(bench, device);
      if (bytes / 4 >= room) continue;
      Probe probe = bench.probe_of(Probe::Kind::transfer, device);
      probe.bytes = std::min(bytes, room);
      probe.room = room;
      bench.measure(probe);
    }
  }
}

/// A copy both reads and writes the device's memory, so its bytes count twice.
double gbps(const Measured& point, std::string_view operation, Nanos time) {
  return (operation == operations::copy ? 2 : 1) * static_cast<double>(point.probe->bytes) /
         static_cast<double>(std::max<Nanos>(time, 1));
}

std::string format_size_of(const Measured& point) {
  return format_bytes(static_cast<double>(point.probe->bytes));
}

/// To the points, both charts and two columns of the table, which has a row for each size.
void add_operation(const Series& series, const std::string& operation, const Curve& blank, Table& table,
                   StudyResult& result) {
  Curve bandwidth = blank;
  Curve latency = blank;
  table.header.insert(table.header.end(), {operation.substr(operation.find(' ') + 1), "GB/s"});
  for (std::size_t row = 0; row < series.size(); ++row) {
    const Measured& point = *series[row];
    const Estimate time = point.time_of(operation);
    if (time.samples == 0) continue;
    const auto bytes = static_cast<double>(point.probe->bytes);
    const double rate = gbps(point, operation, time.median);
    const std::string text = fmt::format("{} of {}: {}, {} GB/s", operation, format_size_of(point),
                                         format_estimate(time), format_number(rate));
    result.points.push_back({point.device().id + " " + operation,
                             static_cast<std::int64_t>(point.probe->bytes),
                             operation,
                             time,
                             {{"gbps", rate}}});
    bandwidth.dots.push_back(
        {bytes, rate, gbps(point, operation, time.high), gbps(point, operation, time.low), text});
    latency.dots.push_back({bytes, static_cast<double>(time.median), static_cast<double>(time.low),
                            static_cast<double>(time.high), text});
    table.rows[row].insert(table.rows[row].end(), {{format_estimate(time)}, {format_number(rate)}});
  }
  result.views.back().charts[0].curves.push_back(std::move(bandwidth));
  result.views.back().charts[1].curves.push_back(std::move(latency));
}

void add_bandwidths(const Series& series, StudyResult& result) {
  const std::string name = series.front()->device_name();
  const Axis bytes{"size", Axis::Unit::bytes, true};
  result.views.push_back({name, {{"Bandwidth", bytes, {"GB/s"}}, {"Time", bytes, time_axis("time", true)}}});
  const auto new_table = [&](const std::string& title) {
    Table table{name + ": " + title, {"size"}};
    for (const Measured* point : series) table.rows.push_back({{format_size_of(*point)}});
    return table;
  };
  for (const std::string_view direction : {operations::upload, operations::download}) {
    Table table = new_table(std::string(direction));
    const auto style = direction == operations::upload ? Curve::Style::solid : Curve::Style::dashed;
    for (std::size_t colour = 0; colour < timed_transfers.size(); ++colour) {
      const std::string operation = transfer_name(direction, timed_transfers[colour]);
      add_operation(series, operation, {operation, colour, style}, table, result);
    }
    result.tables.push_back(std::move(table));
  }
  Table table = new_table("copy within the device, counting each byte as read and as written");
  add_operation(series, std::string(operations::copy), {"copy within the device", timed_transfers.size()},
                table, result);
  std::erase_if(table.rows, [](const std::vector<Cell>& row) { return row.size() == 1; });
  if (!table.rows.empty()) result.tables.push_back(std::move(table));
  // It can be a hundred times the bus's bandwidth, and would flatten those curves.
  result.views.back().charts[0].curves.pop_back();
}

/// "43.1 GB/s" and "pinned (7.02 pageable, 6.10 mapped)", or no name where none is clearly the fastest.
KeyFigure bandwidth_figure(const Measured& point, std::string_view direction) {
  std::vector<std::pair<Estimate, Transfer>> times;
  for (const Transfer transfer : timed_transfers)
    times.emplace_back(point.time_of(transfer_name(direction, transfer)), transfer);
  std::ranges::sort(times, {}, [](const auto& one) { return one.first.median; });
  const auto rate = [&](std::size_t rank) {
    return format_number(gbps(point, direction, times[rank].first.median));
  };
  const auto named = [&](std::size_t rank) {
    return fmt::format("{} {}", rate(rank), word(times[rank].second));
  };
  const std::string caption =
      (direction == operations::upload ? "Upload to " : "Download from ") + point.device_name();
  if (is_clearly_faster(times[0].first, times[1].first))
    return {caption, rate(0) + " GB/s",
            fmt::format("{} ({}, {})", word(times[0].second), named(1), named(2))};
  if (is_clearly_faster(times[1].first, times[2].first)) {
    return {caption, rate(1) + " GB/s",
            fmt::format("{} or {} ({})", word(times[0].second), word(times[1].second), named(2))};
  }
  return {caption, fmt::format("{} to {} GB/s", rate(2), rate(0)), "with no clear winner"};
}

StudyResult conclude_transfer(const Study& study, const std::vector<Measured>& measured) {
  StudyResult result{.x_unit = "bytes"};
  std::vector<std::string> clauses;
  for (const DeviceInfo& device : study.info.devices) {
    const Series series = series_of(measured, device);
    if (series.empty()) continue;
    add_bandwidths(series, result);
    if (device.type == DeviceType::cpu) {
      result.notes.push_back(
          "On " + series.front()->device_name() +
          ", each way is one plain copy in the host's memory, whose speed can depend on how the two ends are "
          "aligned. A program that works in mapped memory needs no copy.");
    }
    const Nanos latency =
        series.front()->time_of(transfer_name(operations::upload, Transfer::pageable)).median;
    const KeyFigure up = bandwidth_figure(*series.back(), operations::upload);
    const KeyFigure down = bandwidth_figure(*series.back(), operations::download);
    result.key_figures.insert(result.key_figures.end(), {up, down});
    clauses.push_back(fmt::format("{} takes {} to receive {}, and moves {} up at {} {} and down at {} {}",
                                  series.front()->device_name(), format_duration(latency),
                                  format_size_of(*series.front()), format_size_of(*series.back()), up.value,
                                  up.detail, down.value, down.detail));
  }
  result.answer = sentence_of(clauses);
  return result;
}

}  // namespace

const Kind transfer{"How fast does data move?", 20 * second, explore_transfer, conclude_transfer};

}  // namespace cltare::studies

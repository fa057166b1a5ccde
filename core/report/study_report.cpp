#include "core/report/study_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/model/text.h"
#include "core/report/json_parts.h"
#include "core/report/table.h"

namespace cltare {
namespace {

std::string table_text(const Table& table) {
  std::vector<TableRow> rows{table.header};
  for (const std::vector<Cell>& cells : table.rows) {
    TableRow& row = rows.emplace_back();
    for (const Cell& cell : cells) row.push_back(cell.text);
  }
  std::string alignment = table.alignment;
  alignment.resize(table.header.size(), 'r');
  return "\n" + table.title + "\n" + format_table(rows, alignment);
}

Json figure_json(const Figure& figure) {
  return std::visit([](auto value) { return Json(value); }, figure.value);
}

/// With the unit of x, if it is given.
Json point_json(const Point& point, std::optional<std::string_view> x_unit = {}) {
  Json json{{"series", point.series}, {"x", or_null(point.x)}};
  if (x_unit) json["x_unit"] = *x_unit;
  json.update({{"label", point.label},
               {"median_ns", point.time.median},
               {"low_ns", point.time.low},
               {"high_ns", point.time.high},
               {"runs", point.time.runs},
               {"samples", point.time.samples}});
  for (const Figure& figure : point.figures) json[std::string(figure.name)] = figure_json(figure);
  return json;
}

Json points_json(const std::vector<Point>& points) {
  Json list = Json::array();
  for (const Point& point : points) {
    Json json = point_json(point);
    if (point.steady) json["steady"] = to_json(*point.steady);
    list.push_back(std::move(json));
  }
  return list;
}

/// The columns, with each one's value.
Json csv_row(const Point& point, std::string_view x_unit) {
  Json row = point_json(point, x_unit);
  for (const Category category : all_categories) {
    if (point.steady) row[fmt::format("{}_ns", word(category))] = (*point.steady)[category];
  }
  return row;
}

void add_cell(CsvWriter& csv, const Json& value) {
  if (value.is_number_integer()) {
    csv.integer(value);
  } else if (value.is_number()) {
    csv.decimal(value);
  } else if (value.is_string()) {
    csv.text(value.get<std::string>());
  } else {
    csv.text(value.is_null() ? "" : value.dump());
  }
}

}  // namespace

std::vector<std::string> describe_troubles(const Study& study) {
  std::vector<std::string> troubles = describe_failures(study);
  if (!study.outcome)
    troubles.emplace_back("The recording is cut off, so the study has only its earlier runs.");
  if (study.outcome && study.outcome->error)
    troubles.push_back(printable_lines(study.outcome->error->message));
  return troubles;
}

std::vector<std::string> describe_failures(const Study& study) {
  std::vector<std::string> troubles;
  for (const Error& error : study.failures()) {
    const auto device = std::ranges::find(study.info.devices, error.device, &DeviceInfo::id);
    const std::string name =
        device != study.info.devices.end() ? short_name(*device, study.info.devices) : "A run";
    troubles.push_back(name + (error.code == ErrorCode::bad_argument ? " was left out. " : " failed. ") +
                       printable_lines(error.message));
  }
  return troubles;
}

std::string study_text(const Study& study, const StudyResult& result) {
  std::string text = std::string(question_of(study.info.kind)) + "\n\n";
  text += wrapped(result.answer);
  for (const std::string& trouble : describe_troubles(study)) {
    // A build log has lines of its own.
    text += "\n" + (trouble.find('\n') == std::string::npos ? wrapped(trouble) : trouble + "\n");
  }
  for (const std::string& note : result.notes) text += "\n" + wrapped("Note: " + note);
  std::vector<TableRow> facts{{"Job", describe_subject(study.info)}};
  for (const DeviceInfo& device : study.info.devices)
    facts.push_back({"Device", short_name(device, study.info.devices) + ": " + full_label(device)});
  facts.push_back({"Times", "medians, from " + format_count(std::ssize(study.trials), "run") +
                                " in all; ± is the wider side of the interval"});
  text += "\n" + format_table(facts, "ll");
  for (const Table& table : result.tables) text += table_text(table);
  return text;
}

std::string study_json(const Study& study, const StudyResult& result, const std::optional<Error>& error) {
  Json job = to_json(study.info.job);
  job.erase("split");
  if (study.info.kind == StudyKind::size) job["m"] = job["n"] = job["k"] = nullptr;
  Json failures = Json::array();
  for (const DeviceInfo& device : study.info.devices) job["devices"].push_back(device.id);
  for (const Error& failure : study.failures()) failures.push_back(to_json(failure));

  Json report{{"schema", json_schema},
              {"study", word(study.info.kind)},
              {"answer", result.answer},
              {"x_unit", or_null(result.x_unit)},
              {"complete", study.outcome && !study.error()},
              {"job", runs_jobs(study.info.kind) ? job : Json()},
              {"points", points_json(result.points)},
              {"batch_points", points_json(result.batch_points)},
              {"notes", result.notes},
              {"failures", failures}};
  if (error) report["error"] = to_json(*error);
  return dump(report);
}

void write_study_csv(const StudyResult& result, char separator, const TextSink& sink) {
  Json rows = Json::array();
  for (const Point& point : result.points) rows.push_back(csv_row(point, result.x_unit));
  for (const Point& point : result.batch_points) rows.push_back(csv_row(point, "batch"));
  Json columns = csv_row({}, "");  // Only for its names, which a study without points has too.
  for (const Json& row : rows) columns.update(row);
  CsvWriter csv(sink, separator, has_unicode(rows.dump(-1, ' ', false, Json::error_handler_t::replace)));
  for (const auto& column : columns.items()) csv.text(column.key());
  csv.end_row();
  for (const Json& row : rows) {
    for (const auto& column : columns.items()) add_cell(csv, row.value(column.key(), Json()));
    csv.end_row();
  }
}

}  // namespace cltare

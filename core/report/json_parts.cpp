#include "core/report/json_parts.h"

#include <cmath>

namespace cltare {

std::string dump(const Json& document) {
  return document.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
}

Json or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json to_json(const Error& error) {
  return {{"code", word(error.code)},
          {"message", error.message},
          {"device", or_null(error.device)},
          {"call", or_null(error.call)}};
}

Json to_json(const Budget& budget) {
  Json times;
  Json inferred;
  for (const Category category : all_categories) {
    times[std::string(word(category))] = budget[category];
    inferred[std::string(word(category))] = budget.inferred(category);
  }
  return {{"wall_ns", budget.wall()}, {"budget_ns", times}, {"inferred_ns", inferred}};
}

Json to_json(const Spread& spread) {
  return {{"iterations", spread.count},
          {"low_ns", spread.low},
          {"lower_quartile_ns", spread.lower_quartile},
          {"upper_quartile_ns", spread.upper_quartile},
          {"high_ns", spread.high},
          {"noisy", spread.is_noisy()}};
}

Json to_json(const Tiling& tiling) {
  Json json;
  for (const auto& [name, side] : tiling_sides) json[name] = tiling.*side;
  json["by_columns"] = tiling.by_columns;
  json["design"] = word(tiling.design);
  return json;
}

Json to_json(const Grid::Sides& sides) {
  Json list;
  for (const std::size_t side : sides) {
    if (side > 0) list.push_back(side);
  }
  return list;
}

Json to_json(const Agreement& agreement) {
  const bool has_error = std::isfinite(agreement.largest_error) &&
                         (agreement.largest_error > 0 || agreement.match != Agreement::Match::differs);
  return {{"result", word(agreement.match)},
          {"largest_error", has_error ? Json(agreement.largest_error) : Json()},
          {"difference", or_null(agreement.difference)},
          {"varies", agreement.varies}};
}

Json to_json(const Plan& plan) {
  Json devices = Json::array();
  Json split = Json::array();
  for (const Share& share : plan.shares) {
    devices.push_back(share.device.id);
    split.push_back(share.percent);
  }
  const std::string built_in = plan.capture ? plan.capture->kernel : std::string(word(plan.kernel));
  const KernelFile& file = plan.kernel_file;
  Json local = file.local_width > 0 ? Json{file.local_width, file.local_height} : Json();
  if (plan.change.local) local = to_json(plan.change.local->local);
  return {{"workload", plan.workload},
          {"m", plan.shape.m},
          {"n", plan.shape.n},
          {"k", plan.shape.k},
          {"batch", plan.batch},
          {"precision", plan.capture ? Json() : Json(word(plan.precision))},
          {"capture", plan.capture ? Json(plan.capture->path) : Json()},
          {"kernel", plan.kernel == Kernel::file ? plan.kernel_file.path : built_in},
          {"local", local},
          {"transfer", word(plan.transfer)},
          {"devices", devices},
          {"split", split},
          {"split_auto", plan.is_split_auto},
          {"repeat", plan.repeat},
          {"cores", plan.cores > 0 ? Json(plan.cores) : Json()},
          {"cold", plan.cold},
          {"timeout_ns", plan.timeout}};
}

}  // namespace cltare

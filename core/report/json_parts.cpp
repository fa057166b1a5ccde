#include "core/report/json_parts.h"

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

Json to_json(const Plan& plan) {
  Json devices = Json::array();
  Json split = Json::array();
  for (const Share& share : plan.shares) {
    devices.push_back(share.device.id);
    split.push_back(share.percent);
  }
  return {{"workload", plan.workload},
          {"m", plan.shape.m},
          {"n", plan.shape.n},
          {"k", plan.shape.k},
          {"batch", plan.batch},
          {"precision", word(plan.precision)},
          {"kernel", plan.kernel == Kernel::file ? plan.kernel_file.path : word(plan.kernel)},
          {"local", plan.kernel_file.local_width > 0
                        ? Json{plan.kernel_file.local_width, plan.kernel_file.local_height}
                        : Json()},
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

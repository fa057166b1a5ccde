#include "core/report/flame_graph.h"

#include <fmt/format.h>

#include <set>

#include "core/model/text.h"
#include "core/report/sample_words.h"

namespace cltare {
namespace {

class FlameTree {
 public:
  explicit FlameTree(const AnalysedRun& run)
      : run_(run), sites_(run.analysis.sites), nodes_{{{"the program"}}} {}

  void add(const SampleTotal& samples) {
    std::size_t node = node_of(samples.site);
    if (node == 0 && samples.site != SiteId{}) node = function_under(0, sites_[samples.site].charged);
    const bool waits = samples.state > Sample::State::system;
    if (waits || samples.site == SiteId{})
      node = child_of(node, {fmt::format("({})", describe_state(samples.state)),
                             waits ? Category::idle : Category::host});
    charge(node, sites_[samples.site].charged, samples.time, samples.count);
  }

  void add(const SiteTotal& calls, const std::vector<const LaunchTotal*>& launches) {
    const std::vector<Segment> segments = calls.budget.segments();
    if (segments.empty()) return;
    const std::string name =
        calls.site != SiteId{} ? printable(run_.recording.name(calls.function)) : "OpenCL, from no line";
    const std::size_t call = child_of(node_of(calls.site), {name, Category::api});
    for (auto [category, inferred, time] : segments) {
      for (const LaunchTotal* launch :
           category == Category::compute ? launches : std::vector<const LaunchTotal*>{}) {
        const Nanos own = std::min(launch->variant.time.value_or(0), time);
        charge(child_of(call, {"kernel " + printable(run_.recording.name(launch->name)), category}),
               calls.site, own, least_trusted_samples);
        time -= own;
      }
      charge(child_of(call, {segment_name(category, inferred), category, inferred}), calls.site, time,
             least_trusted_samples);
    }
  }

  void add(const OwnCode& gap) {
    const SiteId caller = sites_.common_caller(gap.from, gap.to);
    charge(child_of(node_of(caller), {"own code, not sampled"}), {}, gap.time - gap.tracing,
           least_trusted_samples);
  }

  std::vector<Flame> finish(bool folds) && {
    std::vector<Flame> flames;
    for (std::vector<std::size_t> next{0}; !next.empty();) {
      Node& node = nodes_[next.back()];
      next.pop_back();
      Flame& flame = node.flame;
      std::ranges::stable_sort(node.charges, std::greater{});
      for (std::set<SiteId> seen{SiteId{}}; const auto& [time, site] : node.charges) {
        if (seen.insert(site).second) flame.sites.push_back(site);
      }
      std::vector<std::size_t> children;
      for (const auto& [name, child] : node.children) {
        if (nodes_[child].flame.time > 0 && (!folds || nodes_[child].count >= least_trusted_samples))
          children.push_back(child);
      }
      std::ranges::stable_sort(children, std::greater{},
                               [&](std::size_t child) { return nodes_[child].flame.time; });
      flame.self = flame.time;
      for (const std::size_t child : children) {
        Flame& inner = nodes_[child].flame;
        inner.parent = flames.size();
        inner.depth = flame.depth + 1;
        inner.offset = flame.offset + flame.time - flame.self;
        flame.self -= std::min(inner.time, flame.self);
      }
      next.insert(next.end(), children.rbegin(), children.rend());
      flames.push_back(std::move(flame));
    }
    return flames;
  }

 private:
  struct Node {
    Flame flame;
    std::size_t parent = 0;
    std::int64_t count = 0;
    std::vector<std::pair<Nanos, SiteId>> charges;
    std::map<std::pair<std::string, FunctionId>, std::size_t> children;
  };

  std::size_t function_under(std::size_t parent, SiteId site) {
    return child_of(parent,
                    {.name = function_label(sites_, site), .is_library = sites_[site].frame->is_library},
                    sites_[site].function);
  }

  std::size_t child_of(std::size_t parent, const Flame& flame, FunctionId function = {}) {
    const auto [entry, is_new] = nodes_[parent].children.try_emplace({flame.name, function}, nodes_.size());
    const std::size_t child = entry->second;
    if (is_new) nodes_.push_back({flame, parent});
    return child;
  }

  std::size_t node_of(SiteId site) {
    if (site == SiteId{}) return 0;
    if (const auto known = by_site_.find(site); known != by_site_.end()) return known->second;
    const std::size_t caller = node_of(sites_[site].caller);
    // Every thread begins in the runtime. A lambda, and nameless code in the same file, are part of their
    // caller.
    const Site& own = sites_[site];
    const bool is_left_out = own.function == sites_[own.caller].function ||
                             (caller == 0 ? own.is_runtime
                                          : own.frame->function.empty() &&
                                                own.location->module == sites_[own.caller].location->module);
    return by_site_[site] = is_left_out ? caller : function_under(caller, site);
  }

  void charge(std::size_t node, SiteId site, Nanos time, std::int64_t count) {
    for (bool is_done = time == 0; !is_done; node = nodes_[node].parent) {
      Node& one = nodes_[node];
      one.flame.time = bounded_sum(one.flame.time, time);
      one.count = bounded_sum(one.count, count);
      one.charges.emplace_back(time, site);
      is_done = node == 0;
    }
  }

  const AnalysedRun& run_;
  const SiteTable& sites_;
  std::vector<Node> nodes_;
  std::map<SiteId, std::size_t> by_site_;
};

}  // namespace

std::vector<Flame> flame_graph(const AnalysedRun& run, const Totals& totals, bool folds) {
  FlameTree tree(run);
  for (const SampleTotal& samples : totals.samples) tree.add(samples);
  std::map<SiteId, std::vector<const LaunchTotal*>> launches;
  for (const LaunchTotal& launch : totals.by_site.launches) launches[launch.site].push_back(&launch);
  for (const SiteTotal& calls : totals.by_site.sites) tree.add(calls, launches[calls.site]);
  tree.add(totals.by_site.unplaced, launches[{}]);
  // Without samples, all that is known of own code is the calls on either side.
  if (!run.recording.is_sampled()) {
    for (const OwnCode& gap : totals.own_code) tree.add(gap);
  }
  return std::move(tree).finish(folds);
}

void write_folded_stacks(const AnalysedRun& run, const TextSink& sink) {
  std::vector<std::string> path;
  for (const Flame& flame : flame_graph(run, run.analysis, false)) {
    path.resize(flame.depth);
    path.push_back(replaced(flame.name, ";", ","));
    if (flame.self >= microsecond) sink(fmt::format("{} {}\n", join(path, ";"), flame.self / microsecond));
  }
}

}  // namespace cltare

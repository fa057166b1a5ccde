#include "core/analysis/graph/graph.h"

#include "core/analysis/graph/launch_stalls.h"

namespace cltare {

Graph make_graph(const Recording& recording) {
  Graph graph{time_commands(recording)};
  graph.host = find_host_threads(recording, graph.timing.calls);
  graph.order = find_order(recording, graph.host, graph.timing);
  for (std::size_t device = 0; device < recording.devices.size(); ++device) {
    if (recording.devices[device].type != DeviceType::host)
      infer_launch_stalls(recording.devices[device], graph.timing.devices[device]);
  }
  graph.data = follow_data(recording, graph.timing.calls, graph.order);
  return graph;
}

}  // namespace cltare

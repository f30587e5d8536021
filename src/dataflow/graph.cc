#include "dataflow/graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/option_check.h"
#include "base/status.h"
#include "bellows/model/explain.h"

namespace bellows::internal {
namespace {

std::string VertexName(const std::string& id) {
  return fmt::format("vertex \"{}\"", Printable(ShortName(id).view()));
}

absl::Status LinkInputs(std::span<const Vertex> vertices, JobGraph& graph) {
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    JobGraph::Node& node = graph.nodes[i];
    graph.listed_inputs.push_back(vertices[graph.positions[i]].inputs);
    for (const std::string& input : graph.listed_inputs.back()) {
      const auto found = std::ranges::lower_bound(graph.nodes, input, {}, &JobGraph::Node::id);
      if (found == graph.nodes.end() || found->id != input) {
        return absl::InvalidArgumentError(fmt::format("{} reads from {}, which is not in the graph",
                                                      VertexName(node.id), VertexName(input)));
      }
      node.inputs.push_back(static_cast<std::size_t>(found - graph.nodes.begin()));
    }
    // Totals are per vertex, so two edges between the same pair are as good as one.
    std::ranges::sort(node.inputs);
    node.inputs.erase(std::unique(node.inputs.begin(), node.inputs.end()), node.inputs.end());
    for (const std::size_t input : node.inputs) graph.nodes[input].readers.push_back(i);
  }
  return absl::OkStatus();
}

absl::Status SortUpstreamFirst(JobGraph& graph) {
  const std::size_t size = graph.nodes.size();
  std::vector<std::size_t> waiting_for(size);
  std::vector<std::size_t>& order = graph.upstream_first;
  for (std::size_t i = 0; i < size; ++i) {
    waiting_for[i] = graph.nodes[i].inputs.size();
    if (waiting_for[i] == 0) order.push_back(i);
  }
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const std::size_t reader : graph.nodes[order[next]].readers) {
      if (--waiting_for[reader] == 0) order.push_back(reader);
    }
  }
  if (order.size() == size) return absl::OkStatus();

  // What is left may only be downstream of the cycle, so walk up until a node repeats.
  std::size_t node = 0;
  while (waiting_for[node] == 0) ++node;
  for (std::vector<bool> seen(size); !seen[node];) {
    seen[node] = true;
    node = *std::ranges::find_if(graph.nodes[node].inputs,
                                 [&](std::size_t input) { return waiting_for[input] > 0; });
  }
  return absl::InvalidArgumentError(fmt::format("{} is on a cycle, but the graph must have none",
                                                VertexName(graph.nodes[node].id)));
}

}  // namespace

absl::StatusOr<JobGraph> JobGraph::Of(std::span<const Vertex> vertices) {
  JobGraph graph;
  graph.positions.resize(vertices.size());
  std::iota(graph.positions.begin(), graph.positions.end(), std::size_t{0});
  std::ranges::sort(graph.positions,
                    [&](std::size_t a, std::size_t b) { return vertices[a].id < vertices[b].id; });
  for (const std::size_t position : graph.positions) {
    const std::string& id = vertices[position].id;
    if (id.empty()) {
      return absl::InvalidArgumentError(
          fmt::format("vertices[{}].id is empty, but must be set", position));
    }
    if (!graph.nodes.empty() && graph.nodes.back().id == id) {
      return absl::InvalidArgumentError(
          fmt::format("{} is listed twice, but ids must be unique", VertexName(id)));
    }
    graph.nodes.push_back({.id = id});
  }
  RETURN_IF_ERROR(LinkInputs(vertices, graph));
  RETURN_IF_ERROR(SortUpstreamFirst(graph));
  return graph;
}

bool JobGraph::IsListedAs(std::span<const Vertex> vertices) const {
  if (vertices.size() != nodes.size()) return false;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const Vertex& vertex = vertices[positions[i]];
    if (vertex.id != nodes[i].id || vertex.inputs != listed_inputs[i]) return false;
  }
  return true;
}

absl::Status CheckVertices(std::span<const Vertex> vertices) {
  std::size_t edges = 0;
  for (const Vertex& vertex : vertices) {
    edges += vertex.inputs.size();
    const bool sound = vertex.parallelism >= 1 && vertex.parallelism <= vertex.key_groups &&
                       vertex.partitions >= 0;
    if (sound) continue;
    const std::string name = VertexName(vertex.id);
    return OptionCheck(name)
        .AtLeast("parallelism", vertex.parallelism, 1)
        .AtLeast("key_groups", vertex.key_groups, vertex.parallelism)
        .AtLeast("partitions", vertex.partitions, 0)
        .status();
  }
  return OptionCheck("graph")
      .Between("the number of vertices", vertices.size(), 1, kMaxVertices)
      .Between("the number of edges", edges, 0, kMaxEdges)
      .status();
}

}  // namespace bellows::internal

// The checked shape of a job. Nodes are in the order of their ids, whatever order the host used.

#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bellows/dataflow/scaler.h"

namespace bellows::internal {

struct JobGraph {
  struct Node {
    std::string id{};
    std::vector<std::size_t> inputs{};
    std::vector<std::size_t> readers{};

    bool operator==(const Node&) const = default;
  };

  // Refuses bad ids, dangling edges and cycles.
  static absl::StatusOr<JobGraph> Of(std::span<const Vertex> vertices);

  // Whether these are the vertices that it was made of, in the same order. Allocates nothing.
  bool IsListedAs(std::span<const Vertex> vertices) const;

  std::vector<Node> nodes{};
  // Each node comes after its inputs.
  std::vector<std::size_t> upstream_first{};
  // Where the host listed each node, and what as its inputs.
  std::vector<std::size_t> positions{};
  std::vector<std::vector<std::string>> listed_inputs{};
};

// Refuses numbers that no job can have.
absl::Status CheckVertices(std::span<const Vertex> vertices);

}  // namespace bellows::internal

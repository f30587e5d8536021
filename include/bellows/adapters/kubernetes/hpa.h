// A HorizontalPodAutoscaler manifest as a `target` strategy:
//
//   absl::StatusOr<kubernetes::Hpa> hpa = kubernetes::LoadHpa("web-hpa.yaml");
//   PoolOptions pool = {.min_instances = hpa->min_instances, .max_instances = hpa->max_instances};
//   StrategyPtr strategy = Target(hpa->target);
//
// It reads autoscaling/v2 and v2beta2, as YAML or JSON, alone or among other documents, up to
// 1 MiB. An error has one line for each problem, with its line, field, value and what is allowed.
// Threads: pure functions, but for reading the file.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "bellows/strategy/target.h"

namespace bellows::kubernetes {

// What the manifest's metrics are read from; docs/kubernetes.md has both mappings.
enum class HpaInput : std::uint8_t {
  kSignals,  // The host's signals, named after the metrics.
  kLoad,     // Snapshot::load, which is all that a simulation has.
};

struct HpaOptions {
  // "NAME" or "NAMESPACE/NAME". Needed only if the text holds several autoscalers.
  std::string name{};
  HpaInput input = HpaInput::kSignals;
};

struct Hpa {
  // Its scaleTargetRef.
  struct Workload {
    std::string name{};
    std::string kind{};
    std::string api_version{};
  };

  std::string name{};
  std::string namespace_name{};
  Workload workload{};
  int min_instances = 1;
  int max_instances = 1;
  TargetOptions target{};
  // One printable line for each thing that is left out, assumed or left to the host. Show them.
  std::vector<std::string> notes{};
};

absl::StatusOr<Hpa> ParseHpa(std::string_view text, const HpaOptions& options = {});
absl::StatusOr<Hpa> LoadHpa(const std::string& path, const HpaOptions& options = {});

}  // namespace bellows::kubernetes

// The file of `bellows run`: a fleet's, whose host keys give each pool a workload and queries.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bellows/adapters/kubernetes/workload.h"
#include "bellows/adapters/promql.h"
#include "bellows/config/keys.h"
#include "fleet/fleet_config.h"

namespace bellows::run {

// All that a pool's accessor is made from.
struct PoolSpec {
  // Such as "shop/deployments/web".
  std::string WorkloadText() const;
  bool HasPodQuery() const;
  bool ChoosesVictims() const;

  kubernetes::WorkloadOptions workload{};
  std::string namespace_name{};
  promql::Connection prometheus{};
  promql::Queries queries{};
  bool has_queries = false;
  bool dry_run = true;
  // Equal if the rest is.
  std::string fingerprint{};
};

struct RunFile {
  // With the defaults of `bellows run`.
  Settings settings{};
  internal::FleetConfig fleet{};
  std::map<std::string, PoolSpec> pools{};
};

// For FleetOptions::declare_host_keys.
void DeclareHostKeys(Keys& keys);

// Reads no other file and contacts no server. `namespace_name` is for the pools that name none.
absl::StatusOr<RunFile> ReadRunFile(Settings settings, const std::string& namespace_name);

}  // namespace bellows::run

// Reads a workload's pause annotations, which its scale subresource does not show.
// Threads: one at a time.

#pragma once

#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "adapters/kubernetes/api_client.h"
#include "bellows/model/snapshot.h"
#include "bellows/model/time.h"

namespace bellows::internal {

// Every direction that either suspends.
Paused EitherPause(Paused a, Paused b);

class PauseReader {
 public:
  explicit PauseReader(std::string path) : path_(std::move(path)) {}

  // `version` is that of a scale that was just read. An annotation added since then makes a write
  // on that version fail, so none is missed. Where RBAC forbids the read, the last answer stands.
  absl::StatusOr<Paused> Read(ApiClient& client, const std::string& version);

 private:
  std::string path_;
  Paused paused_ = Paused::kNo;
  // The answer holds for this version, until this time.
  std::string version_;
  Time expiry_;
};

}  // namespace bellows::internal

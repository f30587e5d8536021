// Finds a workload on the server, and reads its scale subresource and, where RBAC allows, the
// workload itself. Threads: one at a time.

#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "adapters/kubernetes/api_client.h"
#include "adapters/kubernetes/rollout.h"
#include "bellows/adapters/kubernetes/workload.h"
#include "bellows/model/snapshot.h"
#include "bellows/model/time.h"

namespace bellows::internal {

// What the scale subresource does not show.
struct WorkloadDetails {
  Paused paused = Paused::kNo;
  // The spec itself may be large, and may hold secrets.
  std::size_t spec_hash = 0;
  // Unset if it could not be read.
  std::optional<WorkloadStatus> status{};
};

struct WorkloadView {
  // Whether a decision that was made on `earlier` still holds: of what counts, only the status
  // has changed.
  bool AsIntendedIn(const WorkloadView& earlier) const {
    return uid == earlier.uid && requested == earlier.requested &&
           details.paused == earlier.details.paused &&
           details.spec_hash == earlier.details.spec_hash;
  }

  std::string uid{};
  // The scale's. The details are no older, so a write on this version misses no pause.
  std::string version{};
  int requested = 0;
  int observed = 0;
  // Of its pods. A custom kind may have none.
  std::string selector{};
  WorkloadDetails details{};
};

class WorkloadReader {
 public:
  // Both must outlive this.
  WorkloadReader(ApiClient& client, const kubernetes::WorkloadOptions& options)
      : client_(client), options_(options) {}

  absl::StatusOr<WorkloadView> Read() { return ReadView(/*ask_if_refused=*/true); }
  // The same, but what RBAC has just refused is not asked for again.
  absl::StatusOr<WorkloadView> ReadAgain() { return ReadView(/*ask_if_refused=*/false); }

  std::string ScalePath() const { return Path() + "/scale"; }

 private:
  std::string Path() const;
  absl::StatusOr<WorkloadView> ReadView(bool ask_if_refused);
  absl::StatusOr<ApiObject> GetScale();
  absl::Status RefreshDetails(const std::string& version);

  ApiClient& client_;
  const kubernetes::WorkloadOptions& options_;
  bool namespaced_ = true;

  WorkloadDetails details_;
  bool refused_ = false;
  // The details hold for this version, until this time.
  std::string details_version_;
  Time details_expiry_;
};

}  // namespace bellows::internal

// Tells whether a HorizontalPodAutoscaler targets a workload. The pools of one namespace share a
// list. Threads: any.

#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "adapters/kubernetes/api_client.h"
#include "bellows/adapters/kubernetes/workload.h"

namespace bellows::run {

class HpaWatch {
 public:
  // The name of one in the client's namespace, or empty if there is none. The list may be from up
  // to `max_age` ago.
  absl::StatusOr<std::string> Find(internal::ApiClient& api,
                                   const kubernetes::WorkloadOptions& workload, Duration max_age);

 private:
  struct Hpa {
    std::string name;
    std::string target_kind;
    std::string target_name;
  };
  struct Listing {
    Time asked{};
    absl::Status status{};
    std::vector<Hpa> hpas{};
  };

  std::shared_ptr<const Listing> ListingOf(internal::ApiClient& api, Duration max_age);

  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Listing>> by_namespace_;
};

}  // namespace bellows::run

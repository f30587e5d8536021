// Keeps each pool's saved state in a ConfigMap of its own. Threads: one at a time.

#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "adapters/kubernetes/api_client.h"

namespace bellows::run {

// Later releases look under the same name.
std::string StateMapName(const std::string& lease, const std::string& pool);

class StateStore {
 public:
  // A ConfigMap holds at most 1 MiB.
  static constexpr std::size_t kMaxBytes = 1'000'000;

  StateStore(internal::ApiClient api, std::string lease)
      : api_(std::move(api)), lease_(std::move(lease)) {}

  // Empty if there is none.
  absl::StatusOr<std::string> Fetch(const std::string& pool);
  absl::Status Save(const std::string& pool, const std::string& state, Time deadline) {
    return Put(pool, "state", state, deadline);
  }
  // For state that cannot be restored, and so is about to be replaced.
  absl::Status SetAside(const std::string& pool, const std::string& state) {
    return Put(pool, "refused", state, Time::max());
  }

 private:
  absl::Status Put(const std::string& pool, const std::string& key, const std::string& bytes,
                   Time deadline);

  internal::ApiClient api_;
  std::string lease_;
};

}  // namespace bellows::run

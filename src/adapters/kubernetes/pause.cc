#include "adapters/kubernetes/pause.h"

#include <string>
#include <string_view>

#include "base/either_pause.h"
#include "base/text.h"

namespace bellows::internal {
namespace {

constexpr const char* kPauseKey = "bellows/paused";

// Whoever wrote a value that we do not know more likely meant to pause than not to.
Paused PauseOfEntry(std::string_view key, const nlohmann::json& text) {
  if (!text.is_string()) return Paused::kNo;
  const std::string value = LowerAscii(TrimSpace(text.get_ref<const std::string&>()));
  if (key == "autoscaling.keda.sh/paused-replicas") return Paused::kFully;
  if (value == "false" || value == "f" || value == "0" || value == "no") return Paused::kNo;
  if (key == "autoscaling.keda.sh/paused") return Paused::kFully;
  if (key == "autoscaling.keda.sh/paused-scale-out") return Paused::kGrowing;
  if (key == "autoscaling.keda.sh/paused-scale-in") return Paused::kShrinking;
  if (key != kPauseKey) return Paused::kNo;
  if (value == "growing") return Paused::kGrowing;
  return value == "shrinking" ? Paused::kShrinking : Paused::kFully;
}

}  // namespace

Paused PauseOfWorkload(const ApiObject& workload) {
  // `kubectl rollout undo` replaces a Deployment's annotations, but leaves its labels.
  Paused paused = PauseOfEntry(kPauseKey, workload.At({"metadata", "labels", kPauseKey}));
  const nlohmann::json& annotations = workload.At({"metadata", "annotations"});
  if (!annotations.is_object()) return paused;
  for (const auto& [key, value] : annotations.items()) {
    paused = EitherPause(paused, PauseOfEntry(key, value));
  }
  return paused;
}

}  // namespace bellows::internal

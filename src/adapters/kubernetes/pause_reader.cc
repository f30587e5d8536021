#include "adapters/kubernetes/pause_reader.h"

#include <chrono>

#include "base/text.h"

namespace bellows::internal {
namespace {

// Whoever wrote a value that we do not know more likely meant to pause than not to.
Paused PauseOfAnnotation(const std::string& key, std::string_view text) {
  const std::string value = LowerAscii(TrimSpace(text));
  if (key == "autoscaling.keda.sh/paused-replicas") return Paused::kFully;
  if (value == "false" || value == "f" || value == "0" || value == "no") return Paused::kNo;
  if (key == "autoscaling.keda.sh/paused") return Paused::kFully;
  if (key == "autoscaling.keda.sh/paused-scale-out") return Paused::kGrowing;
  if (key == "autoscaling.keda.sh/paused-scale-in") return Paused::kShrinking;
  if (key != "bellows/paused") return Paused::kNo;
  if (value == "growing") return Paused::kGrowing;
  return value == "shrinking" ? Paused::kShrinking : Paused::kFully;
}

Paused PauseOfAnnotations(const nlohmann::json& annotations) {
  Paused paused = Paused::kNo;
  if (!annotations.is_object()) return paused;
  for (auto it = annotations.begin(); it != annotations.end(); ++it) {
    if (it->is_string()) {
      paused = EitherPause(paused, PauseOfAnnotation(it.key(), it->get<std::string>()));
    }
  }
  return paused;
}

}  // namespace

Paused EitherPause(Paused a, Paused b) {
  if (a == Paused::kNo || a == b) return b;
  return b == Paused::kNo ? a : Paused::kFully;
}

absl::StatusOr<Paused> PauseReader::Read(ApiClient& client, const std::string& version) {
  const Time now = std::chrono::steady_clock::now();
  if (version == version_ && now < expiry_) return paused_;

  const absl::StatusOr<ApiObject> object =
      client.Call({.verb = ApiRequest::Verb::kGetMetadata, .path = path_});
  if (object.ok()) {
    paused_ = PauseOfAnnotations(object->At({"metadata", "annotations"}));
    expiry_ = Time::max();
  } else if (absl::IsPermissionDenied(object.status())) {
    // The right may be granted later, but a refusal in every round would flood the audit log.
    expiry_ = After(now, std::chrono::minutes(1));
  } else {
    return object.status();
  }
  version_ = version;
  return paused_;
}

}  // namespace bellows::internal

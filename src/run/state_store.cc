#include "run/state_store.h"

#include <fmt/core.h>

#include <cstdint>

#include "absl/strings/escaping.h"
#include "adapters/kubernetes/names.h"
#include "base/status.h"

namespace bellows::run {

std::string StateMapName(const std::string& lease, const std::string& pool) {
  std::string name = fmt::format("{}-state-{}", lease, pool);
  if (internal::IsDnsName(name)) return name;
  // FNV-1a. A library's hash may change from one release to the next.
  std::uint64_t hash = 0xCBF29CE484222325U;
  for (const char c : pool) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3U;
  return fmt::format("{}-state-{:016x}", lease, hash);
}

absl::StatusOr<std::string> StateStore::Fetch(const std::string& pool) {
  const absl::StatusOr<internal::ApiObject> map =
      api_.Call({.path = api_.Path("v1", "configmaps", StateMapName(lease_, pool))});
  if (absl::IsNotFound(map.status())) return "";
  RETURN_IF_ERROR(map.status());
  std::string state;
  if (absl::Base64Unescape(map->TextAt({"binaryData", "state"}), &state)) return state;
  return absl::DataLossError("the ConfigMap's data is not base64");
}

// By server-side apply, because RBAC can limit that to one name, which it cannot do for POST.
absl::Status StateStore::Put(const std::string& pool, const std::string& key,
                             const std::string& bytes, Time deadline) {
  if (bytes.size() > kMaxBytes) {
    return absl::OutOfRangeError(
        fmt::format("it has {} bytes, but the limit is {}", bytes.size(), kMaxBytes));
  }
  const std::string name = StateMapName(lease_, pool);
  const nlohmann::json map = {
      {"apiVersion", "v1"},
      {"kind", "ConfigMap"},
      {"metadata", {{"name", name}, {"labels", {{"app.kubernetes.io/managed-by", "bellows"}}}}},
      {"binaryData", {{key, absl::Base64Escape(bytes)}}}};
  // Each key has a manager of its own, or writing one would remove the other.
  return api_
      .Call({.verb = internal::ApiRequest::Verb::kApply,
             .path = api_.Path("v1", "configmaps", name),
             .parameters = "force=true&fieldManager=bellows-" + key,
             .body = internal::ToJsonText(map),
             .deadline = deadline})
      .status();
}

}  // namespace bellows::run

// `bellows run`, and what `bellows check` does for its files. docs/run.md describes both.

#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "bellows/config/settings.h"

namespace bellows::run {

// An empty one is not given.
struct ClusterOptions {
  std::string kubeconfig{};
  std::string context{};
  std::string namespace_name{};
  std::string lease{};
};

struct Options {
  std::string path{};
  // Keys and values that override the file.
  std::vector<std::pair<std::string, std::string>> sets{};
  ClusterOptions cluster{};
  std::chrono::seconds lease_duration{15};
  std::string listen = "127.0.0.1:9464";
  std::string journal_path{};
};

// Returns after SIGTERM or SIGINT, or at once if it cannot start. Call it before any thread starts.
absl::Status Run(const Options& options);

// Whether these settings are meant for Run() rather than for some other fleet.
bool IsRunFile(const Settings& settings);

struct CheckedFile {
  // The effective configuration.
  std::string text{};
  std::vector<std::string> warnings{};
};

absl::StatusOr<CheckedFile> Check(const Settings& settings);

// Prints a line for each right and query as it is tried. Fails if any that is needed did.
absl::Status CheckLive(const Settings& settings, const ClusterOptions& options,
                       const std::function<void(std::string_view lines)>& print);

}  // namespace bellows::run

// What the tests on a stub and those on a real server share.

#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>

#include "absl/status/statusor.h"
#include "bellows/control/pool_accessor.h"

namespace bellows::kubernetes_support {

// Throwing ends the test, with the message.
template <typename T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

inline absl::StatusOr<Snapshot> Look(PoolAccessor& pool) {
  Snapshot snapshot;
  if (absl::Status status = pool.Observe(snapshot); !status.ok()) return status;
  return snapshot;
}

inline testing::Matcher<absl::Status> Fails(absl::StatusCode code, const std::string& text) {
  return testing::AllOf(
      testing::Property(&absl::Status::code, code),
      testing::ResultOf([](const absl::Status& status) { return status.ToString(); },
                        testing::HasSubstr(text)));
}

// The limit only ends a test that has failed; it is no claim about speed.
inline bool Eventually(const std::function<bool()>& condition) {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > limit) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(25));
  }
  return true;
}

inline std::string ReadFile(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

class TempFolder {
 public:
  TempFolder() : path_(testing::TempDir() + "bellows-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
  }
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder() { std::filesystem::remove_all(path_); }

  const std::string& path() const { return path_; }

  // Replaces the file in one step, as the kubelet does. Returns its path.
  std::string Write(const std::string& name, const std::string& text) const {
    std::ofstream(path_ + "/new", std::ios::binary) << text;
    std::filesystem::rename(path_ + "/new", path_ + "/" + name);
    return path_ + "/" + name;
  }

 private:
  std::string path_;
};

// Sets what Kubernetes sets in a pod; null removes it. Use it while no other thread runs.
class PodEnvironment {
 public:
  PodEnvironment(const char* host, const std::string& port) {
    unsetenv(kHost);
    if (host != nullptr) setenv(kHost, host, 1);
    setenv(kPort, port.c_str(), 1);
  }
  PodEnvironment(const PodEnvironment&) = delete;
  PodEnvironment& operator=(const PodEnvironment&) = delete;
  ~PodEnvironment() {
    unsetenv(kHost);
    unsetenv(kPort);
  }

 private:
  static constexpr const char* kHost = "KUBERNETES_SERVICE_HOST";
  static constexpr const char* kPort = "KUBERNETES_SERVICE_PORT";
};

}  // namespace bellows::kubernetes_support

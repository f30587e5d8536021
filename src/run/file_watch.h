// Notices that a file has changed. It compares the bytes, which also sees through the links that
// Kubernetes swaps for a mounted ConfigMap.

#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <utility>

#include "base/file.h"
#include "bellows/config/settings.h"
#include "bellows/model/time.h"

namespace bellows::run {

class FileWatch {
 public:
  explicit FileWatch(std::string path) : path_(std::move(path)) {}

  // The file as it is now.
  const absl::StatusOr<std::string>& Read() {
    taken_ = seen_ = ReadBytes();
    return taken_;
  }

  // Whether it differs from what was last taken, and has stood still for a look: an editor may be
  // halfway through writing it. If so, taken() has it.
  bool Changed(Time now) {
    if (now < next_look_) return false;
    next_look_ = now + std::chrono::seconds(1);
    const absl::StatusOr<std::string> before = std::exchange(seen_, ReadBytes());
    if (seen_ != before || seen_ == taken_) return false;
    taken_ = seen_;
    return true;
  }

  const absl::StatusOr<std::string>& taken() const { return taken_; }

 private:
  absl::StatusOr<std::string> ReadBytes() const {
    // A pipe would hang, or be empty when it is read again.
    if (std::error_code error; std::filesystem::is_other(path_, error)) {
      return absl::InvalidArgumentError("it must be a plain file");
    }
    return internal::ReadFileHead(path_, kMaxConfigBytes + 1);
  }

  std::string path_;
  absl::StatusOr<std::string> seen_;
  absl::StatusOr<std::string> taken_;
  Time next_look_{};
};

}  // namespace bellows::run

// Reads files. An error gives the system's reason and leaves the path to the caller.

#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include "absl/status/statusor.h"

namespace bellows::internal {

// The failure of the latest system call.
absl::Status LastSystemError();

class File {
 public:
  // For reading. `flags` are further ones for open(2).
  static absl::StatusOr<File> Open(const std::string& path, int flags = 0);

  // Closes `descriptor` in the end, unless it is negative.
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&&) = delete;
  ~File();

  // The next bytes: fewer than `most_bytes` only at the end.
  absl::StatusOr<std::string> Read(std::size_t most_bytes) const;

  int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

// At most the first `most_bytes`. Ask for one more than a limit to refuse a file of any size.
absl::StatusOr<std::string> ReadFileHead(const std::string& path, std::size_t most_bytes);

}  // namespace bellows::internal

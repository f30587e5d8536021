#include "adapters/kubernetes/files.h"

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace bellows::internal {

absl::StatusOr<std::string> ReadFileHead(const std::string& path, std::size_t most_bytes) {
  std::string bytes(most_bytes, '\0');
  // "e" keeps the file from any process that the host starts meanwhile.
  std::FILE* file = std::fopen(path.c_str(), "rbe");
  if (file != nullptr) bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file));
  const int error = file == nullptr || std::ferror(file) != 0 ? errno : 0;
  if (file != nullptr) std::fclose(file);
  if (error == 0) return bytes;
  const std::string reason = std::generic_category().message(error);
  return error == ENOENT ? absl::NotFoundError(reason) : absl::FailedPreconditionError(reason);
}

}  // namespace bellows::internal

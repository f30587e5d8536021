#include "base/file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace bellows::internal {

absl::Status LastSystemError() {
  const int error = errno;
  return {absl::ErrnoToStatusCode(error), std::generic_category().message(error)};
}

absl::StatusOr<File> File::Open(const std::string& path, int flags) {
  // O_CLOEXEC keeps the file from any process that the host starts meanwhile.
  File file(open(path.c_str(), O_RDONLY | O_CLOEXEC | flags));
  if (file.descriptor_ < 0) return LastSystemError();
  return file;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

absl::StatusOr<std::string> File::Read(std::size_t most_bytes) const {
  std::string bytes(most_bytes, '\0');
  for (std::size_t filled = 0; filled < bytes.size();) {
    const ssize_t got = read(descriptor_, bytes.data() + filled, bytes.size() - filled);
    if (got < 0 && errno != EINTR) return LastSystemError();
    if (got == 0) bytes.resize(filled);
    if (got > 0) filled += static_cast<std::size_t>(got);
  }
  return bytes;
}

absl::StatusOr<std::string> ReadFileHead(const std::string& path, std::size_t most_bytes) {
  const absl::StatusOr<File> file = File::Open(path);
  return file.ok() ? file->Read(most_bytes) : file.status();
}

}  // namespace bellows::internal

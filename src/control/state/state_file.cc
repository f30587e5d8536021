#include "bellows/control/state_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "base/file.h"
#include "base/status.h"
#include "bellows/model/explain.h"
#include "control/state/envelope.h"

namespace bellows {
namespace {

bool WriteFully(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

// Unlike canonical(), this follows a link to a file that is yet to be written.
std::filesystem::path EndOfLinks(std::filesystem::path path) {
  constexpr int kMostLinks = 40;
  for (int i = 0; i < kMostLinks; ++i) {
    std::error_code not_a_link;
    const std::filesystem::path next = std::filesystem::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / next;
  }
  return path;
}

absl::Status ReplaceFile(const std::filesystem::path& path, std::string_view bytes) {
  // Renaming onto a link would replace the link, and onto a device the device.
  std::error_code ignored;
  const std::filesystem::path target = EndOfLinks(path);
  const std::filesystem::file_status found = std::filesystem::symlink_status(target, ignored);
  if (std::filesystem::exists(found) && !std::filesystem::is_regular_file(found)) {
    return absl::FailedPreconditionError("it is not a file");
  }
  std::string temporary = target.string() + ".XXXXXX";
  const internal::File file(mkostemp(temporary.data(), O_CLOEXEC));
  if (file.descriptor() < 0) return internal::LastSystemError();
  if (!WriteFully(file.descriptor(), bytes) || fsync(file.descriptor()) != 0 ||
      std::rename(temporary.c_str(), target.c_str()) != 0) {
    absl::Status status = internal::LastSystemError();
    unlink(temporary.c_str());
    return status;
  }
  // The new name is durable only once its folder is. Not every file system can do that.
  const auto folder = internal::File::Open(target.has_parent_path() ? target.parent_path() : ".");
  if (!folder.ok() || fsync(folder->descriptor()) == 0 || errno == EINVAL || errno == ENOTSUP) {
    return absl::OkStatus();
  }
  return internal::Prefixed("it is in place, but may not survive a crash",
                            internal::LastSystemError());
}

absl::StatusOr<std::string> ReadRegularFile(const std::filesystem::path& path) {
  // Without O_NONBLOCK, opening a named pipe would hang.
  ASSIGN_OR_RETURN(const internal::File file, internal::File::Open(path, O_NONBLOCK));
  struct stat info = {};
  if (fstat(file.descriptor(), &info) != 0) return internal::LastSystemError();
  if (!S_ISREG(info.st_mode)) return absl::FailedPreconditionError("it is not a file");
  const auto size = static_cast<std::size_t>(info.st_size);
  if (size <= internal::kMaxStateBytes) return file.Read(size);
  return absl::OutOfRangeError(
      fmt::format("it is {} bytes, but must be at most {}", size, internal::kMaxStateBytes));
}

}  // namespace

absl::Status WriteStateFile(const std::filesystem::path& path, std::string_view state) {
  return internal::Prefixed("cannot write the state file " + internal::Printable(path.string()),
                            ReplaceFile(path, state));
}

absl::StatusOr<std::string> ReadStateFile(const std::filesystem::path& path) {
  absl::StatusOr<std::string> state = ReadRegularFile(path);
  if (state.ok()) return state;
  return internal::Prefixed("cannot read the state file " + internal::Printable(path.string()),
                            state.status());
}

}  // namespace bellows

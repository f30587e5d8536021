#include "bellows/control/state_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "bellows/model/explain.h"
#include "control/state/envelope.h"

namespace bellows {
namespace {

class StateDescriptor {
 public:
  explicit StateDescriptor(int fd) : fd_(fd) {}
  StateDescriptor(const StateDescriptor&) = delete;
  StateDescriptor& operator=(const StateDescriptor&) = delete;
  ~StateDescriptor() {
    if (fd_ >= 0) close(fd_);
  }

  int fd() const { return fd_; }

 private:
  int fd_;
};

absl::Status StateFileError(absl::StatusCode code, std::string_view verb,
                            const std::filesystem::path& path, std::string_view cause) {
  return {code, fmt::format("cannot {} the state file {}: {}", verb,
                            internal::Printable(path.string()), cause)};
}

absl::Status StateFileErrno(std::string_view verb, const std::filesystem::path& path) {
  const int error = errno;
  return StateFileError(absl::ErrnoToStatusCode(error), verb, path,
                        std::generic_category().message(error));
}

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

}  // namespace

absl::Status WriteStateFile(const std::filesystem::path& path, std::string_view state) {
  // Renaming onto a link would replace the link, and onto a device the device.
  std::error_code ignored;
  const std::filesystem::path target = EndOfLinks(path);
  const std::filesystem::file_status found = std::filesystem::symlink_status(target, ignored);
  if (std::filesystem::exists(found) && !std::filesystem::is_regular_file(found)) {
    return StateFileError(absl::StatusCode::kFailedPrecondition, "write", path, "it is not a file");
  }
  std::string temporary = target.string() + ".XXXXXX";
  const StateDescriptor file(mkostemp(temporary.data(), O_CLOEXEC));
  if (file.fd() < 0) return StateFileErrno("write", path);
  if (!WriteFully(file.fd(), state) || fsync(file.fd()) != 0 ||
      std::rename(temporary.c_str(), target.c_str()) != 0) {
    absl::Status status = StateFileErrno("write", path);
    unlink(temporary.c_str());
    return status;
  }
  // The new name is durable only once its folder is. Not every file system can do that.
  const std::filesystem::path folder = target.has_parent_path() ? target.parent_path() : ".";
  const StateDescriptor directory(open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  if (directory.fd() >= 0) fsync(directory.fd());
  return absl::OkStatus();
}

absl::StatusOr<std::string> ReadStateFile(const std::filesystem::path& path) {
  // Without O_NONBLOCK, opening a named pipe would hang.
  const StateDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat info = {};
  if (file.fd() < 0 || fstat(file.fd(), &info) != 0) return StateFileErrno("read", path);
  if (!S_ISREG(info.st_mode)) {
    return StateFileError(absl::StatusCode::kFailedPrecondition, "read", path, "it is not a file");
  }
  const auto size = static_cast<std::size_t>(info.st_size);
  if (size > internal::kMaxStateBytes) {
    return StateFileError(
        absl::StatusCode::kOutOfRange, "read", path,
        fmt::format("it is {} bytes, but must be at most {}", size, internal::kMaxStateBytes));
  }
  std::string state(size, '\0');
  for (std::size_t filled = 0; filled < state.size();) {
    const ssize_t got = read(file.fd(), state.data() + filled, state.size() - filled);
    if (got < 0 && errno != EINTR) return StateFileErrno("read", path);
    if (got == 0) state.resize(filled);
    if (got > 0) filled += static_cast<std::size_t>(got);
  }
  return state;
}

}  // namespace bellows

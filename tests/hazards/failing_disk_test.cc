// A disk that cannot sync a folder. This file replaces fsync() for the whole test program.

#include <gtest/gtest.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "bellows/control/state_file.h"

namespace {

int folder_sync_error = 0;

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): the C library has chosen the name.
extern "C" int fsync(int fd) {
  struct stat status {};
  if (folder_sync_error != 0 && fstat(fd, &status) == 0 && S_ISDIR(status.st_mode)) {
    errno = folder_sync_error;
    return -1;
  }
  return static_cast<int>(syscall(SYS_fsync, fd));
}

namespace bellows::hazards {
namespace {

TEST(FailingDisk, AnErrorInTheFoldersSyncIsReturnedButALackOfSupportIsNot) {
  const std::string path = ::testing::TempDir() + "bellows-sync-" + std::to_string(getpid());
  folder_sync_error = EINVAL;
  EXPECT_EQ(WriteStateFile(path, "old"), absl::OkStatus());
  folder_sync_error = EIO;
  const absl::Status status = WriteStateFile(path, "new");
  folder_sync_error = 0;
  EXPECT_NE(status.ToString().find("may not survive a crash"), std::string::npos) << status;
  EXPECT_EQ(ReadStateFile(path).value(), "new");
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace bellows::hazards

#include "bellows/control/state_file.h"

#include <sys/resource.h>
#include <sys/stat.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "support/rig.h"

namespace bellows::state_file_test {

namespace fs = std::filesystem;
using absl::StatusCode;
using support::FailsWith;

class StateFile : public ::testing::Test {
 protected:
  void SetUp() override {
    std::string name = ::testing::TempDir() + "bellows-state-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    folder = name;
    file = folder / "pool state";
  }
  void TearDown() override { fs::remove_all(folder); }

  std::ptrdiff_t Entries() const { return std::distance(fs::directory_iterator(folder), {}); }

  fs::path folder;
  fs::path file;
};

TEST_F(StateFile, HoldsTheLatestBytesForItsOwnerAlone) {
  const std::string state("a\0\r\n\xff", 5);
  ASSERT_TRUE(WriteStateFile(file, "something longer").ok());
  ASSERT_TRUE(WriteStateFile(file, state).ok());
  EXPECT_EQ(ReadStateFile(file).value(), state);
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(Entries(), 1);
}

TEST_F(StateFile, MissingFileOrFolderIsNamed) {
  EXPECT_TRUE(FailsWith(ReadStateFile(file).status(), StatusCode::kNotFound, "pool state"));
  EXPECT_TRUE(
      FailsWith(WriteStateFile(folder / "none" / "x", ""), StatusCode::kNotFound, "none/x"));
}

TEST_F(StateFile, LinkIsFollowedEvenBeforeItsFileExists) {
  fs::create_directory(folder / "volume");
  fs::create_symlink("volume/state", file);
  for (const char* state : {"first", "second"}) {
    ASSERT_TRUE(WriteStateFile(file, state).ok());
    EXPECT_TRUE(fs::is_symlink(file));
    EXPECT_EQ(ReadStateFile(folder / "volume/state").value_or("none"), state);
  }
}

TEST_F(StateFile, WhatIsNotAFileIsRefusedAndLeftAlone) {
  ASSERT_EQ(mkfifo(file.c_str(), 0600), 0);
  for (const fs::path& path : {file, folder}) {
    EXPECT_TRUE(
        FailsWith(WriteStateFile(path, "x"), StatusCode::kFailedPrecondition, "not a file"));
    EXPECT_TRUE(
        FailsWith(ReadStateFile(path).status(), StatusCode::kFailedPrecondition, "not a file"));
  }
  EXPECT_TRUE(fs::is_fifo(file));
  fs::create_symlink("loop", folder / "loop");
  EXPECT_FALSE(WriteStateFile(folder / "loop", "x").ok());
}

TEST_F(StateFile, HugeFileIsRefusedUnread) {
  ASSERT_TRUE(WriteStateFile(file, "").ok());
  fs::resize_file(file, (256U << 20U) + 1);
  EXPECT_TRUE(FailsWith(ReadStateFile(file).status(), StatusCode::kOutOfRange, "268435457 bytes"));
}

TEST_F(StateFile, WriteThatFailsHalfWayKeepsTheOldState) {
  ASSERT_TRUE(WriteStateFile(file, "old").ok());
  rlimit usual = {};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit tight = {100, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &tight), 0);
  const absl::Status status = WriteStateFile(file, std::string(200, 'x'));
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_THAT(std::string(status.message()), ::testing::HasSubstr("cannot write"));
  EXPECT_EQ(ReadStateFile(file).value(), "old");
  EXPECT_EQ(Entries(), 1);
}

TEST_F(StateFile, ReaderNeverSeesAPart) {
  const std::string small(10, 's');
  const std::string large(200'000, 'l');
  ASSERT_TRUE(WriteStateFile(file, small).ok());
  std::atomic<bool> done = false;
  std::thread writer([&] {
    for (int i = 0; i < 20; ++i) EXPECT_TRUE(WriteStateFile(file, i % 2 == 0 ? large : small).ok());
    done = true;
  });
  int parts = 0;
  while (!done) {
    const std::string state = ReadStateFile(file).value_or("");
    if (state != small && state != large) ++parts;
  }
  writer.join();
  EXPECT_EQ(parts, 0);
}

}  // namespace bellows::state_file_test

// With BELLOWS_UPDATE_TRANSCRIPTS=1 this rewrites each story's output. Review the diff.

#include "control/transcripts/transcript.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

#include "base/file.h"

namespace bellows::transcript {

const std::filesystem::path kStories = BELLOWS_SOURCE_DIR "/tests/control/transcripts";

std::set<std::filesystem::path> StoriesIn(const char* folder) {
  const std::filesystem::directory_iterator files(kStories / folder);
  return {begin(files), end(files)};
}

std::string TextOf(const std::filesystem::path& path) {
  return internal::ReadFileHead(path, 100'000).value();
}

class Transcripts : public ::testing::TestWithParam<std::filesystem::path> {};

TEST_P(Transcripts, AreWhatThePlannerDoes) {
  const absl::StatusOr<std::string> played = Play(TextOf(GetParam()));
  ASSERT_EQ(played.status(), absl::OkStatus());
  if (std::getenv("BELLOWS_UPDATE_TRANSCRIPTS") != nullptr) std::ofstream(GetParam()) << *played;
  EXPECT_EQ(*played, TextOf(GetParam())) << "BELLOWS_UPDATE_TRANSCRIPTS=1 rewrites " << GetParam();
}

std::string NameOf(const ::testing::TestParamInfo<std::filesystem::path>& story) {
  return story.param.stem();
}
INSTANTIATE_TEST_SUITE_P(LifeCycle, Transcripts, ::testing::ValuesIn(StoriesIn("life_cycle")),
                         NameOf);
INSTANTIATE_TEST_SUITE_P(Restore, Transcripts, ::testing::ValuesIn(StoriesIn("restore")), NameOf);

TEST(Transcript, OfARestoreDependsOnTheSample) {
  for (const std::filesystem::path& story : StoriesIn("restore")) {
    EXPECT_NE(Play(TextOf(story), Restores::kIgnored).value(), TextOf(story)) << story;
  }
}

TEST(Transcript, RefusesWhatIsNoCommand) {
  for (const char* story :
       {"wait 1", "want many", "at noon", "at 0s: a bussy", "pool cpu=1", "reply no"}) {
    EXPECT_FALSE(Play(story).ok()) << story;
  }
}

}  // namespace bellows::transcript

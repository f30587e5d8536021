// The benchmark's traces are not in the repository. These tests read the folder that
// BELLOWS_TRACES names, as bench/traces/derive.py fills it.

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "cli/command_runner.h"

namespace bellows::real_traces_test {

class RealTraces : public command_runner::CommandFixture {
 protected:
  void SetUp() override {
    const char* traces = std::getenv("BELLOWS_TRACES");
    if (traces == nullptr || *traces == '\0') GTEST_SKIP() << "BELLOWS_TRACES is not set";
    CommandFixture::SetUp();
    std::filesystem::create_directory_symlink(std::filesystem::absolute(traces),
                                              folder() / "traces");
  }
};

TEST_F(RealTraces, FixedSizesGiveEveryExpectedInteger) {
  std::ifstream expected(BELLOWS_SOURCE_DIR "/bench/traces/expected_fixed.csv");
  std::string line;
  std::getline(expected, line);
  ASSERT_EQ(line, "name,instances,best,jobs,scored_jobs,work_ms,cost_ms,late_jobs,late_fraction");
  const std::vector<std::string> columns = absl::StrSplit(line, ',');
  int rows = 0;
  for (; std::getline(expected, line); ++rows) {
    SCOPED_TRACE(line);
    const std::vector<std::string> cells = absl::StrSplit(line, ',');
    const auto score = Json("simulate --scenarios traces/scenarios.csv --traces traces --only " +
                            cells.at(0) + " --strategy fixed --set instances=" + cells.at(1))
                           .at(0);
    EXPECT_EQ(score.at("met"), cells.at(2) == "1");
    for (std::size_t i = 3; i <= 7; ++i)
      EXPECT_EQ(score.at(columns[i]).dump(), cells.at(i)) << columns[i];
  }
  EXPECT_GE(rows, 14);
}

TEST_F(RealTraces, OriginalExportsLoadUnedited) {
  const std::string how = " --service-time 5s --strategy fixed:instances=20";
  EXPECT_EQ(Json("simulate traces/original/AzureLLMInferenceTrace_code.csv" + how).at(0).at("jobs"),
            8819);

  const std::string counts = "simulate traces/original/elb_request_count_8c0756.csv" + how;
  const command_runner::Finished gapped = Bellows(counts);
  EXPECT_EQ(gapped.exit_code, 0);
  EXPECT_THAT(gapped.err, ::testing::HasSubstr("are missing"));
  nlohmann::json closed = Json(counts + " --gaps close").at(0);
  closed["name"] = "elb_requests";
  EXPECT_EQ(closed, Json("simulate traces/elb_requests.csv" + how).at(0));
}

}  // namespace bellows::real_traces_test

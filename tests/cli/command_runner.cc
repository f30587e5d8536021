#include "cli/command_runner.h"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace bellows::command_runner {

void CommandFixture::SetUp() {
  std::string pattern = ::testing::TempDir() + "bellows-XXXXXX";
  ASSERT_NE(mkdtemp(pattern.data()), nullptr);
  folder_ = pattern;
}

void CommandFixture::TearDown() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

void CommandFixture::Write(const std::string& name, const std::string& text) const {
  std::filesystem::create_directories((folder_ / name).parent_path());
  std::ofstream(folder_ / name, std::ios::binary) << text;
}

std::string CommandFixture::Read(const std::string& name) const {
  std::ostringstream text;
  text << std::ifstream(folder_ / name, std::ios::binary).rdbuf();
  return text.str();
}

Finished CommandFixture::Shell(const std::string& command) const {
  const std::string line =
      "cd '" + folder_.string() + "' && (" + command + ") </dev/null >.out 2>.err";
  const int status = std::system(line.c_str());
  return {.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -1,
          .out = Read(".out"),
          .err = Read(".err")};
}

Finished CommandFixture::Bellows(const std::string& arguments) const {
  return Shell("'" BELLOWS_BIN_DIR "/bellows' " + arguments);
}

std::vector<nlohmann::json> CommandFixture::Json(const std::string& arguments) const {
  const Finished run = Bellows(arguments + " --json");
  EXPECT_EQ(run.exit_code, 0) << run.err;
  std::vector<nlohmann::json> objects;
  std::istringstream lines(run.out);
  for (std::string line; std::getline(lines, line);) objects.push_back(nlohmann::json::parse(line));
  return objects;
}

}  // namespace bellows::command_runner

// Runs programs as a user would, in a scratch folder of the test's own.

#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace bellows::command_runner {

struct Finished {
  int exit_code = -1;
  std::string out{};
  std::string err{};
};

class CommandFixture : public ::testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  void Write(const std::string& name, const std::string& text) const;
  std::string Read(const std::string& name) const;

  Finished Shell(const std::string& command) const;
  // `arguments` are in the shell's syntax.
  Finished Bellows(const std::string& arguments) const;
  // Adds --json, and expects success.
  std::vector<nlohmann::json> Json(const std::string& arguments) const;

  const std::filesystem::path& folder() const { return folder_; }

 private:
  std::filesystem::path folder_;
};

}  // namespace bellows::command_runner

// Reads recorded cases from tests/vectors, or from the folder that BELLOWS_VECTORS names.

#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "bellows/model/time.h"
#include "bellows/rules/alignment.h"

namespace bellows::conformance {

using Json = nlohmann::json;

inline const std::map<std::string, AlignmentMode> kRecordedModes = {
    {"divisor_or_shrink", AlignmentMode::kDivisorOrShrink},
    {"divisor_or_block", AlignmentMode::kDivisorOrBlock},
    {"lighter_or_block", AlignmentMode::kLighterOrBlock},
    {"lighter_or_keep", AlignmentMode::kLighterOrKeep},
    {"divisor_or_keep", AlignmentMode::kDivisorOrKeep},
    {"off", AlignmentMode::kOff}};

// Every case of `file`, quirks included. A missing or empty file fails the test.
inline std::vector<Json> ReadAllCases(const std::string& file) {
  const char* folder = std::getenv("BELLOWS_VECTORS");
  const bool overridden = folder != nullptr && *folder != '\0';
  const std::string path =
      std::string(overridden ? folder : BELLOWS_SOURCE_DIR "/tests/vectors") + "/" + file;
  std::vector<Json> cases;
  std::ifstream lines(path);
  for (std::string line; std::getline(lines, line);) {
    if (line.find_first_not_of(" \t\r") != std::string::npos) cases.push_back(Json::parse(line));
  }
  EXPECT_FALSE(cases.empty()) << path << " is missing or empty";
  return cases;
}

// The cases that must match: a quirk records a fault of the original.
inline std::vector<Json> ReadCases(const std::string& file) {
  std::vector<Json> cases = ReadAllCases(file);
  std::erase_if(cases, [](const Json& each) { return each.contains("quirk"); });
  EXPECT_FALSE(cases.empty()) << file << " has no case to replay";
  return cases;
}

// Saturates, since recordings hold durations beyond the range of Duration.
inline Duration Millis(const Json& value) {
  const std::chrono::milliseconds millis(value.get<std::int64_t>());
  constexpr auto kLongest = std::chrono::floor<std::chrono::milliseconds>(Duration::max());
  return millis > kLongest ? Duration::max() : Duration(millis);
}

inline Time TimeAt(const Json& millis) { return Time(Millis(millis)); }

}  // namespace bellows::conformance

#pragma once

#include <gtest/gtest.h>

#include <string>

namespace bellows::testing {

// Passes if `result` is a failure whose message holds `text`.
inline ::testing::AssertionResult FailsSaying(const ::testing::AssertionResult& result,
                                              const std::string& text) {
  if (result) return ::testing::AssertionFailure() << "the check passed";
  if (std::string(result.message()).find(text) != std::string::npos) return !result;
  return ::testing::AssertionFailure() << "the check said: " << result.message();
}

}  // namespace bellows::testing

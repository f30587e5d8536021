// A contract check stops at its first failure by throwing. Nothing escapes to its caller.

#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <stdexcept>

namespace bellows::internal {

class CheckFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline ::testing::AssertionResult RunCheck(const std::function<void()>& check) {
  try {
    check();
    return ::testing::AssertionSuccess();
  } catch (const CheckFailure& failure) {
    return ::testing::AssertionFailure() << failure.what();
  } catch (const std::exception& error) {
    return ::testing::AssertionFailure() << "it threw: " << error.what();
  } catch (...) {
    return ::testing::AssertionFailure() << "it threw";
  }
}

}  // namespace bellows::internal

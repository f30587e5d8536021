// Declares configuration keys. One call reads a key, checks it, and records it for the effective
// configuration and the reference, so these cannot drift apart:
//
//   Duration window = std::chrono::minutes(5);
//   keys.Declare("window", window, "How far back to look.", {.least = std::chrono::seconds(1)});
//
// The variable's value on entry is the default, and stays if the key is absent or wrong.
// Threads: a Keys is valid only during the call that receives it.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "bellows/model/cause.h"
#include "bellows/model/time.h"

namespace bellows {
namespace internal {
class ConfigReader;
class KeyList;
}  // namespace internal

// Both ends are allowed. Each is a number or a duration.
struct KeyRange {
  Fact least = 0;
  std::optional<Fact> most{};
  // Leaves out `least` itself.
  bool above_least = false;
};

enum class KeyType : std::uint8_t { kText, kFlag, kChoice, kInteger, kNumber, kDuration };

enum class KeyOrigin : std::uint8_t {
  kDefault,
  kHostDefault,  // Settings::SetDefault().
  kUser,
};

// A declared key. Values are spelt as a file would have them, and are empty if unset.
struct KeyInfo {
  // In full: "max_instances", "backlog.idle_timeout".
  std::string key{};
  // The strategy or combinator that declared it; empty for the pool's own keys.
  std::string section{};
  KeyType type = KeyType::kText;
  std::string help{};
  // Completes "must be ...".
  std::string allowed{};
  // For integers, numbers and durations.
  KeyRange range{};
  std::vector<std::string> choices{};
  bool required = false;
  std::string default_value{};
  std::string value{};
  KeyOrigin origin = KeyOrigin::kDefault;
};

class Keys {
 public:
  using Help = std::string_view;

  void Declare(std::string_view name, bool& value, Help help);
  void Declare(std::string_view name, std::string& value, Help help);
  void Declare(std::string_view name, int& value, Help help, const KeyRange& range = {});
  void Declare(std::string_view name, std::int64_t& value, Help help, const KeyRange& range = {});
  void Declare(std::string_view name, double& value, Help help, const KeyRange& range = {});
  void Declare(std::string_view name, Duration& value, Help help, const KeyRange& range = {});

  // "none" unsets these.
  void Declare(std::string_view name, std::optional<int>& value, Help help,
               const KeyRange& range = {});
  void Declare(std::string_view name, std::optional<std::int64_t>& value, Help help,
               const KeyRange& range = {});
  void Declare(std::string_view name, std::optional<double>& value, Help help,
               const KeyRange& range = {});
  void Declare(std::string_view name, std::optional<Duration>& value, Help help,
               const KeyRange& range = {});

  // One of several words. `value` must start as one of them.
  template <typename T>
  void DeclareChoice(std::string_view name, T& value, Help help,
                     std::initializer_list<std::pair<std::string_view, T>> choices) {
    std::vector<std::string> words;
    std::size_t chosen = 0;
    for (const auto& [word, meaning] : choices) {
      if (meaning == value) chosen = words.size();
      words.emplace_back(word);
    }
    if (!words.empty()) value = choices.begin()[Choose(name, help, words, chosen)].second;
  }

  // A key with a syntax of its own. `parse` gets the value, or else a default that is not empty,
  // and returns it as it should be printed. The message of its error, if it has one, stands in for
  // `allowed`, which completes "must be ...".
  void DeclareParsed(std::string_view name, std::string_view default_value, Help help,
                     std::string_view allowed,
                     const std::function<absl::StatusOr<std::string>(std::string_view)>& parse);

  // Makes it an error to leave out a key that was declared before.
  void Require(std::string_view name);

  // Calls `declare` for each NAME that has keys of the form "`kind`.NAME.key", in the order given.
  void DeclareGroups(std::string_view kind,
                     const std::function<void(std::string_view name, Keys& keys)>& declare);

 private:
  friend class internal::ConfigReader;
  friend class internal::KeyList;

  Keys(internal::ConfigReader& reader, std::string path)
      : reader_(&reader), path_(std::move(path)) {}

  std::size_t Choose(std::string_view name, Help help, const std::vector<std::string>& words,
                     std::size_t chosen);

  internal::ConfigReader* reader_;
  // What comes before a name: empty, or ending in a dot.
  std::string path_;
};

}  // namespace bellows

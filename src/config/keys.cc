#include "bellows/config/keys.h"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <type_traits>

#include "base/text.h"
#include "bellows/config/values.h"
#include "config/reader.h"

namespace bellows {
namespace {

// The key's own `allowed` says it all.
absl::Status NotAllowed() { return absl::InvalidArgumentError(""); }

std::string KeyValueText(int value) { return std::to_string(value); }
std::string KeyValueText(std::int64_t value) { return std::to_string(value); }
std::string KeyValueText(double value) { return fmt::format("{}", value); }
std::string KeyValueText(Duration value) { return DurationText(value); }

std::string BoundText(Fact bound, KeyType type) {
  if (type != KeyType::kDuration) return KeyValueText(bound.value);
  const bool fits = std::abs(bound.value) < Seconds(Duration::max()).count() - 1;
  return DurationText(fits ? std::chrono::round<Duration>(Seconds(bound.value)) : Duration::max());
}

std::string AllowedText(KeyType type, const KeyRange& range) {
  const std::string_view kind = type == KeyType::kInteger  ? "a whole number"
                                : type == KeyType::kNumber ? "a number"
                                                           : "a duration";
  if (std::isinf(range.least.value)) {
    return fmt::format("{}{}", kind,
                       range.most ? " of at most " + BoundText(*range.most, type) : "");
  }
  const std::string least = BoundText(range.least, type);
  if (!range.most) {
    return fmt::format("{} {} {}", kind, range.above_least ? "above" : "of at least", least);
  }
  const std::string most = BoundText(*range.most, type);
  return range.above_least ? fmt::format("{} above {} and at most {}", kind, least, most)
                           : fmt::format("{} from {} to {}", kind, least, most);
}

// Also "4.0", "1e3" and "2k".
std::optional<std::int64_t> WholeQuantity(std::string_view text) {
  if (const std::optional<std::int64_t> whole = internal::ParseWhole(text)) return whole;
  const absl::StatusOr<double> number = ParseQuantity(text);
  if (!number.ok() || text.ends_with('%') || std::abs(*number) > 0x1p53) return std::nullopt;
  // "1.000" is a thousand in much of the world.
  if (*number != std::floor(*number) || text.ends_with(".000")) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

template <typename T>
absl::StatusOr<T> ParseKeyValue(std::string_view text) {
  if constexpr (std::is_same_v<T, Duration>) {
    return ParseDuration(text);
  } else if constexpr (std::is_same_v<T, double>) {
    return ParseQuantity(text);
  } else {
    const std::optional<std::int64_t> whole = WholeQuantity(text);
    if (!whole || *whole < std::numeric_limits<T>::min()) return NotAllowed();
    if (*whole > std::numeric_limits<T>::max()) {
      return absl::InvalidArgumentError(fmt::format("at most {}", std::numeric_limits<T>::max()));
    }
    return static_cast<T>(*whole);
  }
}

template <typename T>
std::optional<T> ReadNumericKey(internal::ConfigReader& reader, KeyInfo info,
                                std::optional<T> value, bool may_be_unset) {
  const KeyRange range = info.range;
  info.type = std::is_same_v<T, Duration> ? KeyType::kDuration
              : std::is_same_v<T, double> ? KeyType::kNumber
                                          : KeyType::kInteger;
  info.allowed = AllowedText(info.type, range) + (may_be_unset ? ", or none" : "");
  if (value) info.default_value = KeyValueText(*value);
  reader.Read(std::move(info), [&](std::string_view text) -> absl::StatusOr<std::string> {
    text = internal::TrimSpace(text);
    if (may_be_unset && internal::LowerAscii(text) == "none") {
      value.reset();
      return "";
    }
    const absl::StatusOr<T> parsed = ParseKeyValue<T>(text);
    if (!parsed.ok()) return std::is_integral_v<T> && range.most ? NotAllowed() : parsed.status();
    if (!internal::InRange(Fact(*parsed).value, range)) return NotAllowed();
    value = *parsed;
    return KeyValueText(*parsed);
  });
  return value;
}

KeyInfo NewKey(const std::string& path, std::string_view name, std::string_view help,
               const KeyRange& range = {}) {
  return {.key = path + internal::NormalKey(name), .help = std::string(help), .range = range};
}

}  // namespace

void Keys::Declare(std::string_view name, bool& value, Help help) {
  KeyInfo info = NewKey(path_, name, help);
  info.type = KeyType::kFlag;
  info.allowed = "true or false";
  info.default_value = value ? "true" : "false";
  reader_->Read(std::move(info), [&](std::string_view text) -> absl::StatusOr<std::string> {
    const std::string word = internal::NormalKey(text);
    const bool yes = word == "true" || word == "yes" || word == "on" || word == "1";
    const bool no = word == "false" || word == "no" || word == "off" || word == "0";
    if (!yes && !no) return NotAllowed();
    value = yes;
    return yes ? "true" : "false";
  });
}

void Keys::Declare(std::string_view name, std::string& value, Help help) {
  KeyInfo info = NewKey(path_, name, help);
  info.allowed = "text";
  info.default_value = value;
  reader_->Read(std::move(info), [&](std::string_view text) -> absl::StatusOr<std::string> {
    if (!internal::IsUtf8(text)) return absl::InvalidArgumentError("text saved as UTF-8");
    return value = text;
  });
}

void Keys::Declare(std::string_view name, int& value, Help help, const KeyRange& range) {
  value = *ReadNumericKey<int>(*reader_, NewKey(path_, name, help, range), value, false);
}

void Keys::Declare(std::string_view name, std::int64_t& value, Help help, const KeyRange& range) {
  value = *ReadNumericKey<std::int64_t>(*reader_, NewKey(path_, name, help, range), value, false);
}

void Keys::Declare(std::string_view name, double& value, Help help, const KeyRange& range) {
  value = *ReadNumericKey<double>(*reader_, NewKey(path_, name, help, range), value, false);
}

void Keys::Declare(std::string_view name, Duration& value, Help help, const KeyRange& range) {
  value = *ReadNumericKey<Duration>(*reader_, NewKey(path_, name, help, range), value, false);
}

void Keys::Declare(std::string_view name, std::optional<int>& value, Help help,
                   const KeyRange& range) {
  value = ReadNumericKey(*reader_, NewKey(path_, name, help, range), value, true);
}

void Keys::Declare(std::string_view name, std::optional<std::int64_t>& value, Help help,
                   const KeyRange& range) {
  value = ReadNumericKey(*reader_, NewKey(path_, name, help, range), value, true);
}

void Keys::Declare(std::string_view name, std::optional<double>& value, Help help,
                   const KeyRange& range) {
  value = ReadNumericKey(*reader_, NewKey(path_, name, help, range), value, true);
}

void Keys::Declare(std::string_view name, std::optional<Duration>& value, Help help,
                   const KeyRange& range) {
  value = ReadNumericKey(*reader_, NewKey(path_, name, help, range), value, true);
}

std::size_t Keys::Choose(std::string_view name, Help help, const std::vector<std::string>& words,
                         std::size_t chosen) {
  KeyInfo info = NewKey(path_, name, help);
  info.type = KeyType::kChoice;
  info.allowed = internal::Alternatives(words);
  info.choices = words;
  info.default_value = words[chosen];
  reader_->Read(std::move(info), [&](std::string_view text) -> absl::StatusOr<std::string> {
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (internal::NormalKey(words[i]) != internal::NormalKey(text)) continue;
      chosen = i;
      return words[i];
    }
    return NotAllowed();
  });
  return chosen;
}

void Keys::DeclareParsed(
    std::string_view name, std::string_view default_value, Help help, std::string_view allowed,
    const std::function<absl::StatusOr<std::string>(std::string_view)>& parse) {
  KeyInfo info = NewKey(path_, name, help);
  info.allowed = allowed;
  info.default_value = default_value;
  bool parsed = false;
  reader_->Read(std::move(info), [&](std::string_view text) -> absl::StatusOr<std::string> {
    absl::StatusOr<std::string> spelling = parse(internal::TrimSpace(text));
    parsed = spelling.ok();
    return spelling;
  });
  if (!parsed && !default_value.empty()) reader_->NoteCheck(parse(default_value).status());
}

void Keys::Require(std::string_view name) { reader_->Require(path_ + internal::NormalKey(name)); }

void Keys::DeclareGroups(std::string_view kind,
                         const std::function<void(std::string_view name, Keys& keys)>& declare) {
  const std::string prefix = path_ + internal::NormalKey(kind) + ".";
  for (const std::string& name : reader_->GroupsUnder(prefix)) {
    Keys group(*reader_, prefix + name + ".");
    declare(name, group);
  }
}

}  // namespace bellows

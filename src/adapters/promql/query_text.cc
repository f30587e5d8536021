#include "adapters/promql/query_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <span>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/status.h"
#include "base/text.h"
#include "bellows/config/values.h"

namespace bellows::internal::prom {
namespace {

using Variables = std::map<std::string, std::string>;
// Each points into the query.
using Tokens = std::vector<std::string_view>;

// A list of labels may follow these.
constexpr std::array<std::string_view, 6> kGroupingWords = {
    "by", "without", "on", "ignoring", "group_left", "group_right"};
constexpr std::array<std::string_view, 7> kOtherKeywords = {"and",  "or",  "unless", "atan2",
                                                            "bool", "inf", "nan"};
constexpr std::array<std::string_view, 5> kRangeSums = {"rate", "increase", "delta",
                                                        "sum_over_time", "count_over_time"};

// Text that is copied from a web page has it.
constexpr std::string_view kNoBreakSpace = "\u00A0";

bool IsNameByte(char c) { return absl::ascii_isalnum(static_cast<unsigned char>(c)) || c == '_'; }
bool IsQuote(char c) { return c == '"' || c == '\'' || c == '`'; }

template <typename Predicate>
std::size_t LeadingBytes(std::string_view text, Predicate belongs) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, belongs) - text.begin());
}

// Zero if it starts with a quote that is never closed.
std::size_t TokenBytes(std::string_view text) {
  const char first = text.front();
  if (IsQuote(first)) {
    for (std::size_t i = 1; i < text.size(); ++i) {
      if (text[i] == first) return i + 1;
      if (text[i] == '\\' && first != '`') ++i;
    }
    return 0;
  }
  if (text.starts_with(kNoBreakSpace)) return kNoBreakSpace.size();
  if (IsAsciiDigit(first) || first == '.') {
    return LeadingBytes(text, [](char c) { return IsNameByte(c) || c == '.'; });
  }
  return std::max<std::size_t>(LeadingBytes(text, [](char c) { return IsNameByte(c) || c == ':'; }),
                               1);
}

// The brackets of the result are in pairs.
absl::StatusOr<Tokens> TokensOf(std::string_view text) {
  constexpr std::string_view kOpening = "([{";
  constexpr std::string_view kClosing = ")]}";
  const auto unpaired = [] {
    return absl::InvalidArgumentError("a whole query, with its brackets in pairs");
  };
  Tokens tokens;
  std::string awaited;
  while (!text.empty()) {
    const char first = text.front();
    if (first == '#' || absl::ascii_isspace(static_cast<unsigned char>(first))) {
      text.remove_prefix(first == '#' ? std::min(text.find('\n'), text.size()) : 1);
      continue;
    }
    const std::size_t bytes = TokenBytes(text);
    if (bytes == 0) return absl::InvalidArgumentError("a query with its quotes in pairs");
    if (const std::size_t kind = kOpening.find(first); kind != std::string_view::npos) {
      awaited += kClosing[kind];
    } else if (kClosing.find(first) != std::string_view::npos) {
      if (!awaited.ends_with(first)) return unpaired();
      awaited.pop_back();
    }
    tokens.push_back(text.substr(0, bytes));
    text.remove_prefix(bytes);
  }
  if (!awaited.empty()) return unpaired();
  return tokens;
}

std::string RegexForText(std::string_view text) {
  constexpr std::string_view kSpecial = R"(\.+*?()|[]{}^$)";
  std::string regex;
  for (const char c : text) {
    if (kSpecial.find(c) != std::string_view::npos) regex += '\\';
    regex += c;
  }
  return regex;
}

// As it must be written between two of `quote`.
absl::StatusOr<std::string> InQuotes(std::string_view value, char quote) {
  if (quote == '`') {
    if (value.find_first_of("`\r") == std::string_view::npos && IsUtf8(value)) {
      return std::string(value);
    }
    return absl::InvalidArgumentError(fmt::format(
        "written with double quotes, since backticks cannot hold {}", QuotedText(value)));
  }
  std::string text;
  for (const char c : value) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == quote || c == '\\') text += '\\';
    text += absl::ascii_isprint(byte) ? std::string(1, c) : fmt::format("\\x{:02x}", byte);
  }
  return text;
}

absl::Status UnknownVariable(std::string_view name, const Variables& variables) {
  std::vector<std::string> known;
  known.reserve(variables.size());
  for (const auto& [each, value] : variables) known.push_back("$" + Excerpt(each));
  return absl::InvalidArgumentError(
      fmt::format("a query without the unknown ${}{}", Excerpt(name),
                  known.empty() ? "" : "; it may have " + Alternatives(known)));
}

// `literal` is a matcher's value, with its quotes.
absl::StatusOr<std::string> FilledIn(std::string_view literal, bool is_regex,
                                     const Variables& variables) {
  const char quote = literal.front();
  std::string text;
  while (!literal.empty()) {
    const bool braced = literal.starts_with("${");
    const std::string_view rest = literal.substr(braced ? 2 : 1);
    // A '$' that no name follows, or that is escaped, belongs to a regular expression.
    if (literal.front() != '$' || text.ends_with('\\') || (!braced && !IsNameByte(rest.front()))) {
      text += literal.front();
      literal.remove_prefix(1);
      continue;
    }
    const std::string_view name =
        rest.substr(0, braced ? rest.find('}') : LeadingBytes(rest, IsNameByte));
    const auto found = variables.find(std::string(name));
    if (found == variables.end() || name.size() == rest.size()) {
      return UnknownVariable(name, variables);
    }
    ASSIGN_OR_RETURN(const std::string value,
                     InQuotes(is_regex ? RegexForText(found->second) : found->second, quote));
    text += value;
    literal = rest.substr(name.size() + (braced ? 1 : 0));
  }
  return text;
}

absl::StatusOr<std::string> WithVariables(std::string_view query, const Variables& variables) {
  ASSIGN_OR_RETURN(const Tokens tokens, TokensOf(query));
  if (tokens.empty()) return absl::InvalidArgumentError("a query");
  std::string text;
  const char* copied = query.data();
  const auto replace = [&](std::string_view token, std::string_view with) {
    text.append(copied, token.data()).append(with);
    copied = token.data() + token.size();
  };
  std::string_view previous;
  for (const std::string_view token : tokens) {
    if (token == kNoBreakSpace) {
      replace(token, " ");
      continue;
    }
    if (!absl::ascii_isascii(static_cast<unsigned char>(token.front()))) {
      return absl::InvalidArgumentError(
          "a query with straight quotes, and only ASCII outside them");
    }
    if (token == "$") {
      return absl::InvalidArgumentError("a query with $ only in the quotes of a label matcher");
    }
    // These are the ends of =, !=, =~ and !~.
    if (IsQuote(token.front()) && (previous == "=" || previous == "~")) {
      ASSIGN_OR_RETURN(const std::string filled, FilledIn(token, previous == "~", variables));
      replace(token, filled);
    }
    previous = token;
  }
  return text.append(copied, query.data() + query.size());
}

class SelectorFinder {
 public:
  explicit SelectorFinder(const Tokens& tokens) : rest_(tokens) {}

  std::vector<Selector> Find() {
    while (!rest_.empty()) Step(Take());
    return std::move(selectors_);
  }

 private:
  std::string_view Next() const { return rest_.empty() ? "" : rest_.front(); }
  std::string_view Take() {
    const std::string_view token = Next();
    if (!rest_.empty()) rest_ = rest_.subspan(1);
    return token;
  }

  // From `first` through the bracket that closes the one just taken.
  std::string_view TakeThroughClosing(std::string_view first) {
    std::string_view last;
    for (int depth = 1; depth > 0;) {
      last = Take();
      if (last == "(" || last == "[" || last == "{") ++depth;
      if (last == ")" || last == "]" || last == "}") --depth;
    }
    return {first.data(), last.data() + 1};
  }

  void Step(std::string_view token) {
    const std::string word = LowerAscii(token);
    if (token == "(") {
      open_.push_back(selectors_.size());
    } else if (token == ")") {
      operand_ = std::min(open_.back(), selectors_.size());
      open_.pop_back();
    } else if (token == "[") {
      const std::string_view inside = TakeThroughClosing(token).substr(1);
      for (Selector& each : std::span(selectors_).subspan(operand_)) {
        each.range = inside.substr(0, inside.find_first_of(":]"));
      }
    } else if (token == "@" || word == "offset") {
      selectors_.resize(operand_);
    } else if (std::ranges::count(kGroupingWords, word) > 0) {
      if (Next() == "(") TakeThroughClosing(Take());
    } else if (token == "{") {
      Add(TakeThroughClosing(token));
    } else if (IsMetricName(word)) {
      const bool has_matchers = Next() == "{";
      if (has_matchers) Take();
      Add(has_matchers ? TakeThroughClosing(token) : token);
    }
  }

  bool IsMetricName(const std::string& word) const {
    const std::string next = LowerAscii(Next());
    const bool is_function = next == "(" || next == "by" || next == "without";
    return (IsNameByte(word.front()) || word.front() == ':') && !IsAsciiDigit(word.front()) &&
           !is_function && std::ranges::count(kOtherKeywords, word) == 0;
  }

  void Add(std::string_view text) {
    operand_ = selectors_.size();
    selectors_.push_back({.text = std::string(text)});
  }

  std::span<const std::string_view> rest_;
  std::vector<Selector> selectors_;
  // The first selector of the operand that has just ended. A range or an offset applies from there.
  std::size_t operand_ = 0;
  // The same for each parenthesis that is open.
  std::vector<std::size_t> open_;
};

}  // namespace

absl::StatusOr<QueryText> ScanQuery(std::string_view query, const Variables& variables) {
  const auto too_long = [] {
    return absl::InvalidArgumentError(fmt::format("at most {} KiB", kMaxQueryBytes >> 10));
  };
  if (query.size() > kMaxQueryBytes) return too_long();
  ASSIGN_OR_RETURN(const std::string text, WithVariables(query, variables));
  if (text.size() > kMaxQueryBytes) return too_long();
  ASSIGN_OR_RETURN(const Tokens tokens, TokensOf(text));
  const auto calls = [&](std::string_view function) {
    const std::array<std::string_view, 2> call = {function, "("};
    return std::search(tokens.begin(), tokens.end(), call.begin(), call.end()) != tokens.end();
  };
  return QueryText{.text = text,
                   .selectors = SelectorFinder(tokens).Find(),
                   .adds_up_range = std::ranges::any_of(kRangeSums, calls),
                   .has_default = calls("vector")};
}

Seconds LengthOfRange(std::string_view range) {
  range = TrimSpace(range);
  if (range.find_first_of("dwy") != std::string_view::npos) return std::chrono::days(1);
  if (const absl::StatusOr<Duration> length = ParseDuration(range); length.ok()) return *length;
  // A bare number is in seconds.
  return Seconds(static_cast<double>(ParseWhole(range).value_or(0)));
}

std::string AsProbe(std::string_view query, std::size_t index) {
  return fmt::format(R"(label_replace({}, "{}", "{}", "", ""))", query, kProbeLabel, index);
}

bool IsLabelName(std::string_view text) {
  return !text.empty() && !IsAsciiDigit(text.front()) && std::ranges::all_of(text, IsNameByte);
}

}  // namespace bellows::internal::prom

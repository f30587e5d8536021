#include <fmt/core.h>

#include <string>

#include "absl/strings/str_replace.h"
#include "bellows/config/config.h"
#include "bellows/config/values.h"
#include "bellows/model/explain.h"
#include "config/file_syntax.h"
#include "config/keys/built_in.h"
#include "config/strategy_list.h"
#include "config/warnings.h"

namespace bellows {
namespace {

std::string PrintedValue(const KeyInfo& info, const std::string& value) {
  return value.empty() && info.type != KeyType::kText ? "none" : internal::FileValueText(value);
}

// A large share gets its % sign, so that the text reads back without a warning.
std::string ValueInForce(const KeyInfo& info, const Config& config) {
  if (!internal::IsLargeShare(info, config.keys)) return info.value;
  const double share = ParseQuantity(info.value).value_or(0);
  const std::string percent = fmt::format("{:.12g}%", 100 * share);
  return ParseQuantity(percent).value_or(0) == share ? percent : info.value;
}

std::string TableCell(std::string_view text) {
  return absl::StrReplaceAll(internal::Printable(text), {{"|", "\\|"}});
}

std::string KeyTable(std::string_view title, std::string_view summary,
                     const std::vector<KeyInfo>& keys) {
  std::string table = fmt::format("### {}\n\n{}\n\n", title, summary);
  if (keys.empty()) return table;
  table += "| Key | Default | Allowed | Meaning |\n|---|---|---|---|\n";
  for (const KeyInfo& info : keys) {
    const std::string value = fmt::format("`{}`", PrintedValue(info, info.default_value));
    table += fmt::format("| `{}` | {} | {} | {} |\n", info.key,
                         info.required ? "required" : TableCell(value), TableCell(info.allowed),
                         TableCell(info.help));
  }
  return table + "\n";
}

}  // namespace

std::string ConfigText(const Config& config, ConfigDetail detail) {
  std::string text;
  const KeyInfo* last = nullptr;
  for (const KeyInfo& info : config.keys) {
    const bool is_default = info.origin == KeyOrigin::kDefault;
    if (is_default && detail == ConfigDetail::kSetKeys) continue;
    if (last != nullptr && last->section != info.section) text += '\n';
    last = &info;
    // A key with a syntax of its own may have no way to spell "not set".
    if (is_default && info.value.empty() && info.type == KeyType::kText) text += "# ";
    text += fmt::format("{} = {}\n", info.key, PrintedValue(info, ValueInForce(info, config)));
  }
  return text;
}

std::string KeyReference(const StrategyRegistry& registry) {
  std::string text =
      KeyTable("Pool", "Bounds and guards, whatever the strategy.", internal::PoolKeys(registry));
  for (const StrategyRegistry::Entry& entry : registry.entries()) {
    text += KeyTable(fmt::format("Strategy `{}`", entry.name), entry.summary,
                     registry.KeysOf(entry.name).value_or(std::vector<KeyInfo>()));
  }
  for (const internal::CombinatorEntry& combinator : internal::BuiltInCombinators()) {
    text += KeyTable(fmt::format("Combinator `{}`", combinator.name), combinator.summary,
                     internal::CombinatorKeys(combinator));
  }
  text.pop_back();
  return text;
}

}  // namespace bellows

// YAML or JSON text as a tree. yaml-cpp's own tree lets duplicate keys pass and limits nothing.

#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace bellows::internal {

inline constexpr std::size_t kMaxYamlBytes = std::size_t{1} << 20;
inline constexpr std::size_t kMaxYamlDepth = 100;
// Counted as if every alias were written out.
inline constexpr std::size_t kMaxYamlNodes = 500'000;

struct YamlNode {
  enum class Kind : std::uint8_t { kNull, kScalar, kList, kMap };

  struct Entry {
    const YamlNode* value = nullptr;
    // That of the key.
    int line = 0;
  };

  Kind kind = Kind::kNull;
  int line = 0;
  std::string text{};
  std::vector<const YamlNode*> items{};
  // With merge keys ("<<") applied.
  std::map<std::string, Entry, std::less<>> entries{};
};

struct YamlTree {
  std::vector<const YamlNode*> documents;
  // An alias shares its anchor's node.
  std::deque<YamlNode> nodes;
};

absl::Status ParseYaml(std::string_view bytes, YamlTree& tree);

}  // namespace bellows::internal

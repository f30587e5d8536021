// Makes sense of a reply: its JSON, or its refusal.

#pragma once

#include <initializer_list>
#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "adapters/http/client.h"

namespace bellows::internal {

inline constexpr int kMaxReplyDepth = 64;

// Not an object if the text is malformed or too deep. Members with an `unread` name are left out,
// at any level, which is quicker.
nlohmann::json ParseJsonReply(const std::string& text,
                              std::span<const std::string_view> unread = {});

// The value at a path of keys; null if there is none.
const nlohmann::json& JsonAt(const nlohmann::json& json, std::initializer_list<const char*> keys);
// Empty unless the value is a string.
std::string JsonTextAt(const nlohmann::json& json, std::initializer_list<const char*> keys);
// The first entry of a list whose `key` is `text`; null if there is none.
const nlohmann::json* FindEntry(const nlohmann::json& list, const char* key,
                                const std::string& text);

// With the text under `message_key`, or else the body, but never the `token` that was sent.
absl::Status RefusalOf(const HttpReply& reply, const char* message_key, const std::string& token);

// Never throws, whatever bytes the strings hold.
std::string ToJsonText(const nlohmann::json& json);

}  // namespace bellows::internal

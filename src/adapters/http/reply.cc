#include "adapters/http/reply.h"

#include <fmt/core.h>

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "base/text.h"

namespace bellows::internal {
namespace {

constexpr std::size_t kMaxServerMessageBytes = 400;

absl::StatusCode CodeOfHttpReply(long code) {
  switch (code) {
    case 400:
    case 415:
    case 422:
      return absl::StatusCode::kInvalidArgument;
    case 401:
      return absl::StatusCode::kUnauthenticated;
    case 403:
      return absl::StatusCode::kPermissionDenied;
    case 404:
      return absl::StatusCode::kNotFound;
    case 409:
      return absl::StatusCode::kAborted;
    case 429:
      return absl::StatusCode::kResourceExhausted;
    case 500:
      return absl::StatusCode::kInternal;
    default:
      return code > 500 ? absl::StatusCode::kUnavailable : absl::StatusCode::kUnknown;
  }
}

}  // namespace

// The depth is limited because copying and printing JSON both recurse.
nlohmann::json ParseJsonReply(const std::string& text, std::span<const std::string_view> unread) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    if (c == '}' || c == ']') --depth;
    if ((c == '{' || c == '[') && ++depth > kMaxReplyDepth) return nullptr;
  }
  using Json = nlohmann::json;
  const Json::parser_callback_t keep = [&](int /*depth*/, Json::parse_event_t event, Json& parsed) {
    return event != Json::parse_event_t::key ||
           std::ranges::count(unread, parsed.get_ref<const std::string&>()) == 0;
  };
  return Json::parse(text, unread.empty() ? nullptr : keep, /*allow_exceptions=*/false);
}

const nlohmann::json& JsonAt(const nlohmann::json& json, std::initializer_list<const char*> keys) {
  static const nlohmann::json absent;
  const nlohmann::json* value = &json;
  for (const char* key : keys) {
    const auto found = value->find(key);
    if (found == value->end()) return absent;
    value = &*found;
  }
  return *value;
}

std::string JsonTextAt(const nlohmann::json& json, std::initializer_list<const char*> keys) {
  const nlohmann::json& value = JsonAt(json, keys);
  return value.is_string() ? value.get<std::string>() : "";
}

const nlohmann::json* FindEntry(const nlohmann::json& list, const char* key,
                                const std::string& text) {
  if (!list.is_array()) return nullptr;
  for (const nlohmann::json& entry : list) {
    if (entry.contains(key) && entry[key] == text) return &entry;
  }
  return nullptr;
}

absl::Status RefusalOf(const HttpReply& reply, const char* message_key, const std::string& token) {
  std::string message = JsonTextAt(ParseJsonReply(reply.body), {message_key});
  if (message.empty()) message = reply.body;
  // A proxy's error page may echo the request.
  if (!token.empty()) absl::StrReplaceAll({{token, "[token]"}}, &message);
  message = Excerpt(TrimSpace(message), kMaxServerMessageBytes);
  return {CodeOfHttpReply(reply.code),
          fmt::format("HTTP {}{}{}", reply.code, message.empty() ? "" : ": ", message)};
}

std::string ToJsonText(const nlohmann::json& json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace bellows::internal

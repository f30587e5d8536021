#include "adapters/kubernetes/yaml_tree.h"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <sstream>
#include <utility>

#include "base/encoding.h"
#include "base/status.h"
#include "base/text.h"
#include "bellows/model/explain.h"

namespace bellows::internal {
namespace {

// Throwing is the only way to stop yaml-cpp's parser.
class YamlTreeBuilder final : public YAML::EventHandler {
 public:
  explicit YamlTreeBuilder(YamlTree& tree) : tree_(tree) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    // On some stray characters yaml-cpp reports empty documents for ever.
    if (mark.pos == document_start_) throw YAML::ParserException(mark, "unexpected text");
    document_start_ = mark.pos;
    anchors_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Close({.node = NewNode(YamlNode::Kind::kNull, mark), .size = 1}, anchor, mark);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    YamlNode* node = NewNode(YamlNode::Kind::kScalar, mark);
    node->text = value;
    // A long text costs as much to repeat as many short ones.
    const std::size_t extra = value.size() / 16;
    Count(extra, mark);
    Close({.node = node, .size = 1 + extra}, anchor, mark);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw YAML::ParserException(mark, "an alias contains itself");
    Count(found->second.size, mark);
    Close(found->second, YAML::NullAnchor, mark);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    Open(YamlNode::Kind::kList, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    Open(YamlNode::Kind::kMap, mark, anchor);
  }
  void OnSequenceEnd() override { CloseCollection(); }
  void OnMapEnd() override { CloseCollection(); }

 private:
  struct Finished {
    const YamlNode* node = nullptr;
    std::size_t size = 0;
  };

  struct Collection {
    YamlNode* node = nullptr;
    YAML::Mark mark{};
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::size_t count_before = 0;
    // Set while a map waits for this key's value.
    const YamlNode* key = nullptr;
    YAML::Mark key_mark{};
  };

  void Count(std::size_t nodes, const YAML::Mark& mark) {
    count_ += nodes;
    if (count_ <= kMaxYamlNodes) return;
    throw YAML::ParserException(
        mark, fmt::format("more than {} values, counting what aliases repeat", kMaxYamlNodes));
  }

  YamlNode* NewNode(YamlNode::Kind kind, const YAML::Mark& mark) {
    Count(1, mark);
    tree_.nodes.push_back({.kind = kind, .line = mark.line + 1});
    return &tree_.nodes.back();
  }

  void Open(YamlNode::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (open_.size() == kMaxYamlDepth) {
      throw YAML::ParserException(mark, fmt::format("nested deeper than {} levels", kMaxYamlDepth));
    }
    const std::size_t before = count_;
    open_.push_back(
        {.node = NewNode(kind, mark), .mark = mark, .anchor = anchor, .count_before = before});
  }

  void CloseCollection() {
    const Collection closed = open_.back();
    open_.pop_back();
    if (const auto merge = closed.node->entries.extract("<<")) {
      const YamlNode* value = merge.mapped().value;
      const bool several = value->kind == YamlNode::Kind::kList;
      for (const YamlNode* source : several ? value->items : std::vector{value}) {
        if (source->kind != YamlNode::Kind::kMap) {
          throw YAML::ParserException(closed.mark, "\"<<\" takes a map or a list of maps");
        }
        // Merges within merges copy the same entries again and again.
        Count(source->entries.size(), closed.mark);
        closed.node->entries.insert(source->entries.begin(), source->entries.end());
      }
    }
    Close({.node = closed.node, .size = count_ - closed.count_before}, closed.anchor, closed.mark);
  }

  void Close(Finished value, YAML::anchor_t anchor, const YAML::Mark& mark) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = value;
    if (open_.empty()) return tree_.documents.push_back(value.node);
    Collection& parent = open_.back();
    if (parent.node->kind == YamlNode::Kind::kList) return parent.node->items.push_back(value.node);
    if (parent.key == nullptr) {
      if (value.node->kind == YamlNode::Kind::kList || value.node->kind == YamlNode::Kind::kMap) {
        throw YAML::ParserException(mark, "a key must be plain text");
      }
      parent.key = value.node;
      parent.key_mark = mark;
      return;
    }
    const std::string& key = std::exchange(parent.key, nullptr)->text;
    const auto [first, added] =
        parent.node->entries.insert({key, {.value = value.node, .line = parent.key_mark.line + 1}});
    if (added) return;
    throw YAML::ParserException(parent.key_mark, fmt::format("the key {} is already on line {}",
                                                             QuotedText(key), first->second.line));
  }

  YamlTree& tree_;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, Finished> anchors_;
  std::size_t count_ = 0;
  int document_start_ = -1;
};

// The number in a leading "\uXXXX", or zero.
unsigned UnicodeEscapeAt(std::string_view text) {
  if (text.size() < 6 || !text.starts_with("\\u")) return 0;
  unsigned code = 0;
  const char* end = text.data() + 6;
  return std::from_chars(text.data() + 2, end, code, 16).ptr == end ? code : 0;
}

// Rewrites what yaml-cpp does not read: a lone CR as a line's end, and the pair of escapes by which
// JSON writes an emoji.
std::string ReadableYaml(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const unsigned high = UnicodeEscapeAt(bytes);
    const unsigned low = (high & 0xFC00U) == 0xD800 ? UnicodeEscapeAt(bytes.substr(6)) : 0;
    if ((low & 0xFC00U) == 0xDC00) {
      text += fmt::format("\\U{:08x}", 0x10000 + ((high & 0x3FFU) << 10U | (low & 0x3FFU)));
      bytes.remove_prefix(12);
    } else {
      text += bytes.starts_with('\r') && !bytes.starts_with("\r\n") ? '\n' : bytes.front();
      bytes.remove_prefix(1);
    }
  }
  return text;
}

// yaml-cpp's messages seldom name the likely cause, and may be about a line soon after it.
std::string YamlProblem(std::string_view text, const YAML::Exception& error) {
  // An error at the very end belongs to the user's last line, not to those that we added.
  const auto lines = static_cast<int>(std::ranges::count(text, '\n')) - 1;
  const int line = std::clamp(error.mark.line + 1, 1, std::max(lines, 1));
  if (error.msg == YAML::ErrorMsg::DOC_IN_SCALAR) {
    return fmt::format("a quote that opens by line {} is never closed", line);
  }
  std::string nearby;
  for (int number = 1; number <= line && !text.empty(); ++number) {
    const std::size_t end = std::min(text.find('\n'), text.size() - 1) + 1;
    const std::string_view whole = text.substr(0, end);
    text.remove_prefix(end);
    if (number < line - 2) continue;
    nearby += '\n';
    nearby += whole.substr(std::min(whole.find_first_not_of(' '), whole.size()));
  }
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kHints = {{
      {"{{", "if this is a template, render it first, as with `helm template`"},
      {"\n```", "remove the Markdown fence"},
      {"\xC2\xA0", "there is a no-break space here; retype it"},
      {"\n//", "a comment starts with #"},
      {"\n\t", "YAML is indented with spaces, not tabs"},
  }};
  const std::string problem = fmt::format("line {}: {}", line, Excerpt(error.msg, 400));
  for (const auto& [sign, hint] : kHints) {
    if (nearby.find(sign) != std::string::npos) return fmt::format("{} ({})", problem, hint);
  }
  return problem;
}

}  // namespace

absl::Status ParseYaml(std::string_view bytes, YamlTree& tree) {
  if (bytes.size() > kMaxYamlBytes) {
    return absl::InvalidArgumentError(fmt::format("larger than {} MiB", kMaxYamlBytes >> 20));
  }
  ASSIGN_OR_RETURN(const std::string text, DecodeText(bytes));
  std::string readable = ReadableYaml(text);
  // yaml-cpp lets an unclosed quote swallow the rest of the text, unless another document follows.
  readable += readable.ends_with('\n') ? "---\n" : "\n---\n";
  try {
    std::istringstream stream(readable);
    YAML::Parser parser(stream);
    YamlTreeBuilder builder(tree);
    while (parser.HandleNextDocument(builder)) {
    }
    return absl::OkStatus();
  } catch (const YAML::Exception& error) {
    return absl::InvalidArgumentError(YamlProblem(readable, error));
  } catch (const std::exception& error) {
    return absl::InvalidArgumentError("not YAML: " + Printable(error.what()));
  }
}

}  // namespace bellows::internal

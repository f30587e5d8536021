#include "adapters/kubernetes/yaml_tree.h"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "bellows/model/explain.h"
#include "config/text.h"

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

// Smooths over what yaml-cpp does not read: a lone CR as a line's end, and the pairs of escapes by
// which JSON writes an emoji. No field that matters to us can hold one.
std::string ReadableYaml(std::string_view bytes) {
  std::string text(bytes);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] != '\n') text[i] = '\n';
    if (text[i] == '\\' && text.size() - i >= 6 && text[i + 1] == 'u' &&
        (text[i + 2] | 0x20) == 'd' && text[i + 3] >= '8' &&
        text.substr(i + 3, 3).find_first_not_of("0123456789abcdefABCDEF") == std::string::npos) {
      text.replace(i + 2, 4, "fffd");
    }
  }
  return text;
}

// yaml-cpp's messages seldom name the likely cause.
std::string_view YamlHint(std::string_view text, int line_index) {
  if (text.find("{{") != std::string_view::npos) {
    return " (if this is a template, render it first, as with `helm template`)";
  }
  for (; line_index > 0 && text.find('\n') != std::string_view::npos; --line_index) {
    text.remove_prefix(text.find('\n') + 1);
  }
  const std::string_view indent = text.substr(0, text.find_first_not_of(" \t"));
  return indent.find('\t') != std::string_view::npos ? " (YAML is indented with spaces, not tabs)"
                                                     : "";
}

}  // namespace

absl::Status ParseYaml(std::string_view text, YamlTree& tree) {
  if (text.size() > kMaxYamlBytes) {
    return absl::InvalidArgumentError(fmt::format("larger than {} MiB", kMaxYamlBytes >> 20));
  }
  // yaml-cpp decodes UTF-16 by itself.
  const bool utf16 = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
  if (!utf16 && text.find('\0') != std::string_view::npos) {
    return absl::InvalidArgumentError("not text: it holds a zero byte; save it as UTF-8");
  }
  const std::string readable = utf16 ? std::string(text) : ReadableYaml(text);
  try {
    std::istringstream stream(readable);
    YAML::Parser parser(stream);
    YamlTreeBuilder builder(tree);
    while (parser.HandleNextDocument(builder)) {
    }
    return absl::OkStatus();
  } catch (const YAML::Exception& error) {
    return absl::InvalidArgumentError(fmt::format("line {}: {}{}", std::max(error.mark.line, 0) + 1,
                                                  Printable(error.msg.substr(0, 400)),
                                                  YamlHint(readable, error.mark.line)));
  } catch (const std::exception& error) {
    return absl::InvalidArgumentError("not YAML: " + Printable(error.what()));
  }
}

}  // namespace bellows::internal

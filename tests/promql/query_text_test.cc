#include "adapters/promql/query_text.h"

#include <string>
#include <vector>

#include "kubernetes/support.h"

namespace bellows::promql_text_test {

using internal::prom::ScanQuery;
using kubernetes_support::Fails;
using kubernetes_support::Must;
using Texts = std::vector<std::string>;

Texts Selectors(const std::string& query) {
  Texts texts;
  for (const auto& [text, range] : Must(ScanQuery(query, {})).selectors) {
    texts.push_back(range.empty() ? text : (text + " over ").append(range));
  }
  return texts;
}

TEST(QueryText, FindsSelectorsAmongFunctionsKeywordsAndLabels) {
  EXPECT_EQ(Selectors("vector(1) + 1e-3 * 0x1F > bool Inf"), Texts());
  EXPECT_EQ(Selectors("sum BY (pod, le) (a:b:c) / sum(d) without (x)"), Texts({"a:b:c", "d"}));
  EXPECT_EQ(Selectors("a * on (b) group_left (c) d or e unless ignoring (f) g"),
            Texts({"a", "d", "e", "g"}));
  EXPECT_EQ(Selectors(R"(label_replace(a {b="}) c"}, "d", "$1", "e", ".*") # f)"),
            Texts({R"(a {b="}) c"})"}));
  EXPECT_EQ(Selectors(R"({__name__="a"} + {"b.c"})"), Texts({R"({__name__="a"})", R"({"b.c"})"}));
}

TEST(QueryText, ARangeOrAnOffsetAppliesToAllOfItsOperand) {
  EXPECT_EQ(Selectors("rate(a[5m]) + b"), Texts({"a over 5m", "b"}));
  EXPECT_EQ(Selectors("a + max_over_time(sum(b + rate(c[1m]))[1h:30s])"),
            Texts({"a", "b over 1h", "c over 1h"}));
  EXPECT_EQ(Selectors("a - b offset -1d - rate(c[5m] @ end()) - d"), Texts({"a", "d"}));
  EXPECT_EQ(Selectors("a - min_over_time((b + c)[5m:] offset 1w)"), Texts({"a"}));
}

TEST(QueryText, FillsInVariablesOnlyInMatchers) {
  const auto filled = [](const std::string& query) {
    return Must(ScanQuery(query, {{"pool", "a.\"b"}})).text;
  };
  EXPECT_EQ(filled(R"(x{a="$pool", b!~"${pool}_1$", c='$pool', d=~`$pool|\$pool`})"),
            R"(x{a="a.\"b", b!~"a\\.\"b_1$", c='a."b', d=~`a\."b|\$pool`})");
  EXPECT_EQ(filled("sum\u00A0(x{a=\u00A0'$pool\u00A0'})"), "sum (x{a= 'a.\"b\u00A0'})");
  const std::string groups = R"(label_replace(x, "a", "$pool", "b", "(?P<pool>.*)$"))";
  EXPECT_EQ(filled(groups), groups);
}

TEST(QueryText, RefusesWhatTheServerWouldMisreadOrWasCutShort) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"(x{a="$pol"})", "unknown $pol; it may have $pool"},
      {R"(x{a="${pool"})", "unknown $"},
      {"rate(x[$__rate_interval])", "$ only in the quotes"},
      {"sum(x", "brackets in pairs"},
      {"sum(x])", "brackets in pairs"},
      {R"(x{a="b})", "quotes in pairs"},
      {"x{a=`$pool`}", "backticks cannot hold"},
      {"x{a=\u201Cb\u201D}", "straight quotes"},
      {"# nothing", "a query"},
      {std::string(internal::prom::kMaxQueryBytes + 1, 'x'), "at most 16 KiB"}};
  for (const auto& [query, cause] : cases) {
    EXPECT_THAT(ScanQuery(query, {{"pool", "`"}}).status(),
                Fails(absl::StatusCode::kInvalidArgument, cause));
  }
}

}  // namespace bellows::promql_text_test

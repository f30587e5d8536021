// Opens the page of `bellows compare --html` in headless Chromium.

#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdlib>
#include <string>
#include <string_view>

#include "cli/command_runner.h"

namespace bellows::browser_test {

using ::testing::HasSubstr;

class Browser : public command_runner::CommandFixture {
 protected:
  void SetUp() override {
    CommandFixture::SetUp();
    if (Shell("command -v chromium").exit_code == 0) return;
    const char* ci = std::getenv("CI");
    if (ci != nullptr && std::string_view(ci) == "true") FAIL() << "CI needs chromium on PATH";
    GTEST_SKIP() << "chromium is not on PATH";
  }

  // What report_probe.js saw.
  nlohmann::json Open(const std::string& compare_arguments) const {
    const auto compared = Bellows("compare --html page.html " + compare_arguments);
    EXPECT_EQ(compared.exit_code, 0) << compared.err;
    const auto dumped =
        Shell("(cat page.html; echo '<script>'; cat '" BELLOWS_SOURCE_DIR
              "/tests/cli/report_probe.js'; "
              "echo '</script>') >probed.html && "
              "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync "
              "--disable-background-networking --disable-component-update --user-data-dir=profile "
              "--window-size=1200,900 --dump-dom \"file://$PWD/probed.html\"" +
              std::string(geteuid() == 0 ? " --no-sandbox" : ""));
    constexpr std::string_view kMark = "data-seen=\"";
    const std::size_t mark = dumped.out.find(kMark);
    if (mark == std::string::npos) {
      ADD_FAILURE() << "the page or the probe failed: " << dumped.err;
      return {};
    }
    std::string seen;
    for (std::size_t i = mark + kMark.size(); dumped.out.at(i) != '"'; i += 2) {
      seen += static_cast<char>(std::stoi(dumped.out.substr(i, 2), nullptr, 16));
    }
    return nlohmann::json::parse(seen);
  }
};

TEST_F(Browser, ShowsAMonthAndExplainsItsChanges) {
  const nlohmann::json seen = Open(
      "--span 30d --arrival-scale 1/100 --service-time 50min --interval 5min --initial 1 "
      "--strategy backlog,fixed:instances=40");
  EXPECT_EQ(seen.at("rows"), nlohmann::json({"backlog", "fixed:instances=40"}));
  EXPECT_EQ(seen.at("dots"), 2);
  EXPECT_LT(seen.at("elements"), 400);
  EXPECT_GT(seen.at("loadWidth").get<double>(), seen.at("chartWidth").get<double>() * 0.9);
  EXPECT_EQ(seen.at("requests"), 0);
  EXPECT_THAT(seen.at("byKey").get<std::string>(), HasSubstr("grow 1 -> 2: backlog of"));
  EXPECT_THAT(seen.at("byPointer").get<std::string>(), HasSubstr("grow 1 -> 2: backlog of"));
  for (const char* yes : {"zoomed", "restored", "tipHidden"}) EXPECT_EQ(seen.at(yes), true) << yes;
  for (const char* no : {"badNumbers", "overflows"}) EXPECT_EQ(seen.at(no), false) << no;
}

TEST_F(Browser, ShowsNamesAsText) {
  const std::string markup = "</script><img src=x><!--<script>&amp;\\ é";
  Write("t.csv", "time,duration\n0,100\n1,100\n2,100\n");
  Write("s.csv",
        "name,file,arrival_scale,service,slots,boot_s,interval_s,wait_s,late_percent,min,max,"
        "warmup_s,rng_state\n" +
            markup + ",t.csv,1,trace:1,1,5,5,10,1,1,9,0,0\n");
  Write("<b>\"{x}\".conf",
        "strategy = schedule\nwindow.<b>.hours = 00:00-12:00\nwindow.<b>.instances = 3\n");
  const std::string named = "backlog:name=" + markup;
  const nlohmann::json seen = Open("--scenarios s.csv --config *.conf --strategy '" + named + "'");
  EXPECT_EQ(seen.at("title"), markup);
  EXPECT_EQ(seen.at("rows"), nlohmann::json({"<b>\"{x}\".conf", named}));
  EXPECT_THAT(seen.at("headings").at(1).get<std::string>(), HasSubstr(named));
  EXPECT_THAT(seen.at("byPointer").get<std::string>(), HasSubstr("<b>"));
  EXPECT_EQ(seen.at("foreignElements"), 0);
  EXPECT_EQ(seen.at("badNumbers"), false);
}

}  // namespace bellows::browser_test

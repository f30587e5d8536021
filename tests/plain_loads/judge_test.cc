#include "bench/quality/judge.h"

#include <gmock/gmock.h>

#include <chrono>
#include <vector>

#include "bench/quality/markdown.h"

namespace bellows::quality::judge_test {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

TEST(Judge, SumsUpAllLoadsAndThoseSetAside) {
  const Peer peer = {.strategy = "fixed:instances=2", .score = {.cost = 100s, .bound = 50s}};
  const std::vector<Result> results = {
      {.name = "dear",
       .allowed_late_share = 0.01,
       .peer = peer,
       .scores =
           {{.scored_jobs = 200, .late_jobs = 1, .cost = 200s, .bound = 50s, .launches = 800}}},
      {.name = "late",
       .set_aside = true,
       .allowed_late_share = 0.05,
       .peer = peer,
       .scores = {{.scored_jobs = 200, .late_jobs = 30, .met = false, .cost = 72s, .bound = 50s}}}};
  EXPECT_THAT(
      ResultTable(results, 0),
      HasSubstr("| `dear` | met | 0.50 | 4.000 | 2.000 | 2.000 | 800 | 0 | `fixed:instances=2` |\n"
                "| `late` (set aside) | **missed** | 3.00 | 1.440 | 2.000 | 0.720 | 0 |"));
  EXPECT_THAT(SummaryTable(results, {&kAsGiven, 1}),
              HasSubstr("| all | as given | 1 of 2 | 3.00 | 1.200 | 2.00 | 3.00 |\n"
                        "| set aside | as given | 0 of 1 | 3.00 | 0.720 | 0.72 | 1.00 |\n"));
}

}  // namespace bellows::quality::judge_test

#include "bellows/adapters/spdlog_sink.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/ostream_sink.h>

#include <sstream>

#include "support/rig.h"

namespace bellows::spdlog_sink_test {

using namespace std::chrono_literals;

TEST(SpdlogSink, LogsWhatIsNewAndKeepsNamesAsText) {
  std::ostringstream log;
  const auto logger =
      std::make_shared<spdlog::logger>("", std::make_shared<spdlog::sinks::ostream_sink_st>(log));
  logger->set_pattern("%l %v");
  const auto pool = std::make_shared<testing::FakeInstancePool>();
  const auto controller = Controller::Create({.name = "a\n{}%v", .launch_id_seed = 0}, Fixed(1),
                                             pool, MakeSpdlogSink(logger))
                              .value();
  testing::RunFor(*controller, *pool, 5min);
  pool->Inject(testing::Call::kObserve, testing::Fault::kError, 4);
  testing::RunFor(*controller, *pool, 1min);
  pool->Crash("000001-00000000");
  controller->Tick(pool->now());
  controller->Stop();
  EXPECT_EQ(log.str(), R"(info pool a\x0a{}%v: grow 0 -> 1: fixed size
error pool a\x0a{}%v: hold 1: the pool could not be observed; Observe() failed: injected error
info pool a\x0a{}%v: grow 0 -> 1: fixed size
warning pool a\x0a{}%v: instance 000001-00000000 was lost
info pool a\x0a{}%v: stopped
)");
}

}  // namespace bellows::spdlog_sink_test

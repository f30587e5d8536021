#include "bellows/control/metrics_sink.h"

#include <utility>

#include "base/contain.h"

namespace bellows {
namespace {

class CombinedSink final : public MetricsSink {
 public:
  explicit CombinedSink(std::vector<std::shared_ptr<MetricsSink>> sinks)
      : sinks_(std::move(sinks)) {
    std::erase(sinks_, nullptr);
  }

  void OnRound(std::string_view pool, const RoundReport& report) override {
    ForEach([&](MetricsSink& sink) { sink.OnRound(pool, report); });
  }
  void OnEvent(std::string_view pool, const Event& event) override {
    ForEach([&](MetricsSink& sink) { sink.OnEvent(pool, event); });
  }
  void OnRemoved(std::string_view pool) override {
    ForEach([&](MetricsSink& sink) { sink.OnRemoved(pool); });
  }

 private:
  // Passes on the first exception at the end, for the controller to report.
  template <typename Call>
  void ForEach(const Call& call, std::size_t first = 0) {
    for (std::size_t i = first; i < sinks_.size(); ++i) {
#ifdef __cpp_exceptions
      try {
        call(*sinks_[i]);
      } catch (...) {
        internal::ContainVoid([&] { ForEach(call, i + 1); }).IgnoreError();
        throw;
      }
#else
      call(*sinks_[i]);
#endif
    }
  }

  std::vector<std::shared_ptr<MetricsSink>> sinks_;
};

}  // namespace

std::shared_ptr<MetricsSink> CombineSinks(std::vector<std::shared_ptr<MetricsSink>> sinks) {
  return std::make_shared<CombinedSink>(std::move(sinks));
}

}  // namespace bellows

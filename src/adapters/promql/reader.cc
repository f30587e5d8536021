#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "adapters/promql/ages.h"
#include "adapters/promql/client.h"
#include "adapters/promql/counter.h"
#include "adapters/promql/finding.h"
#include "adapters/promql/questions.h"
#include "base/status.h"
#include "bellows/adapters/promql.h"
#include "bellows/model/count.h"

namespace bellows::promql {
namespace {

namespace prom = internal::prom;
using prom::Finding;
using prom::Question;
using Role = Question::Role;

int JobsOf(const Finding::Sample& sample) { return internal::CeilToCount(sample.value); }

std::int64_t JobsOf(const Finding& finding) {
  std::int64_t jobs = 0;
  for (const Finding::Sample& sample : finding.samples) jobs += JobsOf(sample);
  return jobs;
}

Answer AnswerOf(const Question& question, const Finding& finding) {
  Answer answer = {.name = question.name,
                   .status = finding.status,
                   .series = static_cast<int>(finding.samples.size())};
  for (const Finding::Sample& sample : finding.samples) {
    answer.value += sample.value;
    answer.age = std::max(answer.age, sample.age);
  }
  return answer;
}

void PauseShrinking(Snapshot& snapshot) {
  const bool growing = snapshot.paused == Paused::kGrowing || snapshot.paused == Paused::kFully;
  snapshot.paused = growing ? Paused::kFully : Paused::kShrinking;
}

}  // namespace

class Reader::Impl {
 public:
  Impl(std::shared_ptr<prom::Client> client, std::vector<Question> questions,
       std::string instance_label)
      : client_(std::move(client)), instance_label_(std::move(instance_label)) {
    for (Question& question : questions) topics_.push_back({.question = std::move(question)});
  }

  std::vector<Answer> Read(Snapshot& snapshot) {
    prom::QueryRound round(*client_);
    for (Topic& topic : topics_) topic.finding = Ask(round, topic, snapshot);
    FindAges(round);
    AddLoad(snapshot);
    AddSignals(snapshot);
    std::vector<Answer> answers;
    for (Topic& topic : topics_) {
      answers.push_back(AnswerOf(topic.question, std::exchange(topic.finding, {})));
      if (!answers.back().status.ok()) PauseShrinking(snapshot);
    }
    return answers;
  }

 private:
  struct Topic {
    Question question{};
    // Only during a Read().
    Finding finding{};
    // Only for a total.
    prom::CounterTotal counter{};
  };

  // Null if it is not asked. There is at most one of these roles.
  const Finding* FindingOf(Role role) const {
    const auto found =
        std::ranges::find(topics_, role, [](const Topic& topic) { return topic.question.role; });
    return found == topics_.end() ? nullptr : &found->finding;
  }

  Finding Ask(prom::QueryRound& round, Topic& topic, Snapshot& snapshot) const {
    const Question& question = topic.question;
    const absl::StatusOr<std::vector<prom::Series>> answer = round.Ask(question.query.text);
    if (!answer.ok()) return {answer.status()};
    if (question.role == Role::kOldestWait && answer->empty()) {
      const Finding* const queued = FindingOf(Role::kQueued);
      if (queued == nullptr || (queued->usable() && JobsOf(*queued) == 0)) return {};
    }
    Finding finding = Judge(question, *answer, instance_label_, snapshot);
    if (question.role != Role::kTotal || !finding.status.ok()) return finding;
    const absl::Status counted = topic.counter.Add(*answer);
    return counted.ok() ? finding : Finding{counted};
  }

  void FindAges(prom::QueryRound& round) {
    prom::SampleAges ages(instance_label_);
    for (const Topic& topic : topics_) {
      for (const Finding::Sample& sample : topic.finding.samples) {
        ages.Need(topic.question.query, sample.instance());
      }
    }
    const absl::Status fetched = internal::Prefixed("its age is unknown", ages.Fetch(round));
    for (auto& [question, finding, counter] : topics_) {
      if (!fetched.ok() && !finding.samples.empty()) finding = {fetched};
      for (Finding::Sample& sample : finding.samples) {
        sample.age = ages.Of(question.query, sample.instance());
      }
    }
  }

  void AddLoad(Snapshot& snapshot) const {
    const Finding* const queued = FindingOf(Role::kQueued);
    const Finding* const busy = FindingOf(Role::kBusySlots);
    if (queued == nullptr && busy == nullptr) return;
    snapshot.load.reset();
    if ((queued != nullptr && !queued->usable()) || (busy != nullptr && !busy->usable())) return;

    Load load = {.queued = queued != nullptr ? JobsOf(*queued) : 0, .totals = Totals()};
    load.queue_only = busy == nullptr;
    if (busy != nullptr) {
      load.busy_slots = JobsOf(*busy);
      for (const Finding::Sample& sample : busy->samples) {
        if (sample.listed != nullptr) sample.listed->busy_slots = JobsOf(sample);
      }
    }
    if (const Finding* wait = FindingOf(Role::kOldestWait); wait && !wait->samples.empty()) {
      constexpr Seconds kLongest = std::chrono::years(100);
      load.oldest_wait =
          std::chrono::round<Duration>(std::min(Seconds(wait->samples.front().value), kLongest));
    }
    for (const auto& [question, finding, counter] : topics_) {
      if (question.role == Role::kSignal || (question.role == Role::kTotal && !load.totals))
        continue;
      load.age = std::max(load.age, AnswerOf(question, finding).age);
    }
    snapshot.load = load;
  }

  // All that are asked, or none: a total that stood still would pass for a lull.
  std::optional<LoadTotals> Totals() const {
    std::optional<LoadTotals> totals;
    for (const auto& [question, finding, counter] : topics_) {
      if (question.role != Role::kTotal) continue;
      if (!finding.status.ok()) return std::nullopt;
      LoadTotals& sums = totals ? *totals : totals.emplace();
      if (question.total->count != nullptr) {
        sums.*question.total->count = std::llround(counter.total());
      } else {
        sums.*question.total->time = Seconds(counter.total());
      }
    }
    return totals;
  }

  void AddSignals(Snapshot& snapshot) const {
    for (const auto& [question, finding, counter] : topics_) {
      if (question.role != Role::kSignal) continue;
      for (const Finding::Sample& sample : finding.samples) {
        (sample.listed != nullptr ? sample.listed->signals : snapshot.signals)
            .push_back({.name = question.signal, .value = sample.value, .age = sample.age});
      }
    }
  }

  const std::shared_ptr<prom::Client> client_;
  const std::string instance_label_;
  std::vector<Topic> topics_;
};

absl::StatusOr<Server> Server::Open(const Connection& connection) {
  Server server;
  ASSIGN_OR_RETURN(server.client_, prom::Client::Create(connection));
  return server;
}

absl::StatusOr<Reader> Reader::Create(const Server& server, const Queries& queries) {
  ASSIGN_OR_RETURN(std::vector<Question> questions, prom::QuestionsOf(queries));
  return Reader(
      std::make_unique<Impl>(server.client_, std::move(questions), queries.instance_label));
}

Reader::Reader(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Reader::Reader(Reader&& other) noexcept = default;
Reader& Reader::operator=(Reader&& other) noexcept = default;
Reader::~Reader() = default;

std::vector<Answer> Reader::Read(Snapshot& snapshot) { return impl_->Read(snapshot); }

}  // namespace bellows::promql

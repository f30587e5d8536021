#include <algorithm>
#include <chrono>
#include <cmath>
#include <span>
#include <utility>

#include "adapters/promql/ages.h"
#include "adapters/promql/client.h"
#include "adapters/promql/counter.h"
#include "adapters/promql/doubts.h"
#include "adapters/promql/finding.h"
#include "adapters/promql/questions.h"
#include "base/either_pause.h"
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

Duration AgeOf(const Finding& finding) {
  Duration oldest{};
  for (const Finding::Sample& sample : finding.samples) oldest = std::max(oldest, sample.age);
  return oldest;
}

Answer AnswerOf(const Question& question, const Finding& finding) {
  Answer answer = {.name = question.name,
                   .status = finding.status,
                   .series = static_cast<int>(finding.samples.size()),
                   .age = AgeOf(finding)};
  for (const Finding::Sample& sample : finding.samples) answer.value += sample.value;
  return answer;
}

}  // namespace

class Reader::Impl {
 public:
  Impl(std::shared_ptr<prom::Client> client, const std::vector<Question>& questions,
       const Queries& queries)
      : client_(std::move(client)),
        instance_label_(queries.instance_label),
        max_age_(queries.max_signal_age) {
    for (const Question& question : questions) {
      topics_.push_back({.question = question, .outages = prom::OutageWatch(question.query)});
    }
  }

  std::vector<Answer> Read(Snapshot& snapshot) {
    prom::QueryRound round(*client_);
    std::vector<Topic*> undated;
    for (Topic& topic : topics_) {
      const bool is_total = topic.question.role == Role::kTotal;
      topic.finding = is_total ? Count(round, topic, snapshot) : Ask(round, topic, snapshot);
      if (!is_total && !topic.finding.samples.empty()) undated.push_back(&topic);
    }
    // One query whose age cannot be asked for must not spoil the others.
    if (absl::IsInvalidArgument(FindAges(round, undated))) {
      for (Topic*& topic : undated) FindAges(round, {&topic, 1}).IgnoreError();
    }
    for (Topic& topic : topics_) Doubt(topic, snapshot, round.instant());
    AddLoad(snapshot, round.instant().value_or(0));
    AddSignals(snapshot);
    std::vector<Answer> answers;
    for (Topic& topic : topics_) {
      answers.push_back(AnswerOf(topic.question, std::exchange(topic.finding, {})));
      if (!answers.back().status.ok()) {
        snapshot.paused = internal::EitherPause(snapshot.paused, Paused::kShrinking);
      }
    }
    return answers;
  }

 private:
  struct Topic {
    Question question{};
    prom::OutageWatch outages;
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

  Finding Ask(prom::QueryRound& round, const Topic& topic, Snapshot& snapshot) const {
    const Question& question = topic.question;
    const absl::StatusOr<std::vector<prom::Series>> answer = round.Ask(question.query.text);
    if (!answer.ok()) return {answer.status()};
    if (question.role == Role::kOldestWait && answer->empty()) {
      const Finding* const queued = FindingOf(Role::kQueued);
      if (queued == nullptr || (queued->usable() && JobsOf(*queued) == 0)) return {};
    }
    return Judge(question, *answer, instance_label_, snapshot);
  }

  Finding Count(prom::QueryRound& round, Topic& topic, Snapshot& snapshot) const {
    absl::StatusOr<std::vector<prom::Series>> answer =
        round.Ask(prom::WithSampleTimes(topic.question.query));
    if (!answer.ok()) return {answer.status()};
    const double instant = round.instant().value_or(0);
    std::vector<prom::DatedSeries> dated = prom::DatedSeriesOf(*std::move(answer), instant);
    // An exporter that dates its own samples leaves those of a pod that has gone behind.
    const auto is_old = [&](const auto& each) {
      return prom::AgeAt(instant, each.taken) > max_age_;
    };
    if (!std::ranges::all_of(dated, is_old)) std::erase_if(dated, is_old);
    std::vector<prom::Series> series;
    series.reserve(dated.size());
    for (const prom::DatedSeries& each : dated) series.push_back(each.series);
    Finding finding = Judge(topic.question, series, instance_label_, snapshot);
    if (!finding.status.ok()) return finding;
    for (std::size_t i = 0; i < dated.size(); ++i) {
      finding.samples[i].age = prom::AgeAt(instant, dated[i].taken);
    }
    const absl::Status counted = topic.counter.Add(dated);
    return counted.ok() ? finding : Finding{counted};
  }

  // If the server refuses a request for several topics, they are left as they were.
  absl::Status FindAges(prom::QueryRound& round, std::span<Topic* const> topics) const {
    prom::SampleAges ages(instance_label_);
    for (const Topic* topic : topics) {
      for (const Finding::Sample& sample : topic->finding.samples) {
        ages.Need(topic->question.query, sample.instance());
      }
    }
    const absl::Status fetched = internal::Prefixed("its age is unknown", ages.Fetch(round));
    if (absl::IsInvalidArgument(fetched) && topics.size() > 1) return fetched;
    for (Topic* topic : topics) {
      Finding& finding = topic->finding;
      if (!fetched.ok()) finding = {fetched};
      for (Finding::Sample& sample : finding.samples) {
        sample.age = ages.Of(topic->question.query, sample.instance());
        if (sample.is_expected() && ages.Fades(topic->question.query, sample.instance())) {
          finding.status.Update(absl::DataLossError("its series have ended, so it fades"));
        }
      }
    }
    return absl::OkStatus();
  }

  void Doubt(Topic& topic, const Snapshot& snapshot, std::optional<double> instant) const {
    Finding& finding = topic.finding;
    prom::DoubtOldSamples(max_age_, finding);
    // A counter makes up for what an outage hid.
    if (topic.question.role == Role::kTotal) return;
    if (absl::IsNotFound(finding.status) && !prom::AnyInstanceIsReady(snapshot)) {
      topic.outages.NoteRest(instant);
    } else if (!finding.usable() || IsOld(finding)) {
      topic.outages.NoteFailure();
    } else if (instant) {
      const absl::Status recovered = topic.outages.NoteAnswer(*instant);
      if (!finding.samples.empty()) finding.status.Update(recovered);
    }
  }

  bool IsOld(const Finding& finding) const { return AgeOf(finding) > max_age_; }

  void AddLoad(Snapshot& snapshot, double instant) {
    const Finding* const queued = FindingOf(Role::kQueued);
    const Finding* const busy = FindingOf(Role::kBusySlots);
    if (queued == nullptr && busy == nullptr) return;
    snapshot.load.reset();
    if ((queued != nullptr && !queued->usable()) || (busy != nullptr && !busy->usable())) return;

    Load load = {.queued = queued != nullptr ? JobsOf(*queued) : 0};
    load.queue_only = busy == nullptr;
    if (busy != nullptr) {
      load.busy_slots = JobsOf(*busy);
      for (const Finding::Sample& sample : busy->samples) {
        if (sample.listed != nullptr) sample.listed->busy_slots = JobsOf(sample);
      }
    }
    for (const Finding* gauge : {queued, busy}) {
      if (gauge != nullptr) load.age = std::max(load.age, AgeOf(*gauge));
    }
    const Finding* const wait = FindingOf(Role::kOldestWait);
    if (wait != nullptr && !wait->samples.empty() && !IsOld(*wait)) {
      constexpr Seconds kLongest = std::chrono::years(100);
      load.oldest_wait =
          std::chrono::round<Duration>(std::min(Seconds(wait->samples.front().value), kLongest));
      load.age = std::max(load.age, AgeOf(*wait));
    }
    AddTotals(load, instant);
    snapshot.load = load;
  }

  // All that are asked, or none: a total that stood still would pass for a lull.
  void AddTotals(Load& load, double instant) {
    Duration age = load.age;
    for (const Topic& topic : topics_) {
      if (topic.question.role != Role::kTotal) continue;
      if (!topic.finding.status.ok()) return;
      age = std::max(age, AgeOf(topic.finding));
    }
    load.age = age;
    for (Topic& topic : topics_) {
      if (topic.question.role != Role::kTotal) continue;
      const prom::TotalField& field = *topic.question.total;
      const double total = topic.counter.TotalAt(instant - Seconds(age).count());
      LoadTotals& sums = load.totals ? *load.totals : load.totals.emplace();
      if (field.count != nullptr) {
        sums.*field.count = std::llround(total);
      } else {
        sums.*field.time = Seconds(total);
      }
    }
  }

  void AddSignals(Snapshot& snapshot) const {
    for (const Topic& topic : topics_) {
      if (topic.question.role != Role::kSignal) continue;
      for (const Finding::Sample& sample : topic.finding.samples) {
        (sample.listed != nullptr ? sample.listed->signals : snapshot.signals)
            .push_back({.name = topic.question.signal, .value = sample.value, .age = sample.age});
      }
    }
  }

  const std::shared_ptr<prom::Client> client_;
  const std::string instance_label_;
  const Duration max_age_;
  std::vector<Topic> topics_;
};

absl::StatusOr<Server> Server::Open(const Connection& connection) {
  Server server;
  ASSIGN_OR_RETURN(server.client_, prom::Client::Create(connection));
  return server;
}

absl::StatusOr<Reader> Reader::Create(const Server& server, const Queries& queries) {
  ASSIGN_OR_RETURN(const std::vector<Question> questions, prom::QuestionsOf(queries));
  return Reader(std::make_unique<Impl>(server.client_, questions, queries));
}

Reader::Reader(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Reader::Reader(Reader&& other) noexcept = default;
Reader& Reader::operator=(Reader&& other) noexcept = default;
Reader::~Reader() = default;

std::vector<Answer> Reader::Read(Snapshot& snapshot) { return impl_->Read(snapshot); }

}  // namespace bellows::promql

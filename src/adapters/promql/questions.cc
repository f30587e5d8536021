#include "adapters/promql/questions.h"

#include <utility>

#include "base/option_check.h"
#include "base/status.h"
#include "base/text.h"

namespace bellows::internal::prom {

absl::StatusOr<std::vector<Question>> QuestionsOf(const promql::Queries& queries) {
  constexpr int kMostSignals = 64;
  using Role = Question::Role;
  OptionCheck check("queries");
  check.AtLeast("max_signal_age", queries.max_signal_age, Duration::zero())
      .Between("the number of signals", queries.signals.size(), 0, kMostSignals)
      .Require(IsLabelName(queries.instance_label), "the label of an instance",
               QuotedText(queries.instance_label), "a label's name, such as pod");
  RETURN_IF_ERROR(check.status());

  const bool has_load = !queries.queued.text.empty() || !queries.busy_slots.text.empty();
  std::vector<Question> questions;
  const auto add = [&](Question question, const std::string& text) {
    if (text.empty()) return;
    absl::StatusOr<QueryText> query = ScanQuery(text, queries.variables);
    const std::string name = Excerpt(question.name);
    check.Require(query.ok(), name, QuotedText(text), std::string(query.status().message()))
        .Require(has_load || question.role == Role::kSignal, name, "set",
                 "given together with queued or busy_slots");
    question.query = std::move(query).value_or(QueryText());
    check.Require(question.role != Role::kTotal || !question.query.adds_up_range, name,
                  QuotedText(text), "a bare counter, without rate() or increase()");
    questions.push_back(std::move(question));
  };
  add({Role::kQueued, "queued", queries.queued.scope}, queries.queued.text);
  add({Role::kBusySlots, "busy_slots", queries.busy_slots.scope}, queries.busy_slots.text);
  add({Role::kOldestWait, "oldest_wait"}, queries.oldest_wait);
  for (const TotalField& field : kTotalFields) {
    add({.role = Role::kTotal, .name = std::string(field.name), .total = &field},
        queries.totals.*field.query);
  }
  for (const auto& [name, query] : queries.signals) {
    add({.role = Role::kSignal, .name = "signal." + name, .scope = query.scope, .signal = name},
        query.text);
  }
  RETURN_IF_ERROR(check.status());
  return questions;
}

}  // namespace bellows::internal::prom

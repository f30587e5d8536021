#include "base/option_list.h"

#include <algorithm>

namespace bellows::internal {
namespace {

std::optional<Fact> NumberOf(bool /*flag*/) { return std::nullopt; }
std::optional<Fact> NumberOf(const std::string& /*text*/) { return std::nullopt; }
template <typename Number>
std::optional<Fact> NumberOf(const Number& number) {
  return number;
}

}  // namespace

bool OptionList::Sound(std::initializer_list<std::string_view> names) const {
  return std::ranges::none_of(names,
                              [&](std::string_view name) { return unsound_.contains(name); });
}

bool OptionList::Visit(std::string_view name, Option option, std::string_view /*help*/,
                       const Range& range) {
  const std::optional<Fact> value = std::visit([](auto* each) { return NumberOf(*each); }, option);
  Range binding = range;
  if (range.most_binds_only_keys) binding.most.reset();
  if (value) Within(name, *value, binding);
  return !value || InRange(value->value, binding);
}

bool OptionList::VisitChoice(std::string_view /*name*/, std::size_t& /*chosen*/,
                             std::string_view /*help*/, const std::vector<std::string>& /*words*/) {
  return true;
}

}  // namespace bellows::internal

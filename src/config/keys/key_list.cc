#include "config/keys/key_list.h"

#include <variant>

#include "config/reader.h"

namespace bellows::internal {

bool KeyList::Visit(std::string_view name, Option option, std::string_view help,
                    const Range& range) {
  // To a KeyInfo, a share is a plain number.
  const auto plain = [](Fact end) { return end.unit == Fact::Unit::kShare ? end.value : end; };
  KeyRange allowed{.least = plain(range.least), .above_least = range.above_least};
  if (range.most) allowed.most = plain(*range.most);
  std::visit(
      [&](auto* value) {
        if constexpr (requires { keys_.Declare(name, *value, help, allowed); }) {
          keys_.Declare(name, *value, help, allowed);
        } else {
          keys_.Declare(name, *value, help);
        }
      },
      option);
  return WasRead(name);
}

bool KeyList::VisitChoice(std::string_view name, std::size_t& chosen, std::string_view help,
                          const std::vector<std::string>& words) {
  chosen = keys_.Choose(name, help, words, chosen);
  return WasRead(name);
}

bool KeyList::WasRead(std::string_view name) const {
  return !keys_.reader_->Failed(keys_.path_ + std::string(name));
}

void KeyList::Report() const {
  for (OptionProblem problem : problems()) {
    problem.field.insert(0, keys_.path_);
    keys_.reader_->NoteProblem(problem);
  }
}

}  // namespace bellows::internal

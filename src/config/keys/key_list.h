// Reads declared options from a configuration: each becomes a key of the same name.

#pragma once

#include "base/option_list.h"
#include "bellows/config/keys.h"

namespace bellows::internal {

class KeyList final : public OptionList {
 public:
  explicit KeyList(Keys& keys) : OptionList(""), keys_(keys) {}

  // Blames each problem that a check has found on its key and line.
  void Report() const;

 private:
  bool Visit(std::string_view name, Option option, std::string_view help,
             const Range& range) override;
  bool VisitChoice(std::string_view name, std::size_t& chosen, std::string_view help,
                   const std::vector<std::string>& words) override;
  bool WasRead(std::string_view name) const;

  Keys& keys_;
};

// `more` are further arguments for DeclareOptions().
template <typename Options, typename... More>
Options ReadOptions(Keys& keys, const More&... more) {
  KeyList list(keys);
  Options options;
  DeclareOptions(list, options, more...);
  list.Report();
  return options;
}

}  // namespace bellows::internal

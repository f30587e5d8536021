#include "bellows/rules/alignment.h"

#include <algorithm>

#include "conformance/vectors.h"

namespace bellows::conformance::alignment_test {

TEST(Conformance, Alignment) {
  for (const Json& recorded : ReadCases("alignment.jsonl")) {
    const int partitions = recorded.at("partitions");
    const int key_groups = recorded.at("max_parallelism");
    const int keyed_units = recorded.at("keyed") ? key_groups : 0;
    for (const auto& [name, mode] : kRecordedModes) {
      SCOPED_TRACE(recorded.at("name").dump() + " " + name);
      const Alignment aligned =
          Align({.current = recorded.at("current"),
                 .target = recorded.at("target"),
                 .units = partitions > 0 ? partitions : keyed_units,
                 .min_parallelism = recorded.at("lower_limit"),
                 .max_parallelism = std::min<int>(key_groups, recorded.at("upper_limit")),
                 .mode = mode});
      EXPECT_EQ(aligned.parallelism, recorded.at("expect").at(name).at(0).get<int>());
      EXPECT_EQ(aligned.limited, recorded.at("expect").at(name).at(1).get<bool>());
    }
  }
}

}  // namespace bellows::conformance::alignment_test

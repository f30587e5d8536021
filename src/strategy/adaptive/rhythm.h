// How the forecast's errors differ from the usual in each part of a period, such as the day.
//
// Each bin keeps the mean of the worst error made in it (its bias), and the root mean square of
// those errors that were upward (its risk). So a spike that comes at half past in one hour of four
// shows as risk at half past alone. An error that comes every time is no risk, but sure.

#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "bellows/model/time.h"
#include "bellows/strategy/archive.h"

namespace bellows::internal::adaptive {

class Rhythm {
 public:
  // Against all bins together, and zero for a bin that has seen nothing.
  struct Reading {
    double bias = 0;
    double risk = 0;
    // The part of the bias that chance does not explain, and the outcome that it has led to.
    double sure_bias = 0;
    double outcome = 0;
  };

  Rhythm(Seconds period, Seconds bin_width, double periods_remembered);

  struct Lesson {
    // By how much the forecast was too low.
    double error = 0;
    double outcome = 0;
  };

  // Of the forecast that was made at `time`, and stood for `span`.
  void Learn(Seconds time, Seconds span, const Lesson& lesson);
  Reading Read(Seconds time) const;
  Seconds period() const { return period_; }

  void Persist(Archive& archive);

 private:
  struct Bin {
    void Add(const Lesson& lesson, double retained);
    void Persist(Archive& archive);

    float weight = 0;
    float mean = 0;
    float upward_square = 0;
    float outcome = 0;
  };

  std::size_t BinAt(Seconds time) const;

  Seconds period_;
  Seconds bin_width_;
  double periods_remembered_;
  std::vector<Bin> bins_;
  Bin all_;
  // The bin of the last lesson, and the worst in it so far.
  std::optional<std::size_t> open_;
  Lesson worst_;
};

}  // namespace bellows::internal::adaptive

// Online linear regression that forgets, and is pulled towards prior weights while data is scarce.

#pragma once

#include <array>
#include <cstddef>
#include <numeric>

#include "bellows/strategy/archive.h"
#include "strategy/adaptive/fading.h"

namespace bellows::internal::adaptive {

template <std::size_t N>
class Ridge {
 public:
  using Vector = std::array<double, N>;

  explicit Ridge(const Vector& weights) : weights_(weights) {}

  double Predict(const Vector& inputs) const {
    return std::inner_product(inputs.begin(), inputs.end(), weights_.begin(), 0.0);
  }

  // `retained` is the share of the earlier samples' weight that they keep.
  void Add(const Vector& inputs, double output, double weight, double retained) {
    for (std::size_t i = 0; i < N; ++i) {
      const double weighted = weight * inputs[i];
      for (std::size_t j = 0; j < N; ++j)
        sums_[i][j] = sums_[i][j] * retained + weighted * inputs[j];
      sums_[i][N] = sums_[i][N] * retained + weighted * output;
    }
  }

  // Solves the normal equations. They are positive definite, so they need no pivoting.
  void Fit(const Vector& prior, double stiffness) {
    // Inputs that move together, or very large ones, would otherwise drown the prior.
    constexpr double kLeastRelativeStiffness = 1e-5;
    Equations rows = sums_;
    for (std::size_t i = 0; i < N; ++i) {
      const double pull = stiffness + kLeastRelativeStiffness * rows[i][i];
      rows[i][i] += pull;
      rows[i][N] += pull * prior[i];
    }
    for (std::size_t i = 0; i < N; ++i) {
      for (std::size_t below = i + 1; below < N; ++below) {
        const double factor = rows[below][i] / rows[i][i];
        for (std::size_t j = i; j <= N; ++j) rows[below][j] -= factor * rows[i][j];
      }
    }
    for (std::size_t i = N; i-- > 0;) {
      double rest = rows[i][N];
      for (std::size_t j = i + 1; j < N; ++j) rest -= rows[i][j] * weights_[j];
      weights_[i] = rest / rows[i][i];
    }
  }

  void Persist(Archive& archive) {
    for (double& weight : weights_) PersistFinite(archive, weight);
    for (auto& row : sums_) {
      for (double& sum : row) PersistFinite(archive, sum);
    }
  }

 private:
  using Equations = std::array<std::array<double, N + 1>, N>;

  Equations sums_{};
  Vector weights_;
};

}  // namespace bellows::internal::adaptive

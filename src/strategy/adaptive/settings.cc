#include "strategy/adaptive/settings.h"

#include <cmath>

#include "strategy/adaptive/fading.h"

namespace bellows::internal::adaptive {
namespace {

// Coordinate `axis` of point `index` in five dimensions, from 0 to 1. Multiples of the powers of
// the root of x^6 = x + 1 fill that cube more evenly than a grid or chance would.
double Coordinate(std::size_t index, int axis) {
  constexpr double kRoot = 1.1347241384015194;
  return std::fmod(0.5 + static_cast<double>(index) / std::pow(kRoot, axis + 1), 1);
}

// Each maps a coordinate to one number of a setting, more finely where a change matters more.
double Margin(double at) { return std::sinh(std::lerp(std::asinh(-2), std::asinh(20), at)); }
double Floor(double at) {
  const double floor = std::lerp(-8, 3, at);
  return floor < kLowestFloor ? -1e6 : floor;
}
double Release(double at) { return 10 * std::pow(150, -at); }
double Band(double at) { return 2.5 * Square(at); }
double CatchUp(double at) { return 0.7 * std::pow(17, at); }

SettingTable MakeTable() {
  SettingTable table;
  for (std::size_t i = 0; i < kSettings; ++i) {
    table.margin[i] = static_cast<float>(Margin(Coordinate(i, 0)));
    table.floor[i] = static_cast<float>(Floor(Coordinate(i, 1)));
    table.release[i] = static_cast<float>(Release(Coordinate(i, 2)));
    table.band[i] = static_cast<float>(Band(Coordinate(i, 3)));
    table.catch_up[i] = static_cast<float>(CatchUp(Coordinate(i, 4)));
  }
  return table;
}

}  // namespace

const SettingTable& Settings() {
  static const SettingTable kTable = MakeTable();
  return kTable;
}

}  // namespace bellows::internal::adaptive

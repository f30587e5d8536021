// The text of report.css and report.js, which the build compiles in.

#pragma once

#include <string_view>

namespace bellows::internal {

std::string_view ReportStyle();
std::string_view ReportScript();

}  // namespace bellows::internal

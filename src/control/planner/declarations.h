// The options of a pool; see base/option_list.h.

#pragma once

#include "base/option_list.h"
#include "bellows/control/pool_options.h"

namespace bellows::internal {

void DeclareOptions(OptionList& list, PoolOptions& options);

}  // namespace bellows::internal

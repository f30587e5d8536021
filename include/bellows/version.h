// The library's version. The build reads it from here.

#pragma once

#define BELLOWS_VERSION "1.1.0"

# The c++ block of PAGE is no whole program, so it must stand word for word in SOURCE, which is.

file(READ ${PAGE} page)
file(READ ${SOURCE} source)
if(NOT page MATCHES "```c\\+\\+\n([^`]+)```")
  message(FATAL_ERROR "${PAGE} has no c++ block")
endif()
string(FIND "${source}" "${CMAKE_MATCH_1}" position)
if(position LESS 0)
  message(FATAL_ERROR "The c++ block of ${PAGE} differs from ${SOURCE}")
endif()

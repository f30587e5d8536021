# bellows_find(<result> <package> <version> <Debian's package> <target>...)
# For an optional part. Finds the package unless one of the targets exists, and sets <result> to the
# one that does.
function(bellows_find result package version debian_package)
  foreach(attempt IN ITEMS declared found)
    foreach(target IN LISTS ARGN)
      if(TARGET ${target})
        set(${result} ${target} PARENT_SCOPE)
        return()
      endif()
    endforeach()
    if(attempt STREQUAL "declared")
      find_package(${package} ${version} QUIET)
    endif()
  endforeach()
  message(FATAL_ERROR "bellows needs ${package} ${version} or later, which was not found. Install "
                      "it (Debian: ${debian_package}), or configure with "
                      "-DBELLOWS_WITH_KUBERNETES=OFF -DBELLOWS_WITH_PROMQL=OFF.")
endfunction()

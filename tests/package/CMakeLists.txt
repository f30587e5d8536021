set(routes header_only add_subdirectory fetch_content shared_libraries)
if(BELLOWS_INSTALL AND TARGET bellows_cli AND NOT BUILD_SHARED_LIBS)
  list(APPEND routes find_package pkg_config)
  if(EXISTS /etc/debian_version)
    list(APPEND routes debian_package)
  endif()
endif()
foreach(route IN LISTS routes)
  add_test(NAME Package.${route}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/consume.sh ${route} ${PROJECT_BINARY_DIR})
  set_tests_properties(Package.${route} PROPERTIES
                       LABELS package COST 100 ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
endforeach()

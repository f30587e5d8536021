# Each library is exported alone, so that a consumer needs only the dependencies of those it uses.

include(CMakePackageConfigHelpers)
include(${CMAKE_CURRENT_LIST_DIR}/PkgConfigFiles.cmake)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/bellows)

install(DIRECTORY include/bellows TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

get_property(libraries GLOBAL PROPERTY BELLOWS_LIBRARIES)
set(BELLOWS_COMPONENT_TABLE "")
foreach(target IN ITEMS bellows_core LISTS libraries)
  get_target_property(name ${target} EXPORT_NAME)
  get_target_property(needs ${target} BELLOWS_NEEDS)
  string(APPEND BELLOWS_COMPONENT_TABLE
    "list(APPEND _bellows_components ${name})\nset(_bellows_${name}_needs \"${needs}\")\n")
  bellows_install_pkg_config(${target} ${name} "${needs}")
  install(TARGETS ${target} EXPORT bellows-${name})
  install(EXPORT bellows-${name} NAMESPACE bellows:: DESTINATION ${package_dir})
endforeach()

configure_file(src/cmake/bellowsConfig.cmake.in bellowsConfig.cmake @ONLY)
write_basic_package_version_file(bellowsConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/bellowsConfig.cmake
              ${PROJECT_BINARY_DIR}/bellowsConfigVersion.cmake
        DESTINATION ${package_dir})

# `cpack` makes one .deb of all that was built.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME libbellows-dev)
set(CPACK_PACKAGE_CONTACT "The bellows maintainers" CACHE STRING "The package's maintainer")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ${BUILD_SHARED_LIBS})
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libabsl-dev, libfmt-dev, tzdata")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libspdlog-dev, libgmock-dev, prometheus-cpp-dev, \
libcurl4-openssl-dev, libyaml-cpp-dev, nlohmann-json3-dev")
include(CPack)

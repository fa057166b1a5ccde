# One tarball with everything, and a .deb for each component.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME cltare-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT ${CLTARE_MAINTAINER})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "profiler that shows where an OpenCL program's time goes")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS  # Whatever the builder's umask is.
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# Only what is loaded or started at run time is named here. dpkg-shlibdeps computes the rest.
set(CPACK_DEBIAN_CLTARE_PACKAGE_NAME cltare)
set(CPACK_DEBIAN_CLTARE_PACKAGE_DEPENDS libopenblas0)
set(CPACK_DEBIAN_CLTARE_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, clang")
set(CPACK_DEBIAN_CLTARE_PACKAGE_SUGGESTS cltare-gui)
set(CPACK_DEBIAN_CLTARE_DESCRIPTION [[
cltare traces an unmodified OpenCL program, or runs a job of its own. It gives
a budget that adds up to the wall clock, and names the line that loses the
time, in the program or inside a kernel.

This package has the command line and the tracing layer. It needs no display.]])

set(CPACK_DEBIAN_CLTARE-GUI_PACKAGE_NAME cltare-gui)
set(CPACK_DEBIAN_CLTARE-GUI_PACKAGE_DEPENDS "cltare (= ${PROJECT_VERSION}), qt6-qpa-plugins, qt6-wayland")
set(CPACK_DEBIAN_CLTARE-GUI_DESCRIPTION [[
cltare draws every OpenCL call and command on a live timeline, with bars of
overhead against compute, and exports the charts.

This package has the window, which also opens recordings from other machines.]])

include(CPack)

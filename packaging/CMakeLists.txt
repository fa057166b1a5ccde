# What `cmake --install` copies, in two components: the command line, which needs no Qt, and the window.
# The folders are fixed, since the programs find their other files from their own place.
find_program(GZIP gzip REQUIRED)
set(app_id org.cltare.cltare)

function(install_gzipped source name)
  set(packed ${CMAKE_CURRENT_BINARY_DIR}/${name}.gz)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  execute_process(COMMAND ${GZIP} -9n INPUT_FILE ${source} OUTPUT_FILE ${packed} COMMAND_ERROR_IS_FATAL ANY)
  install(FILES ${packed} ${ARGN})
endfunction()

# All that a program's package has besides its own files. Debian demands the last two.
function(install_program program)
  set(source ${CMAKE_CURRENT_SOURCE_DIR})
  install(TARGETS ${program} DESTINATION bin COMPONENT ${program})
  install_gzipped(${source}/${program}.1 ${program}.1 DESTINATION share/man/man1 COMPONENT ${program})
  install(FILES completion.bash RENAME ${program} DESTINATION share/bash-completion/completions COMPONENT ${program})
  install(FILES copyright DESTINATION share/doc/${program} COMPONENT ${program})
  configure_file(changelog.in ${program}.changelog @ONLY)
  install_gzipped(${CMAKE_CURRENT_BINARY_DIR}/${program}.changelog ${program}.changelog
                  RENAME changelog.gz DESTINATION share/doc/${program} COMPONENT ${program})
endfunction()

string(TIMESTAMP build_date "%a, %d %b %Y %H:%M:%S +0000" UTC)
set(CLTARE_MAINTAINER "The cltare maintainers <maintainers@cltare.example>" CACHE STRING "Named in the .deb packages")

install_program(cltare)
install(TARGETS cltare-layer cltare-loader DESTINATION lib/cltare COMPONENT cltare)
install(FILES ../README.md ../LICENSE DESTINATION share/doc/cltare COMPONENT cltare)
install(DIRECTORY ../docs DESTINATION share/doc/cltare COMPONENT cltare
        FILES_MATCHING PATTERN *.md PATTERN *.png PATTERN recordings EXCLUDE)

if(CLTARE_GUI)
  install_program(cltare-gui)
  install(FILES ../resources/sample.cltare DESTINATION share/cltare COMPONENT cltare-gui)
  install(FILES ../docs/recordings/heat.cltare RENAME sample-trace.cltare DESTINATION share/cltare COMPONENT cltare-gui)
  install(FILES ../resources/cltare.svg DESTINATION share/icons/hicolor/scalable/apps COMPONENT cltare-gui)
  install(FILES ${app_id}.desktop DESTINATION share/applications COMPONENT cltare-gui)
  install(FILES ${app_id}.metainfo.xml DESTINATION share/metainfo COMPONENT cltare-gui)
  install(FILES ${app_id}.mime.xml RENAME cltare.xml DESTINATION share/mime/packages COMPONENT cltare-gui)
endif()

include(cpack.cmake)

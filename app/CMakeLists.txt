find_package(CLI11 REQUIRED)

# CLI11 is slow to compile, so one file holds all that uses it.
add_library(cltare_app STATIC arguments.cpp job_steps.cpp terminal.cpp)
compile_by_folder(cltare_app)
target_link_libraries(cltare_app PUBLIC cltare_inspection cltare_report PRIVATE CLI11::CLI11)
target_precompile_headers(cltare_app REUSE_FROM cltare_model)

add_executable(cltare capture_command.cpp cli_main.cpp compare_command.cpp devices_command.cpp export_command.cpp
                      inspect_command.cpp report_command.cpp run_command.cpp study_command.cpp trace_command.cpp tune_command.cpp)
compile_by_folder(cltare)
target_link_libraries(cltare PRIVATE cltare_app cltare_engine)
add_dependencies(cltare cltare-layer cltare-loader)

if(CLTARE_GUI)
  add_executable(cltare-gui gui_main.cpp export_png_command.cpp)
  compile_by_folder(cltare-gui)
  target_link_libraries(cltare-gui PRIVATE cltare_app cltare_ui)
  target_precompile_headers(cltare-gui REUSE_FROM cltare_ui)
  qt_add_resources(cltare-gui icon PREFIX / BASE ../resources FILES ../resources/cltare.svg)
  configure_file(../resources/sample.cltare ${PROJECT_BINARY_DIR}/share/cltare/sample.cltare COPYONLY)
  configure_file(../docs/recordings/heat.cltare ${PROJECT_BINARY_DIR}/share/cltare/sample-trace.cltare COPYONLY)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/doc/cltare)
  foreach(part README.md docs)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${part} ${PROJECT_BINARY_DIR}/share/doc/cltare/${part} SYMBOLIC)
  endforeach()
  add_dependencies(cltare-gui cltare)  # It starts `cltare engine`.
endif()

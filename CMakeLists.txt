cmake_minimum_required(VERSION 3.25)
project(cltare VERSION 0.3.0 DESCRIPTION "Shows where an OpenCL program's time goes" LANGUAGES CXX)

option(CLTARE_GUI "Build the window, which needs Qt 6" ON)
option(CLTARE_TESTS "Build the tests" ON)
option(CLTARE_FUZZ "Link the fuzzer, which needs Clang" OFF)
option(CLTARE_UNITY "Compile the files of each folder together" ON)
option(CLTARE_WHOLE_UNITS "Even those of each target, which suits clang-tidy" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  # With base_dir, checkouts in different folders share their cache entries. Precompiled headers need the sloppiness.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
                                      CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()

# Designated initialisers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers)
include_directories(${PROJECT_SOURCE_DIR})

# Compiles each folder of a target as one unit, since its files spend most of their time on the same headers and
# templates. So the private names in a target must differ.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${CLTARE_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    if(CLTARE_WHOLE_UNITS)
      set(name whole)
    endif()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name})
  endforeach()
endfunction()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
if(fmt_VERSION VERSION_LESS 10 AND CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER 13)
  add_compile_options(-Wno-array-bounds -Wno-stringop-overflow)  # GCC misreads fmt's buffers, as on Ubuntu 24.04.
endif()

add_subdirectory(kernels)
add_subdirectory(resources)
add_subdirectory(core)
if(CLTARE_GUI)
  find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Charts Svg)
  add_subdirectory(ui)
endif()
add_subdirectory(app)
add_subdirectory(packaging)
if(CLTARE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

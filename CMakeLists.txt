cmake_minimum_required(VERSION 3.25)
project(cltare VERSION 0.1.0 DESCRIPTION "Shows where an OpenCL program's time goes" LANGUAGES CXX)

option(CLTARE_GUI "Build the window, which needs Qt 6" ON)
option(CLTARE_TESTS "Build the tests" ON)
option(CLTARE_FUZZ "Link the fuzzer, which needs Clang" OFF)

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
  # With base_dir, checkouts in different folders share their cache entries.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
endif()

# Designated initialisers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers)
include_directories(${PROJECT_SOURCE_DIR})

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)

add_subdirectory(kernels)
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

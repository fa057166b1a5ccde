# Each example becomes an entry of one table. core/report/examples.h describes the files.
file(GLOB files CONFIGURE_DEPENDS examples/*.diff)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
foreach(file ${files})
  cmake_path(GET file STEM LAST_ONLY name)
  file(READ ${file} text)
  string(APPEND entries "{\"${name}\", R\"example(${text})example\"},\n")
endforeach()
file(CONFIGURE OUTPUT example_files.h @ONLY CONTENT [[
#pragma once
#include <string_view>
namespace cltare {
struct ExampleFile {
  std::string_view name;  // Such as "pad.c" or "pad.py".
  std::string_view text;
};
inline constexpr ExampleFile example_files[] = {
@entries@};
}
]])

add_library(cltare_examples INTERFACE)
target_include_directories(cltare_examples INTERFACE ${PROJECT_BINARY_DIR})

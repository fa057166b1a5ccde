# Each .cl file becomes a string named after it, so the programs need no files beside them.
file(GLOB files CONFIGURE_DEPENDS *.cl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
foreach(file ${files})
  cmake_path(GET file STEM name)
  file(READ ${file} source)
  string(APPEND declarations "extern const std::string_view ${name};\n")
  string(APPEND definitions "const std::string_view ${name} = R\"opencl(${source})opencl\";\n")
endforeach()
file(CONFIGURE OUTPUT sources.h @ONLY
     CONTENT "#pragma once\n#include <string_view>\nnamespace cltare::kernels {\n@declarations@}\n")
file(CONFIGURE OUTPUT sources.cpp @ONLY
     CONTENT "#include \"kernels/sources.h\"\nnamespace cltare::kernels {\n@definitions@}\n")

add_library(cltare_kernels STATIC ${CMAKE_CURRENT_BINARY_DIR}/sources.cpp)
target_include_directories(cltare_kernels PUBLIC ${PROJECT_BINARY_DIR})

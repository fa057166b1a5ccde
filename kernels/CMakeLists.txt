# Each .cl file becomes a string named after it, so the programs need no files beside them.
set(definitions "")
foreach(name prelude gemm_naive gemm_tiled gemm_gpu gemm_cpu)
  file(READ ${name}.cl source)
  string(APPEND definitions "const std::string_view ${name} = R\"opencl(${source})opencl\";\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name}.cl)
endforeach()
file(CONFIGURE OUTPUT sources.cpp @ONLY
     CONTENT "#include \"kernels/sources.h\"\nnamespace cltare::kernels {\n@definitions@}\n")

add_library(cltare_kernels STATIC ${CMAKE_CURRENT_BINARY_DIR}/sources.cpp)

# These two are loaded into other people's programs. So they export only what they must, bring their own C++
# runtime, and are never unloaded. They are bound at once, since lazy binding takes kilobytes of the caller's stack.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/cltare)  # As when installed.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(cltare_layer_code OBJECT ${sources})
compile_by_folder(cltare_layer_code)
# Only headers of these are used.
target_include_directories(cltare_layer_code SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR} ${PROTOZERO_INCLUDE_DIR} ${LIBDW_INCLUDE_DIRS})
target_compile_definitions(cltare_layer_code PUBLIC CL_TARGET_OPENCL_VERSION=300)
target_compile_options(cltare_layer_code PUBLIC -fPIC -fvisibility=hidden -fvisibility-inlines-hidden
                                                -Wno-deprecated-declarations -Wno-ignored-attributes)
target_link_options(cltare_layer_code PUBLIC -static-libstdc++ -static-libgcc
                                             LINKER:--exclude-libs,ALL,-z,nodelete,-z,now,-Bsymbolic)
target_link_libraries(cltare_layer_code PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

add_library(cltare-layer MODULE)
target_link_libraries(cltare-layer PRIVATE cltare_layer_code)

# Its file has another name than its soname, so that nothing picks it up by accident.
add_library(cltare-loader MODULE stand_in/loader.cpp)
target_link_libraries(cltare-loader PRIVATE cltare_layer_code)
target_link_options(cltare-loader PRIVATE LINKER:-soname,libOpenCL.so.1
                                          LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/stand_in/versions.map)

# One target a folder. docs/architecture.md says which may use which, and .ci/check-includes holds them to it.
find_package(ZLIB REQUIRED)
find_package(OpenCL REQUIRED)
find_package(spdlog REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(OPENBLAS REQUIRED openblas)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)
pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET GLOBAL libdw)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
find_path(CLHPP_INCLUDE_DIR CL/opencl.hpp REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

function(add_core_library folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(cltare_${folder} STATIC ${sources})
  target_link_libraries(cltare_${folder} ${ARGN})
  compile_by_folder(cltare_${folder})
  if(NOT folder STREQUAL model)
    target_precompile_headers(cltare_${folder} REUSE_FROM cltare_model)
  endif()
endfunction()

add_core_library(model)
target_precompile_headers(cltare_model PRIVATE <algorithm> <chrono> <cmath> <filesystem> <functional> <map> <memory>
                          <numeric> <optional> <set> <span> <string> <thread> <variant> <vector>)
set_source_files_properties(model/version.cpp PROPERTIES COMPILE_DEFINITIONS CLTARE_VERSION="${PROJECT_VERSION}")

add_core_library(io PUBLIC cltare_model PRIVATE fmt::fmt ZLIB::ZLIB PkgConfig::ZSTD)
target_include_directories(cltare_io SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})

# Each file in workload/workloads defines a function of its own name. Listing them here saves editing a list.
file(GLOB workloads CONFIGURE_DEPENDS workload/workloads/*.cpp)
foreach(file ${workloads})
  cmake_path(GET file STEM name)
  string(APPEND declarations "const BuiltInWorkload& ${name}();\n")
  string(APPEND entries "&workloads::${name}(), ")
endforeach()
configure_file(workload/all_workloads.cpp.in all_workloads.cpp @ONLY)
add_core_library(workload PUBLIC cltare_io PRIVATE cltare_kernels fmt::fmt)
target_sources(cltare_workload PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/all_workloads.cpp)
add_core_library(job PUBLIC cltare_workload PRIVATE fmt::fmt)

add_core_library(analysis PUBLIC cltare_workload PRIVATE fmt::fmt Threads::Threads)
add_core_library(system PUBLIC cltare_io PRIVATE fmt::fmt)
add_core_library(session PUBLIC cltare_system PRIVATE fmt::fmt Threads::Threads)
add_core_library(symbols PUBLIC cltare_io PRIVATE PkgConfig::LIBDW ZLIB::ZLIB)
add_core_library(sampling PUBLIC cltare_symbols PRIVATE Threads::Threads)
add_core_library(tracing PUBLIC cltare_session cltare_sampling PRIVATE fmt::fmt Threads::Threads)
add_core_library(tuning PUBLIC cltare_job cltare_analysis cltare_session PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
add_core_library(study PUBLIC cltare_tuning PRIVATE fmt::fmt)
add_core_library(counting PUBLIC cltare_workload cltare_tracing PRIVATE cltare_kernels fmt::fmt nlohmann_json::nlohmann_json)
add_core_library(inspection PUBLIC cltare_job cltare_analysis cltare_counting PRIVATE fmt::fmt)
add_core_library(report PUBLIC cltare_study PRIVATE cltare_examples fmt::fmt nlohmann_json::nlohmann_json)

add_core_library(record PUBLIC cltare_io Threads::Threads)

# OpenBLAS is not linked: loading it starts threads, so only an engine that uses it may load it.
add_core_library(engine PUBLIC cltare_record cltare_job OpenCL::OpenCL
                 PRIVATE cltare_kernels fmt::fmt spdlog::spdlog ${CMAKE_DL_LIBS})
# OpenCL 1.2 calls only, so that every driver and loader has them.
target_compile_definitions(cltare_engine PUBLIC CL_TARGET_OPENCL_VERSION=120)
target_include_directories(cltare_engine SYSTEM PRIVATE ${OPENBLAS_INCLUDE_DIRS} ${CLHPP_INCLUDE_DIR})

add_subdirectory(layer)

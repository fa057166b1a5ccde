find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(OCLGRIND_DRIVER oclgrind-rt-icd PATH_SUFFIXES oclgrind)  # Its tests are skipped without it.
include(GoogleTest)

add_compile_options(-O0)  # The tests spend their time in the product, and compile twice as fast.

foreach(fake fault_layer broken_driver serial_openblas)
  add_library(${fake} MODULE fakes/${fake}.cpp)
  target_compile_definitions(${fake} PRIVATE CL_TARGET_OPENCL_VERSION=300)
endforeach()
target_sources(fault_layer PRIVATE fakes/tensor_cores.cpp fakes/vendor_habits.cpp)
target_compile_options(fault_layer PRIVATE -Wno-deprecated-declarations)

# Programs to trace.
find_package(OpenCL REQUIRED)
find_library(CLBLAST clblast REQUIRED)
# The manual's example is mended by moving its upload out of the loop.
file(READ clients/heat.cpp heat)
string(REGEX REPLACE "(  for [^\n]*\n)  ([^\n]*enqueueWriteBuffer[^\n]*\n)" "\\2\\1" mended "${heat}")
set(bin ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(GENERATE OUTPUT ${bin}/heat_mended.cpp CONTENT "${mended}")
configure_file(clients/heat.cpp ${bin}/heat.cpp COPYONLY)
# Its other example is mended by swapping the two dimensions.
foreach(file ripple.cpp ripple.cl)
  configure_file(clients/${file} ${bin}/${file} COPYONLY)
endforeach()
file(READ clients/ripple.cl ripple)
string(REGEX REPLACE "id\\(0\\)(.*)id\\(1\\)" "id(1)\\1id(0)" mended "${ripple}")
file(GENERATE OUTPUT ${bin}/ripple_mended.cl CONTENT "${mended}")
file(CREATE_LINK ripple ${bin}/ripple_mended SYMBOLIC)
set(clients findings_client digest_client behaviour_client extension_client rough_client sites_client cost_client
            fragile_client sampled_client capture_client clblast_client heat ripple)
foreach(client ${clients})
  add_executable(${client} clients/${client}.cpp)
endforeach()
add_executable(heat_mended ${bin}/heat_mended.cpp)
list(APPEND clients heat_mended)
foreach(client ${clients})
  target_compile_definitions(${client} PRIVATE CL_TARGET_OPENCL_VERSION=300)
  target_compile_options(${client} PRIVATE -Wno-deprecated-declarations -Wno-ignored-attributes)
  target_link_libraries(${client} PRIVATE OpenCL::OpenCL Threads::Threads)
endforeach()
target_link_libraries(clblast_client PRIVATE ${CLBLAST})
foreach(plugin first_plugin second_plugin)
  add_library(${plugin} MODULE clients/plugin.cpp)
  target_compile_definitions(${plugin} PRIVATE CL_TARGET_OPENCL_VERSION=120)
  target_link_libraries(${plugin} PRIVATE OpenCL::OpenCL)
  add_dependencies(sites_client ${plugin})
endforeach()
target_compile_definitions(first_plugin PRIVATE IS_FIRST)
foreach(target heat heat_mended ripple)
  # The recordings name no checkout, and find the source beside the program.
  target_compile_options(${target} PRIVATE -fdebug-prefix-map=${PROJECT_BINARY_DIR}=.
    -fdebug-prefix-map=${bin}=. -fdebug-prefix-map=${CMAKE_CURRENT_SOURCE_DIR}/clients=.)
endforeach()
foreach(target sites_client fragile_client sampled_client heat heat_mended ripple first_plugin second_plugin)
  target_compile_options(${target} PRIVATE -O2 -g -fomit-frame-pointer)
  # A cached object's debug information could name another checkout's sources.
  set_target_properties(${target} PROPERTIES CXX_COMPILER_LAUNCHER "")
endforeach()

add_library(test_support STATIC support/main.cpp support/program.cpp support/job_maker.cpp support/program_maker.cpp)
compile_by_folder(test_support)
target_link_libraries(test_support PUBLIC cltare_io GTest::gmock nlohmann_json::nlohmann_json)
target_compile_definitions(test_support PUBLIC
  SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" BUILD_FOLDER="${PROJECT_BINARY_DIR}" OCLGRIND_DRIVER="${OCLGRIND_DRIVER}"
  LINKED_LOADER="${OpenCL_LIBRARY}")
add_dependencies(test_support fault_layer broken_driver serial_openblas ${clients})

function(add_suite folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE test_support ${ARGN})
  # Most of a test file's time goes into the same templates. Units of this size still keep every core busy.
  set_target_properties(${folder}_tests PROPERTIES UNITY_BUILD ${CLTARE_UNITY} UNITY_BUILD_BATCH_SIZE 15)
  if(CLTARE_WHOLE_UNITS)
    compile_by_folder(${folder}_tests)
  endif()
  gtest_discover_tests(${folder}_tests TEST_PREFIX ${folder}. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
endfunction()

add_suite(unit cltare_engine cltare_report cltare_inspection rapidcheck)
add_suite(spills cltare_report)
add_suite(cli cltare_report cltare_examples rapidcheck)
add_dependencies(cli_tests cltare)
if(CLTARE_GUI)
  add_dependencies(cli_tests cltare-gui)
  target_compile_definitions(cli_tests PRIVATE HAS_WINDOW)
  find_package(Qt6 REQUIRED COMPONENTS Test)
  add_suite(gui cltare_ui Qt6::Test)
  add_dependencies(gui_tests cltare-gui)
  add_executable(cltare-screenshot manual/screenshot.cpp)
  target_link_libraries(cltare-screenshot PRIVATE cltare_ui)
endif()

add_test(NAME install.bootstrap COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/bootstrap)
# It builds a clone, with this build's settings so that ccache has every object already.
add_test(NAME install.packages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/packages -DCLTARE_GUI=${CLTARE_GUI}
         -DCLTARE_UNITY=${CLTARE_UNITY} "-DCMAKE_COMPILE_WARNING_AS_ERROR=${CMAKE_COMPILE_WARNING_AS_ERROR}")
set_tests_properties(install.packages PROPERTIES TIMEOUT 1800)

# Benchmarks. They start `cltare engine`, so they lie beside it.
find_package(CLI11 REQUIRED)
add_executable(cltare-bench bench/main.cpp bench/jobs.cpp bench/multiply.cpp bench/race.cpp
                            bench/clblast_peer.cpp bench/cublas_peer.cpp)
compile_by_folder(cltare-bench)
target_link_libraries(cltare-bench PRIVATE cltare_engine cltare_tuning fmt::fmt CLI11::CLI11 ${CLBLAST})
add_dependencies(cltare-bench cltare)
add_dependencies(cli_tests cltare-bench)
foreach(source advice/c_calls advice/cpp_bindings advice/needed gate/shapes)  # The programs that each measure.py traces.
  cmake_path(GET source FILENAME name)
  string(REPLACE _ - name cltare-bench-${name})
  add_executable(${name} bench/${source}.cpp)
  target_compile_definitions(${name} PRIVATE CL_TARGET_OPENCL_VERSION=300)
  target_compile_options(${name} PRIVATE -O2 -g -Wno-deprecated-declarations -Wno-ignored-attributes)
  target_link_libraries(${name} PRIVATE OpenCL::OpenCL Threads::Threads)
  add_dependencies(cli_tests ${name})
endforeach()
if(CLTARE_GUI)
  foreach(source slider large_trace)
    string(REPLACE _ - name cltare-bench-${source})
    add_executable(${name} bench/${source}.cpp)
    target_link_libraries(${name} PRIVATE cltare_ui fmt::fmt)
    add_dependencies(${name} cltare cost_client)
  endforeach()
endif()

# Without libFuzzer it is only compiled, which keeps it checked.
if(CLTARE_FUZZ)
  add_executable(reader_fuzzer fuzz/reader_fuzzer.cpp)
  target_link_options(reader_fuzzer PRIVATE -fsanitize=fuzzer)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/corpus)
  add_test(NAME fuzz.reader COMMAND reader_fuzzer -seed=1 -max_total_time=120 -timeout=10 -rss_limit_mb=1024
                                    -max_len=32768 corpus ${CMAKE_CURRENT_SOURCE_DIR}/fixtures)
else()
  add_library(reader_fuzzer OBJECT fuzz/reader_fuzzer.cpp)
endif()
target_link_libraries(reader_fuzzer PRIVATE cltare_io cltare_report)

include(${PROJECT_SOURCE_DIR}/cmake/HipCodeObject.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/Spirv.cmake)

file(GLOB engine CONFIGURE_DEPENDS engine/*.cpp)
add_executable(fuzz ${engine} apis/stream_apis.cpp)
# Unoptimised, the engine takes a quarter of a run's time.
target_compile_options(fuzz PRIVATE -O1)
target_include_directories(fuzz PRIVATE ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/../generated)
target_link_libraries(fuzz PRIVATE gpumock::control gpumock_core Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(fuzz PRIVATE CUDA_ENABLE_DEPRECATED
  FUZZ_PTX="${CMAKE_CURRENT_SOURCE_DIR}/inputs/kernels.ptx"
  FUZZ_OPENCL_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/inputs/kernels.cl")
target_compile_options(fuzz PRIVATE -Wno-deprecated-declarations)
gpumock_spirv(fuzz FUZZ_SPIRV inputs/kernels.cl -DAS_SPIRV)

function(add_fuzz_test name calls)
  cmake_parse_arguments(PARSE_ARGV 2 WITH "" REACH "")
  # Instrumented code is far slower, and fewer calls reach less.
  if(GPUMOCK_SANITIZE)
    math(EXPR calls "${calls} / 10")
  elseif(WITH_REACH)
    set(demands --reach ${WITH_REACH} --depth 15)
  endif()
  add_test(NAME Fuzz.${name} COMMAND fuzz --calls ${calls} ${WITH_UNPARSED_ARGUMENTS} ${demands})
  set_tests_properties(Fuzz.${name} PROPERTIES LABELS fuzz TIMEOUT 600 ENVIRONMENT
    "${GPUMOCK_TSAN_OPTIONS}:suppressions='${CMAKE_CURRENT_SOURCE_DIR}/thread_sanitizer.supp'")
endfunction()

# Adds an API's description, and its short runs. They ask for a little less than they reach, since
# threads make every run differ. Some calls never succeed within one process, such as IPC's imports.
function(add_fuzzed_api api fake source)
  cmake_parse_arguments(PARSE_ARGV 3 WITH "" "HEADERS;TOOL" "")
  if(NOT TARGET ${fake})
    return()
  endif()
  if(WITH_TOOL AND NOT ${WITH_TOOL})
    add_test(NAME Fuzz.${api} COMMAND ${CMAKE_COMMAND} -E echo "skipped: its kernels need ${WITH_TOOL}")
    set_tests_properties(Fuzz.${api} PROPERTIES LABELS fuzz SKIP_REGULAR_EXPRESSION "^skipped: ")
    return()
  endif()
  target_sources(fuzz PRIVATE ${source})
  # The vendors' headers do not go together.
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)
  target_link_libraries(fuzz PRIVATE ${WITH_HEADERS})
  add_fuzz_test(${api} 50000 ${api} REACH 85)
  add_fuzz_test(${api}.Audited 4000 ${api} --round 500 --threads 1 --audit)
  set(fuzzed_apis ${fuzzed_apis} ${api} PARENT_SCOPE)
endfunction()

if(TARGET mock_hip)
  gpumock_hip_code_object(fuzz FUZZ_HIP_BUNDLE inputs/kernels.hip -Xclang -fembed-bitcode=all)
endif()
add_fuzzed_api(opencl mock_opencl apis/opencl.cpp HEADERS gpumock_whole_opencl TOOL GPUMOCK_SPIRV_COMPILER)
add_fuzzed_api(cuda mock_cuda apis/cuda_driver.cpp HEADERS gpumock_cuda_headers)
add_fuzzed_api(cudart mock_cudart apis/cuda_runtime.cpp HEADERS gpumock_cudart_headers)
add_fuzzed_api(level-zero mock_level_zero apis/level_zero.cpp
  HEADERS gpumock_level_zero_headers TOOL GPUMOCK_SPIRV_COMPILER)
add_fuzzed_api(hip mock_hip apis/hip.cpp HEADERS gpumock_hip_headers TOOL GPUMOCK_HIP_CLANG_WORKS)
if(fuzzed_apis)
  add_fuzz_test(AllTogether 30000 ${fuzzed_apis} --round 5000)
endif()

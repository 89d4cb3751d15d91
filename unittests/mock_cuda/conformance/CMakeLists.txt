# cuda_conformance compares the CUDA libraries that load with answers recorded on a real GPU.
# The cases are a module of their own, so that a machine with no driver gives a skip and not a
# loader error.
find_package(Threads REQUIRED)

file(GLOB cases CONFIGURE_DEPENDS cases/*.cpp)
file(GLOB kernel_cases CONFIGURE_DEPENDS kernel_cases/*.cpp)
add_library(cuda_conformance_cases MODULE
  ${cases}
  ${kernel_cases}
  runner/isolation.cpp
  runner/recording.cpp
  runner/suite.cpp
  support/api_table.cpp
  support/fixture.cpp
  support/graph_tools.cpp
  support/observe.cpp)
target_include_directories(cuda_conformance_cases PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(cuda_conformance_cases PRIVATE
  CUDA_ENABLE_DEPRECATED CONFORMANCE_RECORDINGS="${CMAKE_CURRENT_SOURCE_DIR}/recordings")
target_link_libraries(cuda_conformance_cases PRIVATE
  gpumock_cuda_headers mock_cuda Threads::Threads)

if(TARGET mock_cudart)
  file(GLOB runtime_cases CONFIGURE_DEPENDS runtime_cases/*.cpp)
  # A target of their own, so that unity batches never mix the two fixtures' short names.
  add_library(cudart_conformance_cases OBJECT ${runtime_cases})
  target_include_directories(cudart_conformance_cases PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(cudart_conformance_cases PRIVATE CUDA_ENABLE_DEPRECATED)
  target_link_libraries(cudart_conformance_cases PUBLIC mock_cudart ${CMAKE_DL_LIBS})
  target_link_libraries(cuda_conformance_cases PRIVATE cudart_conformance_cases)
endif()

if(TARGET mock_cublas)
  file(GLOB cublas_cases CONFIGURE_DEPENDS cublas_cases/*.cpp)
  add_library(cublas_conformance_cases OBJECT ${cublas_cases})
  target_include_directories(cublas_conformance_cases PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(cublas_conformance_cases PUBLIC mock_cublas mock_cublas_lt ${CMAKE_DL_LIBS})
  target_link_libraries(cuda_conformance_cases PRIVATE cublas_conformance_cases)
endif()

if(TARGET mock_nvml)
  set(nvml_cases nvml_cases/nvml.cpp)
  target_sources(cuda_conformance_cases PRIVATE ${nvml_cases})
  set_source_files_properties(${nvml_cases} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(cuda_conformance_cases PRIVATE mock_nvml)
endif()

add_executable(cuda_conformance runner/main.cpp)
target_link_libraries(cuda_conformance PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(cuda_conformance cuda_conformance_cases)

# The module and the images share a folder beside the executable, where it looks for them.
set(output ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
if(NOT output)
  set(output ${CMAKE_CURRENT_BINARY_DIR})
endif()
set(files ${output}/cuda_conformance_files)
set_target_properties(cuda_conformance_cases PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${files} PREFIX "" OUTPUT_NAME cases SKIP_BUILD_RPATH ON)

# Runs the areas of these source files. The cases provoke errors on purpose, so only their answers
# count, not the findings.
function(add_conformance_test name device_code)
  list(FILTER ARGN EXCLUDE REGEX "/fixture.cpp$")
  list(TRANSFORM ARGN REPLACE "^.*/(.+)[.]cpp$" "\\1")
  add_test(NAME ${name}
    COMMAND gpumock run --stacks off --device-code ${device_code}
      --suppress ${CMAKE_CURRENT_SOURCE_DIR}/all_findings.supp --
      $<TARGET_FILE:cuda_conformance> --jobs 4 ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS sanitized)
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT ${GPUMOCK_TSAN_OPTIONS})
endfunction()

add_conformance_test(CudaConformance.OnFake skip ${cases} ${runtime_cases} ${nvml_cases})
add_conformance_test(CudaConformance.WithKernels run ${kernel_cases})
if(cublas_cases)
  add_conformance_test(CudaConformance.Cublas run ${cublas_cases})
endif()
if(TARGET mock_cudart)
  add_test(NAME CudaConformance.OnFakeH200
    COMMAND gpumock run --profile h200 -- $<TARGET_FILE:cuda_conformance> cuda_12_device_properties)
  set_tests_properties(CudaConformance.OnFakeH200 PROPERTIES FAIL_REGULAR_EXPRESSION skipped)
endif()

if(NOT GPUMOCK_NVCC)
  message(STATUS "No nvcc: the CUDA conformance cases that need device code will skip")
  return()
endif()

if(TARGET mock_cudart)
  add_custom_command(OUTPUT registered_code.o
    COMMAND ${GPUMOCK_NVCC} -c -arch=sm_90 -Xcompiler -fPIC
      ${CMAKE_CURRENT_SOURCE_DIR}/support/registered_code.cu -o registered_code.o
    DEPENDS support/registered_code.cu support/registered_code.hpp support/kernels.cu VERBATIM)
  target_sources(cuda_conformance_cases PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/registered_code.o)
endif()

function(add_conformance_image name)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/support/kernels.cu)
  add_custom_command(OUTPUT ${files}/${name}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${files}
    COMMAND ${GPUMOCK_NVCC} ${ARGN} ${source} -o ${files}/${name}
    DEPENDS ${source} VERBATIM)
  target_sources(cuda_conformance_cases PRIVATE ${files}/${name})
endfunction()

add_conformance_image(sm_90.cubin -cubin -arch=sm_90)
add_conformance_image(sm_90a.cubin -cubin -arch=sm_90a)
add_conformance_image(sm_80.cubin -cubin -arch=sm_80)
add_conformance_image(sm_100.cubin -cubin -arch=sm_100)
add_conformance_image(relocatable.cubin -cubin -arch=sm_90 -rdc=true)
add_conformance_image(sm_90.fatbin -fatbin -arch=sm_90)
add_conformance_image(sm_80_and_ptx.fatbin -fatbin -arch=sm_80)
add_conformance_image(sm_80_only.fatbin -fatbin -gencode arch=compute_80,code=sm_80)
add_conformance_image(sm_100_and_ptx.fatbin -fatbin -arch=sm_100)
add_conformance_image(compressed.fatbin -fatbin -gencode arch=compute_90,code=sm_90 -Xfatbin -compress-all)

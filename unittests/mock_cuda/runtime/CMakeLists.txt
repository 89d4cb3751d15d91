gpumock_unit_tests(cudart_tests LIBRARIES mock_cudart mock_cuda ${CMAKE_DL_LIBS})

find_file(GPUMOCK_NVIDIA_CUDART libcudart.so.13 PATHS ${GPUMOCK_CUDA_INCLUDE_DIR}/..
  PATH_SUFFIXES lib lib64 NO_DEFAULT_PATH)
set(GPUMOCK_NVIDIA_CUDART_12 "" CACHE FILEPATH "NVIDIA's libcudart.so.12 of CUDA 12.9, for the tests")
target_compile_definitions(cudart_tests PRIVATE
  NVIDIA_CUDART_12="${GPUMOCK_NVIDIA_CUDART_12}"
  CONTROL_LIBRARY="$<TARGET_FILE:gpumock_control>"
  NVCC="$<$<BOOL:${GPUMOCK_NVCC}>:${GPUMOCK_NVCC}>"
  CUDART_PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}"
  NVIDIA_CUDART="$<$<BOOL:${GPUMOCK_NVIDIA_CUDART}>:${GPUMOCK_NVIDIA_CUDART}>")

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(cudart_global_buffer programs/global_buffer.cpp)
target_link_libraries(cudart_global_buffer PRIVATE gpumock::cudart_static)
add_library(cudart_stand_ins MODULE programs/stand_ins.c)
target_include_directories(cudart_stand_ins PRIVATE ${PROJECT_SOURCE_DIR}/harness/include)
add_executable(cudart_prober programs/prober.c)
target_link_libraries(cudart_prober PRIVATE mock_cudart mock_cuda)
add_executable(cudart_opener programs/opener.c)
target_link_libraries(cudart_opener PRIVATE ${CMAKE_DL_LIBS})
add_executable(cudart_12_user programs/cuda_12_user.c)
target_link_libraries(cudart_12_user PRIVATE mock_cudart_12)
add_dependencies(unittests cudart_12_user cudart_opener cudart_prober cudart_global_buffer cudart_stand_ins)

if(NOT GPUMOCK_NVCC OR NOT GPUMOCK_NVIDIA_CUDART)
  message(STATUS "No nvcc with its libcudart: the tests of programs that it compiles will skip")
  return()
endif()

# One object, linked in each way that users link.
get_filename_component(toolkit ${GPUMOCK_NVIDIA_CUDART} DIRECTORY)
set(nvcc ${GPUMOCK_NVCC} -arch=sm_80)
add_custom_command(OUTPUT saxpy_nvidia_static saxpy_shared saxpy_rpath saxpy_fake_static libsaxpy.so
  COMMAND ${nvcc} -c -g -Xcompiler -fPIC ${CMAKE_CURRENT_SOURCE_DIR}/programs/saxpy.cu -o saxpy.o
  COMMAND ${nvcc} saxpy.o --no-device-link -L${toolkit} -o saxpy_nvidia_static
  COMMAND ${nvcc} saxpy.o --no-device-link -L${toolkit} -cudart shared -o saxpy_shared
  COMMAND ${nvcc} saxpy.o --no-device-link -L${toolkit} -cudart shared -o saxpy_rpath
    -Xlinker --disable-new-dtags -Xlinker -rpath=${toolkit}
  COMMAND ${nvcc} saxpy.o --no-device-link -L${GPUMOCK_FAKES_DIR} -L${toolkit} -o saxpy_fake_static
  COMMAND ${nvcc} saxpy.o --no-device-link -L${toolkit} -shared -o libsaxpy.so
  DEPENDS programs/saxpy.cu mock_cudart_static BYPRODUCTS saxpy.o VERBATIM)
add_custom_target(cudart_nvcc_programs DEPENDS saxpy_shared)
add_dependencies(unittests cudart_nvcc_programs)

# Thrust is slow to compile, so it goes with the opt-in clients. Any finding fails the run.
if(NOT GPUMOCK_CLIENT_PYTHON)
  return()
endif()
add_custom_command(OUTPUT thrust_vector
  COMMAND ${nvcc} ${CMAKE_CURRENT_SOURCE_DIR}/programs/thrust_vector.cu --no-device-link
    -L${toolkit} -o thrust_vector
  DEPENDS programs/thrust_vector.cu VERBATIM)
add_custom_target(cudart_thrust_client ALL DEPENDS thrust_vector)
foreach(schedule eager lazy)
  add_test(NAME CudaClients.Thrust.${schedule} COMMAND gpumock run --strict --schedule ${schedule} --
    ${CMAKE_CURRENT_BINARY_DIR}/thrust_vector)
  set_tests_properties(CudaClients.Thrust.${schedule} PROPERTIES LABELS clients TIMEOUT 120)
endforeach()

# Whole processes: forks, signals, unloading, odd paths and repeated runs. Python drives them, since
# it can make process groups and terminals.

# ThreadSanitizer kills a child that starts a thread after a fork among threads.
if(GPUMOCK_SANITIZE)
  return()
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(process_host programs/host.c)
target_link_libraries(process_host PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_executable(process_waiting_test programs/waiting_test.cpp)
target_link_libraries(process_waiting_test PRIVATE gpumock::gtest GTest::gtest_main)
add_dependencies(unittests process_host process_waiting_test)

add_library(keeper OBJECT programs/keeper.cpp)
target_include_directories(keeper PRIVATE ${PROJECT_SOURCE_DIR})

# The keeper reaches the API as the sanitizers' client does.
function(add_work api source keeper_source)
  add_library(work_${api} MODULE programs/${source})
  target_link_libraries(work_${api} PRIVATE ${ARGN})
  add_executable(keeper_${api} ../sanitizers/programs/${keeper_source})
  target_compile_options(keeper_${api} PRIVATE -Wno-unused-parameter)
  target_link_libraries(keeper_${api} PRIVATE keeper Threads::Threads ${ARGN})
  add_dependencies(unittests work_${api} keeper_${api})
endfunction()

add_work(opencl opencl.c opencl.c gpumock_whole_opencl ${GPUMOCK_OPENCL_LOADER})
add_executable(retainer programs/retainer.cpp)
target_link_libraries(retainer PRIVATE gpumock_whole_opencl ${GPUMOCK_OPENCL_LOADER})
target_compile_options(retainer PRIVATE -g)
add_executable(limits_opencl programs/limits.c)
target_link_libraries(limits_opencl PRIVATE gpumock_whole_opencl ${GPUMOCK_OPENCL_LOADER})
add_dependencies(unittests limits_opencl retainer)
if(TARGET mock_cuda)
  add_executable(limits_cuda programs/limits.c)
  target_compile_definitions(limits_cuda PRIVATE WORK_ON_CUDA)
  target_link_libraries(limits_cuda PRIVATE gpumock::cuda)
  add_dependencies(unittests limits_cuda)
  add_work(cuda cuda.c cuda.c gpumock::cuda)
endif()
if(TARGET mock_cudart)
  add_work(cudart streams.c cudart_or_hip.c gpumock::cudart)
endif()
if(TARGET mock_hip)
  add_work(hip streams.c cudart_or_hip.c gpumock::hip)
  target_compile_definitions(work_hip PRIVATE WORK_ON_HIP)
endif()
find_library(GPUMOCK_ZE_LOADER ze_loader)
if(TARGET mock_level_zero AND GPUMOCK_ZE_LOADER)
  add_work(level_zero level_zero.c level_zero.c
    gpumock_level_zero_headers ${GPUMOCK_ZE_LOADER})
endif()

include(../support/Pytest.cmake)
foreach(subject Baseline Children Ci Kept Limits Paths Repeats Signals Stops Suppressions Unloading)
  string(TOLOWER test_${subject}.py file)
  gpumock_pytest(Process.${subject} pty ${file})
endforeach()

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

function(add_work api source)
  add_library(work_${api} MODULE programs/${source})
  target_link_libraries(work_${api} PRIVATE ${ARGN})
  add_dependencies(unittests work_${api})
endfunction()

add_work(opencl opencl.c gpumock_whole_opencl ${GPUMOCK_OPENCL_LOADER})
if(TARGET mock_cuda)
  add_work(cuda cuda.c gpumock::cuda)
endif()
if(TARGET mock_cudart)
  add_work(cudart streams.c gpumock::cudart)
endif()
if(TARGET mock_hip)
  add_work(hip streams.c gpumock::hip)
  target_compile_definitions(work_hip PRIVATE WORK_ON_HIP)
endif()
find_library(GPUMOCK_ZE_LOADER ze_loader)
if(TARGET mock_level_zero AND GPUMOCK_ZE_LOADER)
  add_work(level_zero level_zero.c gpumock_level_zero_headers ${GPUMOCK_ZE_LOADER})
endif()

include(../support/Pytest.cmake)
foreach(subject Children Paths Repeats Signals Unloading)
  string(TOLOWER test_${subject}.py file)
  gpumock_pytest(Process.${subject} pty ${file})
endforeach()

# Programs that know nothing of gpumock, for the tests to run under it.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(scenario_library SHARED library.cpp)
add_library(plugin MODULE library.cpp)
add_executable(scenario scenario.cpp)
add_executable(pipeline pipeline.c)
foreach(target scenario_library plugin scenario pipeline)
  target_link_libraries(${target} PRIVATE gpumock_whole_opencl ${GPUMOCK_OPENCL_LOADER})
endforeach()
target_link_libraries(scenario PRIVATE scenario_library)

add_executable(plugin_host plugin_host.cpp)
target_link_libraries(plugin_host PRIVATE ${CMAKE_DL_LIBS})

# It must not link core or a fake: their folder on its search path would hide the machine's drivers.
add_executable(gpumock_probe answers.cpp cudart.cpp library.cpp main.cpp section.cpp)
set_target_properties(gpumock_probe PROPERTIES
  OUTPUT_NAME gpumock-probe RUNTIME_OUTPUT_DIRECTORY ${GPUMOCK_FAKES_DIR})
gpumock_set_search_path(gpumock_probe)
target_include_directories(gpumock_probe PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(gpumock_probe PRIVATE ${GPUMOCK_FMT} nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
# It asks each question once, so there is nothing to optimise.
target_compile_options(gpumock_probe PRIVATE -O0)
add_dependencies(gpumock gpumock_probe)
if(GPUMOCK_INSTALL)
  install(TARGETS gpumock_probe DESTINATION ${GPUMOCK_INSTALL_FAKES_DIR})
endif()

get_property(built_fakes GLOBAL PROPERTY GPUMOCK_BUILT_FAKES)
function(probe_api api headers)
  if(mock_${api} IN_LIST built_fakes)
    string(TOUPPER ${api} name)
    target_compile_definitions(gpumock_probe PRIVATE GPUMOCK_PROBES_${name})
    target_link_libraries(gpumock_probe PRIVATE ${headers})
    target_sources(gpumock_probe PRIVATE ${api}.cpp ${ARGN})
  endif()
endfunction()

probe_api(opencl gpumock_whole_opencl
  opencl_queries.cpp opencl_recorder.cpp ../mock_opencl/image_format.cpp)
probe_api(cuda gpumock_cuda_headers nvml.cpp)
probe_api(level_zero gpumock_level_zero_headers)
probe_api(hip gpumock_hip_headers)

# The runtime depends on nothing else here, so it also builds alone: cmake -S runtime -B build-runtime
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.22)
  project(gpumock_runtime LANGUAGES CXX)
endif()
find_package(Threads REQUIRED)
if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.10 REQUIRED)
endif()

# CUDA and HIP (src/streams) need no header, and are always there.
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp src/streams/*.cpp)
add_library(gpumock_runtime STATIC ${sources})
add_library(gpumock::runtime ALIAS gpumock_runtime)
set_target_properties(gpumock_runtime PROPERTIES EXPORT_NAME runtime POSITION_INDEPENDENT_CODE ON)

target_compile_features(gpumock_runtime PUBLIC cxx_std_20)
target_include_directories(gpumock_runtime
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE src)
target_link_libraries(gpumock_runtime PRIVATE Threads::Threads nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

# A back end takes headers alone: its driver is opened at run time.
function(gpumock_runtime_back_end folder header)
  string(TOUPPER ${folder} name)
  find_path(GPUMOCK_RT_${name}_INCLUDE_DIR ${header})
  if(NOT GPUMOCK_RT_${name}_INCLUDE_DIR)
    message(STATUS "No ${header}: leaving out the runtime's ${folder} back end")
    return()
  endif()
  file(GLOB sources CONFIGURE_DEPENDS src/${folder}/*.cpp)
  target_sources(gpumock_runtime PRIVATE ${sources})
  target_include_directories(gpumock_runtime SYSTEM
    PUBLIC $<BUILD_INTERFACE:${GPUMOCK_RT_${name}_INCLUDE_DIR}>)
  target_compile_definitions(gpumock_runtime PUBLIC GPUMOCK_RT_HAS_${name})
endfunction()

gpumock_runtime_back_end(opencl CL/cl.h)
gpumock_runtime_back_end(level_zero level_zero/ze_api.h)
# Makes it a compile error to use what an OpenCL 1.2 driver lacks.
target_compile_definitions(gpumock_runtime PRIVATE CL_TARGET_OPENCL_VERSION=120)
# Position-independent code could otherwise inline none of the runtime's own functions.
target_compile_options(gpumock_runtime PRIVATE -fno-semantic-interposition)

add_library(gpumock_runtime STATIC
  src/buffer.cpp
  src/context.cpp
  src/device.cpp
  src/driver.cpp
  src/error.cpp
  src/event.cpp
  src/object.cpp
  src/program.cpp
  src/queue.cpp
  src/opencl/device.cpp
  src/opencl/driver.cpp
  src/opencl/errors.cpp
  src/opencl/interop.cpp
  src/opencl/loader.cpp
  src/opencl/program.cpp
  src/opencl/queue.cpp)
add_library(gpumock::runtime ALIAS gpumock_runtime)
set_target_properties(gpumock_runtime PROPERTIES EXPORT_NAME runtime)

target_compile_features(gpumock_runtime PUBLIC cxx_std_20)
target_include_directories(gpumock_runtime
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE src)
# Makes it a compile error to use what an OpenCL 1.2 driver lacks.
target_compile_definitions(gpumock_runtime PRIVATE CL_TARGET_OPENCL_VERSION=120)
# Headers alone: the drivers' libraries are opened at run time.
target_link_libraries(gpumock_runtime
  PUBLIC $<BUILD_INTERFACE:gpumock_opencl_headers>
  PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

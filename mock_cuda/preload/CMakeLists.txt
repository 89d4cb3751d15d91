# The jump that it writes is this processor's.
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  message(STATUS "Not x86-64: leaving out the library that redirects NVIDIA's CUDA runtime")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
gpumock_add_fake(library cuda_preload SOURCES ${sources}
  EXPORTS __gmon_start__ __asan_default_options gpumock_finds_nvidias_runtime)
# It is in every process of a run, so it must bring no C++ or sanitizer library along.
target_compile_options(${library} PRIVATE -O2 -fno-exceptions -fno-sanitize=all)
target_link_options(${library} PRIVATE -fno-sanitize=all LINKER:--as-needed)
target_include_directories(${library} PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(${library} PRIVATE ${CMAKE_DL_LIBS})

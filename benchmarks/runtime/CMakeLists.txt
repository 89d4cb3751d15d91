if(NOT TARGET gpumock_cuda_headers)
  message(STATUS "No cuda.h: leaving out the runtime's benchmark")
  return()
endif()

add_executable(runtime_overhead overhead.cpp)
target_link_libraries(runtime_overhead PRIVATE gpumock::runtime gpumock_cuda_headers ${CMAKE_DL_LIBS})

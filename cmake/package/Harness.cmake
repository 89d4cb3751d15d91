# gpumock::gtest is compiled in the build that uses it, since GoogleTest has no stable ABI. It reaches
# core only through control.h, so a test binary depends on no C++ ABI of gpumock's either.
include_guard(GLOBAL)
cmake_policy(VERSION 3.22)
include(${CMAKE_CURRENT_LIST_DIR}/CudaLinking.cmake)

# The harness's headers need C++20, and cxx_std_20 says nothing of CUDA and HIP sources that have a
# standard of their own. cuda_std_20 would be an error with CMake before 3.25.2, or an older nvcc.
function(gpumock_raise_device_standards folder)
  get_directory_property(nvcc DIRECTORY ${folder} DEFINITION CMAKE_CUDA_COMPILER_VERSION)
  if(nvcc VERSION_GREATER_EQUAL 12 AND CMAKE_VERSION VERSION_LESS 3.25.2)
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
  endif()
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(language CUDA HIP)
    get_directory_property(flag DIRECTORY ${folder}
      DEFINITION CMAKE_${language}20_STANDARD_COMPILE_OPTION)
    foreach(target IN LISTS targets)
      get_property(standard TARGET ${target} PROPERTY ${language}_STANDARD)
      if(flag AND standard MATCHES "^(98|03|1.)$")
        gpumock_linked_items(items ${target})
        if("${items}" MATCHES "(^|;)gpumock(::|_)gtest(;|$)")
          set_property(TARGET ${target} PROPERTY ${language}_STANDARD 20)
        endif()
      endif()
    endforeach()
  endforeach()
  get_directory_property(subfolders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(subfolder IN LISTS subfolders)
    gpumock_raise_device_standards(${subfolder})
  endforeach()
endfunction()

# ROOT is the folder that has harness/gtest.
function(gpumock_add_harness root)
  file(GLOB sources CONFIGURE_DEPENDS ${root}/harness/gtest/*.cpp)
  add_library(gpumock_gtest STATIC EXCLUDE_FROM_ALL ${sources})
  set_target_properties(gpumock_gtest PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_features(gpumock_gtest PUBLIC cxx_std_20)
  target_include_directories(gpumock_gtest PRIVATE ${root})
  target_link_libraries(gpumock_gtest PUBLIC gpumock::control PRIVATE ${CMAKE_DL_LIBS})
  target_link_options(gpumock_gtest INTERFACE LINKER:--undefined=gpumock_gtest_select_drivers)
  cmake_language(DEFER DIRECTORY ${CMAKE_SOURCE_DIR}
    CALL gpumock_raise_device_standards ${CMAKE_SOURCE_DIR})
endfunction()

# gpumock_bind_googletest([SEARCH])
# Gives the harness the GoogleTest that the current folder sees. SEARCH marks the last chance.
function(gpumock_bind_googletest)
  get_property(is_bound GLOBAL PROPERTY GPUMOCK_GOOGLETEST_IS_BOUND)
  if(is_bound OR NOT TARGET gpumock_gtest)
    return()
  endif()
  # Another copy's GoogleMock would not match a GoogleTest that the project has without one.
  if(ARGN AND NOT TARGET GTest::gtest AND NOT TARGET gtest)
    find_package(GTest CONFIG QUIET)
  endif()

  if(TARGET GTest::gmock)
    target_link_libraries(gpumock_gtest PUBLIC GTest::gmock)
  elseif(TARGET gmock)
    target_link_libraries(gpumock_gtest PUBLIC gmock)
  elseif(ARGN)
    # CMake prints this name in an error, but only if something links the harness.
    set(is_user "$<NOT:$<STREQUAL:$<TARGET_PROPERTY:NAME>,gpumock_gtest>>")
    target_link_libraries(gpumock_gtest INTERFACE
      $<${is_user}:gpumock::gtest_needs_GoogleTest_with_GoogleMock>)
    message(STATUS "No GoogleTest with GoogleMock (libgmock-dev): leaving out gpumock::gtest")
  else()
    return()
  endif()
  set_property(GLOBAL PROPERTY GPUMOCK_GOOGLETEST_IS_BOUND ON)
endfunction()

# A project may bring its GoogleTest after gpumock, and one found earlier would clash with it.
function(gpumock_bind_googletest_after folder)
  cmake_language(DEFER DIRECTORY ${folder} CALL gpumock_bind_googletest)
  cmake_language(DEFER DIRECTORY ${CMAKE_SOURCE_DIR} CALL gpumock_bind_googletest SEARCH)
endfunction()

include(${PROJECT_SOURCE_DIR}/cmake/HipCodeObject.cmake)

gpumock_unit_tests(hip_tests LIBRARIES mock_hip ${CMAKE_DL_LIBS})
# The tests ignore the codes of the mistakes that they make on purpose, and use deprecated calls.
target_compile_options(hip_tests PRIVATE -Wno-unused-result -Wno-unused-value -Wno-deprecated-declarations)

gpumock_hip_code_object(hip_tests HIP_BUNDLE inputs/kernels.hip --offload-arch=gfx1030)
gpumock_hip_code_object(hip_tests HIP_ELF inputs/kernels.hip --no-gpu-bundle-output)
gpumock_hip_code_object(hip_tests HIP_EMBEDDING inputs/kernels.hip -Xclang -fembed-bitcode=all)

# Bitcode needs no device library, so these can use HIP's own headers.
set(portable ${CMAKE_CURRENT_SOURCE_DIR}/inputs/portable.hip)
target_compile_definitions(hip_tests PRIVATE HIP_PORTABLE_SOURCE="${portable}")
foreach(version 15 19)
  find_program(GPUMOCK_CLANG_${version} clang++-${version})
  set(output "")
  if(GPUMOCK_CLANG_${version})
    set(output ${CMAKE_CURRENT_BINARY_DIR}/portable_${version}.bc)
    add_custom_command(OUTPUT ${output} DEPENDS ${portable} VERBATIM
      COMMAND ${GPUMOCK_CLANG_${version}} -x hip -std=c++17 --offload-arch=gfx90a --cuda-device-only
        -nogpulib --rocm-path=${GPUMOCK_HIP_INCLUDE_DIR}/.. --hip-version=5.2 -w -g
        -O2 -Xclang -disable-llvm-passes -emit-llvm --no-gpu-bundle-output -c ${portable} -o ${output})
    target_sources(hip_tests PRIVATE ${output})
  endif()
  target_compile_definitions(hip_tests PRIVATE HIP_BITCODE_${version}="${output}")
endforeach()

find_library(GPUMOCK_REAL_HIP libamdhip64.so.5)
target_compile_definitions(hip_tests PRIVATE
  REAL_HIP="$<$<BOOL:${GPUMOCK_REAL_HIP}>:${GPUMOCK_REAL_HIP}>")

if(NOT GPUMOCK_HIP_CLANG_WORKS)
  target_compile_definitions(hip_tests PRIVATE HIP_PROGRAM="")
  return()
endif()
set(source ${CMAKE_CURRENT_SOURCE_DIR}/inputs/chevrons.hip)
add_custom_command(OUTPUT chevrons.o
  COMMAND ${GPUMOCK_HIP_CLANG} ${GPUMOCK_HIP_FLAGS} --offload-arch=gfx90a -fPIC -D__HIP_PLATFORM_AMD__
    -idirafter ${GPUMOCK_HIP_INCLUDE_DIR} -c ${source} -o chevrons.o
  DEPENDS ${source} VERBATIM)
# By itself it finds the system's libamdhip64, or none.
add_executable(hip_chevrons chevrons.o)
set_target_properties(hip_chevrons PROPERTIES LINKER_LANGUAGE CXX SKIP_BUILD_RPATH ON)
target_link_libraries(hip_chevrons PRIVATE mock_hip)
target_link_options(hip_chevrons PRIVATE LINKER:-rpath-link,${GPUMOCK_FAKES_DIR})
target_compile_definitions(hip_tests PRIVATE HIP_PROGRAM="$<TARGET_FILE:hip_chevrons>")
add_dependencies(unittests hip_chevrons)

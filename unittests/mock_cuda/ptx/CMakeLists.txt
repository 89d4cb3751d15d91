# Kernels compute on the fake what they did on a real GPU.
gpumock_unit_tests(cuda_kernel_tests LIBRARIES mock_cuda)

find_program(GPUMOCK_CUDA_CLANG NAMES clang++-15 clang++)
set(clang_ptx ${CMAKE_CURRENT_BINARY_DIR}/for_clang.ptx.O)
target_compile_definitions(cuda_kernel_tests PRIVATE CLANG_PTX="$<$<BOOL:${GPUMOCK_CUDA_CLANG}>:${clang_ptx}>")
if(GPUMOCK_CUDA_CLANG)
  foreach(level 0 2)
    add_custom_command(OUTPUT ${clang_ptx}${level}
      COMMAND ${GPUMOCK_CUDA_CLANG} -w -O${level} -S --cuda-device-only --cuda-gpu-arch=sm_70 -nocudainc -nocudalib
        -Xclang -target-feature -Xclang +ptx63 ${CMAKE_CURRENT_SOURCE_DIR}/programs/for_clang.cu -o ${clang_ptx}${level}
      DEPENDS programs/for_clang.cu VERBATIM)
  endforeach()
  add_custom_target(clang_ptx DEPENDS ${clang_ptx}0 ${clang_ptx}2)
  add_dependencies(unittests clang_ptx)
endif()

find_package(Python3 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  message(STATUS "No Python: the comparisons of kernels with a real GPU will skip")
  return()
endif()

set(python ${Python3_EXECUTABLE} -B)
set(compare gpumock run --strict --cache ${CMAKE_CURRENT_BINARY_DIR}/cache --
  ${python} ${CMAKE_CURRENT_SOURCE_DIR}/compare.py)
add_test(NAME Ptx.Instructions COMMAND ${compare})
add_test(NAME Ptx.OptimisedInstructions COMMAND ${compare} --part 0/23 --repeat 0.05)
add_test(NAME Ptx.Textures COMMAND gpumock run --cache ${CMAKE_CURRENT_BINARY_DIR}/cache --
  ${python} ${CMAKE_CURRENT_SOURCE_DIR}/textures.py)
add_test(NAME Ptx.Mutants COMMAND gpumock run --stacks off --cache ${CMAKE_CURRENT_BINARY_DIR}/cache --
  ${python} ${CMAKE_CURRENT_SOURCE_DIR}/mutants.py 1 500)
set_tests_properties(Ptx.Mutants PROPERTIES PASS_REGULAR_EXPRESSION "survived"
  FAIL_REGULAR_EXPRESSION "killed by|makes invalid code")

if(NOT GPUMOCK_NVCC OR NOT TARGET mock_cudart)
  message(STATUS "No nvcc: the tests of kernels that it compiles will skip")
  return()
endif()

add_test(NAME Ptx.RandomKernels COMMAND ${compare} --nvcc ${GPUMOCK_NVCC} --random 3000 --part 0/30)
add_test(NAME Ptx.OptimisedRandomKernels
  COMMAND ${compare} --nvcc ${GPUMOCK_NVCC} --random 3000 --part 1/300 --repeat 0.4)

function(add_cuda_program name)
  cmake_parse_arguments(PARSE_ARGV 1 the "" "" "FILES;FLAGS")
  list(TRANSFORM the_FILES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/programs/)
  add_custom_command(OUTPUT ${name} COMMAND ${GPUMOCK_NVCC} ${the_FLAGS} ${the_FILES} -o ${name}
    DEPENDS ${the_FILES} programs/cases.cuh VERBATIM)
  set(programs ${programs} ${CMAKE_CURRENT_BINARY_DIR}/${name} PARENT_SCOPE)
endfunction()

add_cuda_program(whole FILES main.cu correct.cu mistakes.cu sharing.cu FLAGS -arch=sm_90 -lineinfo)
add_cuda_program(linked_for_older_gpu FILES main.cu linked.cu FLAGS -rdc=true)
add_cuda_program(linked_for_this_gpu FILES main.cu linked.cu children.cu FLAGS -rdc=true -arch=sm_90)
add_custom_target(ptx_programs ALL DEPENDS ${programs})
add_test(NAME Ptx.Programs
  COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/programs.py $<TARGET_FILE:gpumock> ${programs})

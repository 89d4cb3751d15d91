# Compiles HIP device code at build time, for tests. It takes clang and lld, but no ROCm.
include_guard(GLOBAL)

find_program(GPUMOCK_HIP_CLANG NAMES clang clang-19 clang-18 clang-17 clang-16 clang-15 clang-14)

# Without ROCm's headers and device library, these keywords and clang's __builtin_amdgcn_* are all
# that a source has.
set(GPUMOCK_HIP_FLAGS -x hip -nogpuinc -nogpulib -O1 CACHE INTERNAL "")
set(GPUMOCK_HIP_KEYWORDS
  "-D__global__=__attribute__((global))" "-D__device__=__attribute__((device))"
  "-D__shared__=__attribute__((shared))" "-D__constant__=__attribute__((constant))" CACHE INTERNAL "")

if(GPUMOCK_HIP_CLANG AND NOT GPUMOCK_HIP_CLANG_WORKS)
  set(probe ${CMAKE_BINARY_DIR}/CMakeFiles/probe.hip)
  file(WRITE ${probe} "__global__ void probe() {}\n")
  execute_process(RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET
    COMMAND ${GPUMOCK_HIP_CLANG} ${GPUMOCK_HIP_FLAGS} ${GPUMOCK_HIP_KEYWORDS} --cuda-device-only
      --offload-arch=gfx90a ${probe} -o ${probe}.co)
  if(status EQUAL 0)
    set(GPUMOCK_HIP_CLANG_WORKS TRUE CACHE INTERNAL "")
  endif()
endif()

# gpumock_hip_code_object(TARGET MACRO SOURCE [CLANG_OPTION...])
# Defines MACRO in TARGET's sources as the path of the compiled SOURCE, or as "" without the tools,
# in which case a test must skip. The file is an offload bundle for gfx90a, the device of the
# default profile. --offload-arch=... adds a device, and --no-gpu-bundle-output gives the bare ELF.
function(gpumock_hip_code_object target macro source)
  if(NOT GPUMOCK_HIP_CLANG_WORKS)
    message(STATUS "No clang with lld and the AMDGPU target: tests of ${source} will skip")
    target_compile_definitions(${target} PRIVATE ${macro}="")
    return()
  endif()
  get_filename_component(source ${source} ABSOLUTE)
  string(TOLOWER ${macro} name)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.co)
  add_custom_command(OUTPUT ${output}
    COMMAND ${GPUMOCK_HIP_CLANG} ${GPUMOCK_HIP_FLAGS} ${GPUMOCK_HIP_KEYWORDS} --cuda-device-only
      --offload-arch=gfx90a ${ARGN} ${source} -o ${output}
    DEPENDS ${source} VERBATIM)
  target_sources(${target} PRIVATE ${output})
  target_compile_definitions(${target} PRIVATE ${macro}="${output}")
endfunction()

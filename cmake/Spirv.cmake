# Compiles OpenCL C to SPIR-V at build time, for tests.
include_guard(GLOBAL)

# The translator reads the bitcode of its own LLVM version only.
find_program(GPUMOCK_SPIRV_COMPILER clang-${GPUMOCK_LLVM_MAJOR})

# gpumock_spirv(TARGET MACRO SOURCE [CLANG_OPTION...])
# Defines MACRO in TARGET's sources as the path of the compiled SOURCE, or as "" without the tools,
# in which case a test must skip.
function(gpumock_spirv target macro source)
  if(NOT GPUMOCK_SPIRV_TRANSLATOR OR NOT GPUMOCK_SPIRV_COMPILER)
    message(STATUS "No clang-${GPUMOCK_LLVM_MAJOR}: tests of ${source} will skip")
    target_compile_definitions(${target} PRIVATE ${macro}="")
    return()
  endif()
  get_filename_component(source ${source} ABSOLUTE)
  string(TOLOWER ${macro} name)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(OUTPUT ${output}.spv
    COMMAND ${GPUMOCK_SPIRV_COMPILER} -c -x cl -cl-std=CL2.0 -target spir64 -emit-llvm -O0
      -fno-discard-value-names -cl-kernel-arg-info ${ARGN} ${source} -o ${output}.bc
    COMMAND ${GPUMOCK_SPIRV_TRANSLATOR} --preserve-ocl-kernel-arg-type-metadata-through-string
      ${output}.bc -o ${output}.spv
    DEPENDS ${source} BYPRODUCTS ${output}.bc VERBATIM)
  target_sources(${target} PRIVATE ${output}.spv)
  target_compile_definitions(${target} PRIVATE ${macro}="${output}.spv")
endfunction()

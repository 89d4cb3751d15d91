# A SYCL program on the real DPC++ runtime. That is large, so these tests are opt-in.
set(GPUMOCK_DPCPP_PREFIX "" CACHE PATH
  "A conda prefix with dpcpp_linux-64 2025.3 and level-zero 1.33.1")
if(NOT GPUMOCK_DPCPP_PREFIX)
  return()
endif()
set(icpx ${GPUMOCK_DPCPP_PREFIX}/bin/icpx)
set(libraries ${GPUMOCK_DPCPP_PREFIX}/lib)
if(NOT EXISTS ${icpx} OR NOT EXISTS ${libraries}/libze_loader.so.1)
  message(FATAL_ERROR "GPUMOCK_DPCPP_PREFIX must have bin/icpx and lib/libze_loader.so.1")
endif()

# Custom commands keep the sources out of compile_commands.json, as only icpx can read them.
set(objects "")
function(compile_with_dpcpp name)
  add_custom_command(OUTPUT ${name}.o
    COMMAND ${icpx} ${ARGN} -std=c++20 -Wall -DCL_TARGET_OPENCL_VERSION=300
      -isystem ${GPUMOCK_DPCPP_PREFIX}/include -idirafter ${GPUMOCK_LEVEL_ZERO_INCLUDE_DIR}
      -c ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp -o ${name}.o
    DEPENDS ${name}.cpp scenario.hpp VERBATIM)
  set(objects ${objects} ${name}.o PARENT_SCOPE)
endfunction()

foreach(name memory globals execution kernels)
  compile_with_dpcpp(${name} -fsycl -O1 -Xarch_host -O0 -Xarch_host -gline-tables-only)
endforeach()
# A debug build, whose reports must name a line of its kernel.
compile_with_dpcpp(mistakes -fsycl -O0 -g)
# These have no kernels, and compile twice as fast without the device's pass.
foreach(name main interop)
  compile_with_dpcpp(${name} -O0 -gline-tables-only -DSYCL_DISABLE_FSYCL_SYCLHPP_WARNING)
endforeach()
set(client ${CMAKE_CURRENT_BINARY_DIR}/sycl_client)
add_custom_command(OUTPUT ${client}
  COMMAND ${icpx} -fsycl -fsycl-device-code-split=per_source -O1 ${objects} -o ${client}
    ${libraries}/libze_loader.so.1 ${libraries}/libOpenCL.so -Wl,-rpath,${libraries}
  DEPENDS ${objects} VERBATIM)
add_custom_target(sycl_clients ALL DEPENDS ${client})

set(level_zero ONEAPI_DEVICE_SELECTOR=level_zero:gpu)
set(V1_environment ${level_zero} SYCL_UR_USE_LEVEL_ZERO_V2=0)
set(V1Batched_environment ${V1_environment} UR_L0_USE_IMMEDIATE_COMMANDLISTS=0)
set(V1Unpooled_environment ${V1_environment} UR_L0_DISABLE_USM_ALLOCATOR=1)
set(V2_environment ${level_zero} SYCL_UR_USE_LEVEL_ZERO_V2=1)
set(V2Unpooled_environment ${V2_environment} UR_L0_DISABLE_USM_ALLOCATOR=1)
set(OpenCL_environment ONEAPI_DEVICE_SELECTOR=opencl:gpu)
set(suppressed --suppress ${PROJECT_SOURCE_DIR}/suppressions/dpcpp.supp)
set(OpenCL_options ${suppressed})

# These meet faults of DPC++'s own, which docs/dpcpp.md lists.
set(V1_left_out -two_devices)
set(V1Batched_left_out ${V1_left_out})
set(V1Unpooled_left_out ${V1_left_out} -specialization_constants)
set(V2_left_out -barriers -without_events -sub_devices -graph_with_native_command)
set(V2Unpooled_left_out ${V2_left_out})

# The program checks its own results, and any finding fails the run.
function(add_sycl_test name backend schedule)
  add_test(NAME ${name} COMMAND gpumock run --strict --devices 2 --schedule ${schedule}
    ${${backend}_options} -- ${client} ${ARGN})
  set_tests_properties(${name} PROPERTIES
    LABELS clients TIMEOUT 120 ENVIRONMENT "${${backend}_environment}")
endfunction()

function(add_sycl_mistake scenario report)
  foreach(backend ${ARGN})
    add_sycl_test(SyclMistakes.${backend}.${scenario} ${backend} eager ${scenario})
    set_tests_properties(SyclMistakes.${backend}.${scenario} PROPERTIES
      PASS_REGULAR_EXPRESSION "gpumock: ${report}")
  endforeach()
endfunction()

foreach(backend V1 V1Batched V1Unpooled V2 V2Unpooled OpenCL)
  foreach(schedule eager lazy random)
    add_sycl_test(SyclClients.${backend}.${schedule} ${backend} ${schedule} ${${backend}_left_out})
  endforeach()
endforeach()

set(V1Suppressed_environment ${V1_environment})
set(V1Suppressed_options ${suppressed})
foreach(schedule eager lazy random)
  add_sycl_test(SyclClients.V1TwoDevices.${schedule} V1Suppressed ${schedule} two_devices)
endforeach()

add_sycl_mistake(missing_dependency "error: race" V1 V2 OpenCL)
add_sycl_mistake(early_reuse "error: host-memory-changed" V1 V2 OpenCL)
add_sycl_mistake(forgotten_free "error: leak: [A-Za-z]*Alloc" V1Unpooled V2Unpooled OpenCL)
# A stale copy of its address may make a lost event look kept, which --strict reports too.
add_sycl_mistake(forgotten_event
  "error: (leak|kept-at-exit): [^\n]*event[^\n]*\n[^\n]*forgotten_event" V1Suppressed OpenCL)
add_sycl_mistake(forgotten_context "error: leak: [^\n]*\n[^\n]*forgotten_context" V1Suppressed OpenCL)
add_sycl_mistake(overrun "error: out-of-bounds" V1Unpooled V2Unpooled OpenCL)
add_sycl_mistake(kernel_overrun
  "error: out-of-bounds: [^\n]*work-item 255 [^\n]* writes 4 bytes at offset 1024 [^\n]*\n[^\n]*mistakes.cpp:39\n"
  V1Unpooled V2Unpooled OpenCL)
add_sycl_mistake(barriers "error: race" V2)

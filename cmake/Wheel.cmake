# What a wheel has beyond the installed tree: the files that auditwheel cannot discover, or must not
# rename. Only build_wheel.py installs this component, and engine/toolchain.hpp has the same names.
set(bundled ${GPUMOCK_INSTALL_FAKES_DIR}/bundled)
set(in_wheel_only COMPONENT gpumock_bundled EXCLUDE_FROM_ALL)
# From which build_wheel.py finds their licences.
set(bundled_list ${PROJECT_BINARY_DIR}/bundled_files.txt)
file(WRITE ${bundled_list} "")

# gpumock_bundle(FILES|PROGRAMS FILE NAME)
function(gpumock_bundle kind file name)
  file(REAL_PATH ${file} file)
  install(${kind} ${file} DESTINATION ${bundled} RENAME ${name} ${in_wheel_only})
  file(APPEND ${bundled_list} "${file}\n")
endfunction()

# These keep their sonames, so that a process which has the same version of LLVM, as PoCL's may,
# shares one copy. A renamed copy would register its options with the other, and abort.
gpumock_bundle(FILES ${GPUMOCK_LLVM_LIBRARY} libLLVM-${GPUMOCK_LLVM_MAJOR}.so.1)
if(TARGET gpumock_clang)
  gpumock_bundle(FILES ${GPUMOCK_CLANG_LIBRARY} libclang-cpp.so.${GPUMOCK_LLVM_MAJOR})
  install(DIRECTORY ${GPUMOCK_CLANG_RESOURCE_DIR}/include DESTINATION ${bundled}/clang ${in_wheel_only})
endif()
gpumock_bundle(PROGRAMS ${GPUMOCK_SPIRV_TRANSLATOR} llvm-spirv)
gpumock_bundle(FILES ${GPUMOCK_LIBCLC} libclc.bc)

# Core opens it by this name, and falls back on a slower unwinder without it.
find_library(GPUMOCK_LIBUNWIND libunwind.so.8)
if(GPUMOCK_LIBUNWIND)
  gpumock_bundle(FILES ${GPUMOCK_LIBUNWIND} libunwind.so.8)
endif()

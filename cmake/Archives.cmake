# The .tar.gz and .deb that `cpack` makes. Either may be unpacked anywhere.
set(CPACK_GENERATOR TGZ)
find_program(GPUMOCK_SHLIBDEPS dpkg-shlibdeps)
if(GPUMOCK_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_FILE_NAME gpumock-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The gpumock authors")
set(CPACK_PACKAGE_VENDOR ${CPACK_PACKAGE_CONTACT})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/[.]git(/|$)" "^${PROJECT_SOURCE_DIR}/(build[^/]*|dist)/")
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "The fakes load in place of real drivers only under the gpumock command, or in
a test that links its harness. They name each mistake with its source lines.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# dpkg-shlibdeps cannot see what is opened with dlopen, started as a program or read as data, and it
# does not always name libLLVM's package.
set(depends libunwind8 libllvm${GPUMOCK_LLVM_MAJOR} libclc-${GPUMOCK_LLVM_MAJOR} llvm-spirv-${GPUMOCK_LLVM_MAJOR})
# For the CMake package, the harness and the headers, which `gpumock run` does without.
set(recommends "cmake (>= 3.22)" "g++ | c++-compiler" libgmock-dev)
set(suggests catch2 pkgconf python3-pytest)
if(TARGET gpumock_clang)
  list(APPEND depends libclang-common-${GPUMOCK_LLVM_MAJOR}-dev)
endif()
# Two fakes can be reached only through their loaders.
if("mock_opencl" IN_LIST built_fakes)
  list(APPEND depends "ocl-icd-libopencl1 | libopencl1")
  list(APPEND recommends "ocl-icd-opencl-dev | opencl-dev")
endif()
if("mock_level_zero" IN_LIST built_fakes)
  list(APPEND depends libze1)
  list(APPEND recommends libze-dev)
endif()
# hiprtc reads its headers. It is not installed unasked, since it brings AMD's driver.
if("mock_hip" IN_LIST built_fakes)
  list(APPEND suggests libamdhip64-dev)
endif()
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
list(JOIN recommends ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
list(JOIN suggests ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)

include(CPack)

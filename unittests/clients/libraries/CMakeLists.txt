# Packaged OpenCL libraries, unmodified. They are slow, so these tests are opt-in.
option(GPUMOCK_OPENCL_CLIENTS "Add the tests that run packaged OpenCL libraries" OFF)
if(NOT GPUMOCK_OPENCL_CLIENTS)
  return()
endif()

# The arguments are those of `gpumock run`. Not all of these programs put their verdict in their
# exit status, so a test goes by `last_words`, and by the lack of findings and of failed checks.
function(add_opencl_client name last_words)
  add_test(NAME OpenClClients.${name} COMMAND gpumock run ${ARGN})
  set_tests_properties(OpenClClients.${name} PROPERTIES LABELS clients TIMEOUT 600
    PASS_REGULAR_EXPRESSION "${last_words}"
    FAIL_REGULAR_EXPRESSION "gpumock: (error|warning|summary: [1-9]|the program was killed)|[1-9][0-9]* test.s. failed"
    ENVIRONMENT PYOPENCL_TEST=gpumock)
endfunction()

function(leave_out client package)
  message(STATUS "${package} is not installed: leaving out the tests of ${client}")
endfunction()

find_program(GPUMOCK_CLPEAK clpeak)
if(GPUMOCK_CLPEAK)
  # Its other tests are sized to keep a GPU busy.
  add_opencl_client(Clpeak "Kernel launch latency : [0-9.]+ us"
    --profile ${CMAKE_CURRENT_SOURCE_DIR}/small_memory.json --
    ${GPUMOCK_CLPEAK} --transfer-bandwidth --kernel-latency)
else()
  leave_out(clpeak clpeak)
endif()

find_program(GPUMOCK_CLBLAST_TEST clblast_test_xaxpy)
if(GPUMOCK_CLBLAST_TEST)
  get_filename_component(clblast_folder ${GPUMOCK_CLBLAST_TEST} DIRECTORY)
  foreach(routine xaxpy xdot xger xomatcopy xsyrk xtrsv)
    add_opencl_client(ClBlast.${routine} "Completed all test-cases.* [1-9][0-9]* test.s. passed"
      --schedule lazy -- ${clblast_folder}/clblast_test_${routine} -q)
  endforeach()
  # In half precision, CLBlast uploads these factors as halves, and its kernel reads them as floats.
  add_opencl_client(ClBlast.xaxpybatched
    "error: out-of-bounds: [^\n]*arg_alphas.*summary: 1 error"
    --schedule lazy -- ${clblast_folder}/clblast_test_xaxpybatched -q)
  set_tests_properties(OpenClClients.ClBlast.xaxpybatched PROPERTIES
    FAIL_REGULAR_EXPRESSION "[1-9][0-9]* test.s. failed.*HAXPYBATCHED")
else()
  leave_out(CLBlast clblast-tests)
endif()

find_program(GPUMOCK_CLFFT_CLIENT clFFT-client)
if(GPUMOCK_CLFFT_CLIENT)
  function(add_clfft_client name)
    add_opencl_client(ClFft.${name} "Internal Client Test [*]+PASS"
      --schedule lazy -- ${GPUMOCK_CLFFT_CLIENT} ${ARGN})
  endfunction()
  add_clfft_client(OneKernel -x 1024)
  add_clfft_client(ManyKernels -x 1048576)
  add_clfft_client(RealToHermitian -x 60 -y 64 --outPlace --inLayout 5 --outLayout 3)
  add_clfft_client(PlanarDoubles -x 16 -y 27 -z 25 --double --inv --inLayout 2 --outLayout 2)
else()
  leave_out(clFFT clfft-client)
endif()

find_path(GPUMOCK_BOOST_COMPUTE_INCLUDE boost/compute.hpp)
if(GPUMOCK_BOOST_COMPUTE_INCLUDE)
  add_executable(boost_compute_client boost_compute_client.cpp)
  target_include_directories(boost_compute_client SYSTEM PRIVATE ${GPUMOCK_BOOST_COMPUTE_INCLUDE})
  target_link_libraries(boost_compute_client PRIVATE gpumock_whole_opencl ${GPUMOCK_OPENCL_LOADER})
  foreach(schedule eager lazy random)
    add_opencl_client(BoostCompute.${schedule} "the results are right"
      --schedule ${schedule} -- $<TARGET_FILE:boost_compute_client>)
  endforeach()
else()
  leave_out(Boost.Compute libboost-dev)
endif()

find_path(GPUMOCK_PYOPENCL_TESTS test_wrapper.py PATHS /usr/share/doc/python-pyopencl-doc/examples)
if(GPUMOCK_PYOPENCL_TESTS)
  # pytest hides what a test prints, findings included, so only gpumock's summary counts: the tests
  # of error codes raise warnings.
  function(add_pyopencl_client name last_words)
    add_opencl_client(PyOpenCl.${name} "${last_words}" --schedule lazy
      --suppress ${CMAKE_CURRENT_SOURCE_DIR}/pyopencl.supp --
      /usr/bin/python3 -B -m pytest -p no:cacheprovider -q --tb=no ${ARGN})
    set_tests_properties(OpenClClients.PyOpenCl.${name} PROPERTIES
      WORKING_DIRECTORY ${GPUMOCK_PYOPENCL_TESTS})
  endfunction()
  # The test that is left out frees memory that is still in use.
  add_pyopencl_client(Wrapper "\n[0-9]+ passed" test_wrapper.py test_enqueue_copy.py
    -k "not coarse_grain_svm")
  add_pyopencl_client(Arrays "\n[0-9]+ passed" test_array.py)
else()
  leave_out(PyOpenCL python-pyopencl-doc)
endif()

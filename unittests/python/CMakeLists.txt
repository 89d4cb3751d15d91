# An uninstrumented Python cannot load libraries that were built with a sanitizer.
if(GPUMOCK_SANITIZE)
  return()
endif()

include(../support/Pytest.cmake)
gpumock_pytest(Pytest.Plugin ctypes -p pytest_gpumock
  test_declarations.py test_fixture.py test_sessions.py)
gpumock_pytest(Pytest.PyOpenCl pyopencl -p pytest_gpumock
  samples/test_pyopencl.py test_clients.py -k pyopencl)
if(TARGET mock_cuda)
  gpumock_pytest(Pytest.CudaBindings cuda.bindings -p pytest_gpumock
    samples/test_cuda_bindings.py test_clients.py -k cuda_bindings)
endif()

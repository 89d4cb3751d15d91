# Other people's Python packages, unmodified. They are large, so these tests are opt-in.
set(GPUMOCK_CLIENT_PYTHON "" CACHE FILEPATH
  "A Python with the packages of unittests/mock_cuda/clients/requirements.txt")
if(NOT GPUMOCK_CLIENT_PYTHON)
  return()
endif()

# The script checks the results of its copies, and any finding fails the run.
function(add_cuda_client name package script)
  execute_process(COMMAND ${GPUMOCK_CLIENT_PYTHON} -c "import importlib.metadata as m; m.version('${package}')"
    RESULT_VARIABLE missing ERROR_QUIET)
  if(missing)
    message(STATUS "${GPUMOCK_CLIENT_PYTHON} has no ${package}: leaving out ${name}")
    return()
  endif()
  add_test(NAME ${name} COMMAND gpumock run --strict --device-code skip ${ARGN} --
    ${GPUMOCK_CLIENT_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(${name} PROPERTIES LABELS clients TIMEOUT 120)
endfunction()

foreach(schedule eager lazy)
  add_cuda_client(CudaClients.Bindings.${schedule} cuda-bindings bindings_client.py --schedule ${schedule})
  add_cuda_client(CudaClients.PyCuda.${schedule} pycuda pycuda_client.py --schedule ${schedule})
endforeach()
if(TARGET mock_nvml)
  add_cuda_client(CudaClients.Pynvml nvidia-ml-py pynvml_client.py --devices 2)
endif()

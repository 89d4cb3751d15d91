# Other people's Python packages, unmodified. They are large, so these tests are opt-in.
set(GPUMOCK_CLIENT_PYTHON "" CACHE FILEPATH
  "A Python with the packages of unittests/mock_cuda/clients/requirements.txt")
# Apart, since it would take Numba's NVRTC, whose PTX is newer than the fake driver.
set(GPUMOCK_CUPY_PYTHON "" CACHE FILEPATH "A Python with pytest and cupy-cuda13x")
set(GPUMOCK_WARP_PYTHON "" CACHE FILEPATH
  "A Python with a Warp that links the shared CUDA runtime, as conda-forge's does")

set(cache ${CMAKE_CURRENT_BINARY_DIR}/cache)
set(python_path ${PROJECT_SOURCE_DIR}/python:${PROJECT_SOURCE_DIR}/examples)

# The script checks the values that it gets.
function(add_cuda_client name python package script)
  if(NOT python)
    return()
  endif()
  execute_process(COMMAND ${python} -c "import importlib.metadata as m; m.version('${package}')"
    RESULT_VARIABLE missing ERROR_QUIET)
  if(missing)
    message(STATUS "${python} has no ${package}: leaving out ${name}")
    return()
  endif()
  add_test(NAME CudaClients.${name}
    COMMAND gpumock run ${ARGN} -- ${python} -B ${script} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  # The compilers' caches must hold nothing that was built outside a run.
  set_tests_properties(CudaClients.${name} PROPERTIES LABELS clients TIMEOUT 120
    ENVIRONMENT "XDG_CACHE_HOME=${cache};CUPY_CACHE_DIR=${cache};PYTHONPATH=${python_path}")
  if(GPUMOCK_NVCC)
    get_filename_component(toolkit ${GPUMOCK_NVCC} DIRECTORY)
    set_tests_properties(CudaClients.${name} PROPERTIES
      ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${toolkit})
  endif()
endfunction()

# Any finding fails a run, but for the objects that Numba and Warp keep.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/kept.supp "kept-at-exit:*\n")
set(keeps --suppress ${CMAKE_CURRENT_BINARY_DIR}/kept.supp)
set(python "${GPUMOCK_CLIENT_PYTHON}")
foreach(schedule eager lazy)
  set(options --strict --schedule ${schedule})
  add_cuda_client(Bindings.${schedule} "${python}" cuda-bindings bindings_client.py ${options})
  add_cuda_client(PyCuda.${schedule} "${python}" pycuda pycuda_client.py ${options})
  add_cuda_client(Numba.${schedule} "${python}" numba-cuda numba_client.py ${options} ${keeps})
  add_cuda_client(Warp.${schedule} "${GPUMOCK_WARP_PYTHON}" warp-lang warp_client.py
    ${options} ${keeps})
endforeach()
set(pytest -m pytest -q -p no:cacheprovider -p pytest_gpumock)
add_cuda_client(Plugin.CuPy "${GPUMOCK_CUPY_PYTHON}" cupy-cuda13x "${pytest};plugin_cupy.py")
add_cuda_client(Plugin.Numba "${python}" numba-cuda "${pytest};plugin_numba.py")
add_cuda_client(Plugin.PyCuda "${python}" pycuda "${pytest};plugin_pycuda.py")
if(TARGET mock_nvml)
  add_cuda_client(Pynvml "${python}" nvidia-ml-py pynvml_client.py --strict --devices 2)
endif()

# For the tests that pytest runs.
include_guard(GLOBAL)
set(GPUMOCK_PYTEST_PYTHON "" CACHE FILEPATH "A Python with pytest and cuda-bindings, for the tests")

# Runs pytest with the other arguments, and with `gpumock` on PATH. It skips unless that Python or
# the system's has pytest and the module.
function(gpumock_pytest name module)
  set(probe "import importlib.util as u; assert u.find_spec('pytest') and u.find_spec('${module}')")
  set(environment PYTHONPATH=${PROJECT_SOURCE_DIR}/python PYTHONDONTWRITEBYTECODE=1
    PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache
    PROGRAMS=${CMAKE_CURRENT_BINARY_DIR})
  foreach(python IN ITEMS ${GPUMOCK_PYTEST_PYTHON} /usr/bin/python3)
    execute_process(COMMAND ${python} -c "${probe}" RESULT_VARIABLE missing ERROR_QUIET)
    if(NOT missing)
      add_test(NAME ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMAND ${python} -m pytest -p no:cacheprovider -q -rs
          --basetemp=${CMAKE_CURRENT_BINARY_DIR}/${name} ${ARGN})
      set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900
        ENVIRONMENT_MODIFICATION PATH=path_list_prepend:$<TARGET_FILE_DIR:gpumock>)
      return()
    endif()
  endforeach()
  set(reason "no Python has pytest and ${module}")
  message(STATUS "${reason}: ${name} will skip")
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "^skipped: ")
endfunction()

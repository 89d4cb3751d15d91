find_package(Python3 COMPONENTS Interpreter QUIET)
if(NOT Python3_FOUND OR GPUMOCK_SANITIZE)
  message(STATUS "No Python, or a sanitized build: leaving out the tests of the docs")
  return()
endif()

add_test(NAME Docs COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/docs_test.py)
set_tests_properties(Docs PROPERTIES TIMEOUT 300
  ENVIRONMENT "DOCS_COMMAND=$<TARGET_FILE:gpumock>;DOCS_EXAMPLES=${PROJECT_BINARY_DIR}/examples")

add_test(NAME Docs.Rules COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/rules_test.py
  $<TARGET_FILE:gpumock> ${PROJECT_BINARY_DIR}/examples/rules
  "$<JOIN:$<TARGET_PROPERTY:example_rules_main,GPUMOCK_LEFT_OUT>,$<COMMA>>")
set_tests_properties(Docs.Rules PROPERTIES TIMEOUT 300)

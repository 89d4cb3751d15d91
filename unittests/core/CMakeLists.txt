target_sources(unittests PRIVATE
  calls_test.cpp
  findings_test.cpp
  memory_test.cpp
  options_test.cpp
  schedule_test.cpp
  suppression_test.cpp)
target_link_libraries(unittests PRIVATE gpumock_core)

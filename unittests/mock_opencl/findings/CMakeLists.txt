target_sources(unittests PRIVATE
  counted_types_test.cpp
  fuzz_test.cpp
  leak_test.cpp
  lifetime_test.cpp
  mixing_test.cpp
  random_arguments.cpp
  rejected_calls_test.cpp
  support.cpp)

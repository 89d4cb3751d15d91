target_sources(unittests PRIVATE clients_test.cpp)

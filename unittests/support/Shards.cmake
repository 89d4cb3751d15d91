# gpumock_add_shards(NAME FILTER [VARIABLE=VALUE...]): runs those cases of the test binary shuffled,
# in a few processes. A process for each case takes three times as long. They have the label "shards".
function(gpumock_add_shards name filter)
  foreach(shard 0 1 2)
    add_test(NAME ${name}${shard}
      COMMAND unittests --gtest_filter=${filter} --gtest_shuffle --gtest_random_seed=1)
    set(environment ${ARGN} POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl-cache
      GTEST_TOTAL_SHARDS=3 GTEST_SHARD_INDEX=${shard})
    set_tests_properties(${name}${shard} PROPERTIES
      LABELS shards TIMEOUT 1200 COST 50 ENVIRONMENT "${environment}")
  endforeach()
endfunction()

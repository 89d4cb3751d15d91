# Every test that CTest starts inherits this, so that none writes to the user's own ~/.cache.
file(CONFIGURE OUTPUT caches.cmake CONTENT
  "set(ENV{XDG_CACHE_HOME} [==[${CMAKE_CURRENT_BINARY_DIR}/cache]==])\n")
foreach(folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(DIRECTORY ${folder} APPEND PROPERTY TEST_INCLUDE_FILES
    ${CMAKE_CURRENT_BINARY_DIR}/caches.cmake)
endforeach()

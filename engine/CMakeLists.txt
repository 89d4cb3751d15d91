# The engine runs the kernels of every fake.
file(GLOB sources CONFIGURE_DEPENDS *.cpp run/*.cpp)
add_library(gpumock_engine STATIC ${sources})
target_link_libraries(gpumock_engine PUBLIC gpumock_ptx PRIVATE ${CMAKE_DL_LIBS})
# One batch, so that the services can inline what they call.
set_target_properties(gpumock_engine PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(serialization.cpp run/matrix_product.cpp run/shadow_runs.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Its loops are vectorised only if comparisons are taken not to trap.
set_source_files_properties(run/matrix_product.cpp PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
# At -O2, gcc vectorises no loop whose length it does not know.
set_source_files_properties(run/shadow_runs.cpp PROPERTIES COMPILE_OPTIONS -O3)

# Those that link LLVM are opened on first use.
function(gpumock_add_plugin name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(gpumock_${name} MODULE ${sources})
  gpumock_place_with_fakes(gpumock_${name})
  target_include_directories(gpumock_${name} SYSTEM PRIVATE ${GPUMOCK_LLVM_INCLUDE_DIR})
  target_link_libraries(gpumock_${name} PRIVATE gpumock_ptx ${ARGN} ${GPUMOCK_LLVM_LIBRARY})
  # The time goes in LLVM's own libraries. They are built with no sanitizer, and their containers
  # lose track of poison that one side sets and the other does not clear.
  target_compile_options(gpumock_${name} PRIVATE -O1 -fno-sanitize=all)
  target_compile_definitions(gpumock_${name} PRIVATE NDEBUG)
  # One batch for each folder, since each batch has to read LLVM's headers.
  set_target_properties(gpumock_${name} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    get_filename_component(folder ${source} DIRECTORY)
    get_filename_component(folder ${folder} NAME)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
  add_dependencies(gpumock_engine gpumock_${name})
  set(targets ${targets} gpumock_${name} PARENT_SCOPE)
endfunction()

set(targets gpumock_engine)
gpumock_add_plugin(llvm ${CMAKE_DL_LIBS})
if(opencl IN_LIST GPUMOCK_WANTED_FAKES OR hip IN_LIST GPUMOCK_WANTED_FAKES)
  gpumock_add_plugin(clang ${GPUMOCK_CLANG_LIBRARY})
endif()

foreach(target IN LISTS targets)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_include_directories(${target} SYSTEM PRIVATE ${GPUMOCK_XXHASH_INCLUDE_DIR})
  target_compile_definitions(${target} PRIVATE XXH_INLINE_ALL)
  foreach(setting LLVM_MAJOR LLVM_LIBRARY CLANG_LIBRARY SPIRV_TRANSLATOR LIBCLC CLANG_RESOURCE_DIR)
    target_compile_definitions(${target} PRIVATE GPUMOCK_${setting}="${GPUMOCK_${setting}}")
  endforeach()
endforeach()

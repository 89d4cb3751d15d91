# Runs the test binary on a gpumock that GPUMOCK_SANITIZE has instrumented.

set(left_out "")
# Shows as one skipped test.
function(leave_out_tests name reason)
  list(JOIN ARGN " " patterns)
  add_test(NAME Sanitized.${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}: ${patterns}")
  set_tests_properties(Sanitized.${name} PROPERTIES
    LABELS sanitized SKIP_REGULAR_EXPRESSION "^skipped: ")
  set(left_out ${left_out} ${ARGN} PARENT_SCOPE)
endfunction()

leave_out_tests(ForeignPrograms "a program without the sanitizer's runtime cannot load these fakes"
  Clinfo.* Piglit.* PyOpenCl.* SourceLines.* CudartNvccProgram.* *.GivesTheSameClinfo
  CudartLookalike.* Cudart12OfNvidia.IsRedirected* CublasProgram.* JitCompilers.*
  ProfileKeys.EachDeviceHasItsOwnUuidAndAddress DoctorCommand.NamesAPreloadedDriver)
leave_out_tests(OwnSanitizers "these bring a sanitizer of their own, for the ordinary fakes"
  SanitizedPrograms* WholeProgram.AddressSanitizer*)
leave_out_tests(Crashes "these crash on purpose, which the sanitizer reports in its own way"
  LoaderCrash.* RunCommand.ExitsWithTheProgramsStatus* JsonReport.SurvivesEveryEnding
  JsonVariable.KeepsFindingsThroughACrash SweepCommand.ReportsACrashAndAHang)
if(GPUMOCK_SANITIZE STREQUAL address)
  leave_out_tests(UnloadedLoader "the OpenCL loader leaks when it is unloaded"
    ProcessLifetime.*PlugIn* ProcessLifetime.ALibraryOpenedByARelativePath*)
  leave_out_tests(Pocl "PoCL's compiler leaks" EngineBesidePocl.*)
endif()

set(environment UBSAN_OPTIONS=print_stacktrace=1 ${GPUMOCK_TSAN_OPTIONS})
if(NOT GPUMOCK_SANITIZE_FULLY)
  set(reason "slow, so only with GPUMOCK_SANITIZE_FULLY")
  list(APPEND environment "UNITTESTS_SKIP_SHELL_TESTS=${reason}")
  leave_out_tests(Slow ${reason}
    *AgreesWithBruteForce MutatedImages.* HipModule.AMutatedImage* Race.LongChains*
    Schedule.AChainOfAHundredThousand* Lifetime.TheQuarantineHolds*)
endif()

list(JOIN left_out : left_out)
gpumock_add_shards(Sanitized.Shard -${left_out} ${environment})

if(GPUMOCK_SANITIZE STREQUAL thread)
  add_library(shared_counts OBJECT support/shared_counts.cpp)
  target_compile_options(shared_counts PRIVATE -fsanitize=thread)
  # As an option, so that it comes before every other object.
  target_link_options(unittests PRIVATE $<TARGET_OBJECTS:shared_counts>)
  add_dependencies(unittests shared_counts)
endif()

# What the tests with the labels "shards", "sanitized" and "fuzz" need.
add_custom_target(sanitized_tests)
foreach(target unittests cuda_conformance fuzz)
  if(TARGET ${target})
    add_dependencies(sanitized_tests ${target})
  endif()
endforeach()

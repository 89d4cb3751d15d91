// Small programs with the mistakes that users make, each beside a correct twin. Both get the same
// verdict under every schedule.
#include <gmock/gmock.h>

#include "unittests/support/shell.hpp"

namespace process_tests::cases {
namespace {

using testing::HasSubstr;

constexpr int findings_status = 86;

struct Case {
  std::string name;
  std::string rule;
  std::string marked_line;  // the comment on a line that the report shows, if that is not its name
  std::string options;
};

struct Program {
  std::string source;
  Strings executables;
  std::vector<Case> cases;
};

const Strings every_api{"opencl_usm", "level_zero", "cuda_driver", "cuda_runtime", "hip"};

// Their twins do what protected pages could disturb.
const std::vector<Case> bystanders{{"flag_on_its_own_page", "race", "poll_then_read"},
                                   {"flag_among_other_bytes", "race", "poll_then_read"},
                                   {"another_thread_polls", "race"},
                                   {"file_written_from_a_transfer", "race"},
                                   {"file_read_beside_a_transfer", "host-memory-changed"}};

const std::vector<Program> programs{
    {"any_api.cpp",
     every_api,
     {{"sum_before_download_ends", "race"},
      {"scalar_before_download_ends", "race"},
      {"source_refilled_too_early", "host-memory-changed"},
      {"pinned_read_after_free", "use-after-release"},
      {"pinned_read_past_its_end", "out-of-bounds"},
      {"pinned_written_just_past_its_end", "out-of-bounds"},
      {"race_behind_ignored_query", "race"},
      {"host_polls_a_copied_word", "race"}}},
    {"any_api.cpp",
     {"opencl_usm", "cuda_driver", "cuda_runtime", "hip"},
     {{"race_behind_host_function", "race"}}},
    {"any_api.cpp",
     {"level_zero", "cuda_driver", "cuda_runtime", "hip"},
     {{"graph_outlives_its_source", "use-after-release"}}},
    // The others wait for a copy to pageable memory.
    {"any_api.cpp",
     {"opencl_usm", "level_zero"},
     {{"download_into_freed_memory", "host-memory-changed"},
      {"download_into_a_small_dead_frame", "host-memory-changed", "download_to_a_local"},
      {"download_into_a_large_dead_frame", "host-memory-changed", "download_to_a_local"},
      {"local_changed_before_download_ends", "host-memory-changed"},
      {"heap_read_before_download_ends", "race"}}},
    // What these test is the same code for every API.
    {"any_api.cpp", {"opencl_usm"}, bystanders},
    {"any_api.cpp",
     {"opencl_usm"},
     {{"one_byte_of_a_large_source", "host-memory-changed"},
      {"host_polls_the_last_word", "race"},
      {"early_read_and_sudden_exit", "race"},
      {"scalar_read_beside_an_idle_thread", "race"},
      {"host_polls_a_middle_word", "race", "poll_inside"},
      {"host_polls_a_header", "race", "poll_inside"},
      {"host_polls_for_a_filler_to_go", "race", "poll_inside"},
      {"host_counts_flags", "race", "count_flags"},
      {"host_polls_again_and_again", "race"},
      {"own_handler_before", "race", "poll_then_read"},
      {"own_handler_meanwhile", "race", "poll_then_read"},
      {"faults_are_blocked", "race", "poll_then_read"}}},
    {"cuda.cu",
     {"cuda"},
     {{"memset_beside_kernel", "race"},
      {"pool_block_reused_on_other_stream", "race", "block reused"},
      {"texture_over_freed_array", "use-after-release"},
      {"managed_read_before_kernel_ends", "race"},
      {"managed_scalar_before_kernel_ends", "race"},
      {"managed_input_changed_under_kernel", "race"},
      {"host_polls_a_kernels_flag", "race", "poll_a_kernels_flag"},
      {"host_polls_a_kernels_word", "race", "poll_a_kernels_flag"},
      {"host_polls_a_flag_before_its_data", "race"},
      {"host_launches_until_a_flag_is_set", "race", "launches until found"},
      {"host_looks_at_a_flag_and_then_waits", "race", "looks and then waits"},
      {"managed_read_behind_a_small_fill", "race"},
      {"managed_counters_never_zeroed", "uninitialized-read"},
      {"managed_sum_before_kernel_ends", "race"},
      {"host_adds_beside_a_kernel", "race"},
      {"host_reads_what_atomics_read", "race"},
      {"managed_bins_never_zeroed", "uninitialized-read"},
      {"managed_input_half_written", "uninitialized-read"},
      {"kernel_waits_for_host", "deadlock"},
      {"registered_memory_freed", "destroyed-in-use"},
      {"singleton", "leak", "lose_an_allocation"},
      {"exit_with_live_locals", "leak", "lose_an_allocation"},
      {"bins_never_zeroed", "uninitialized-read"},
      {"memory_of_other_device", "wrong-context", "", "--devices 2"},
      {"kernel_is_given_pageable_memory", "out-of-bounds"},
      {"seed_equals_freed_address", "use-after-release", "keep_word"},
      {"stale_argument_unused", "use-after-release", "keep_word"},
      {"worker_forked_after_init", "use-after-fork"}}},
    {"opencl.cpp",
     {"opencl"},
     {{"stencil_reads_past_the_end", "out-of-bounds"},
      {"barrier_in_a_branch", "kernel-fault"},
      {"program_built_by_the_cpp_bindings", "out-of-bounds"},
      {"kernel_reads_a_mapped_buffer", "race"},
      {"copy_reads_a_mapped_buffer", "race"},
      {"pointer_used_after_unmap", "use-after-release"},
      {"pointer_used_before_map_ends", "race"},
      {"svm_mapped", "race"},
      {"svm_used_after_unmap", "use-after-release"},
      {"host_block_freed_under_its_buffer", "use-after-release"},
      {"host_block_freed_under_a_command", "destroyed-in-use"},
      {"host_block_freed_under_an_unmap", "destroyed-in-use"},
      {"host_memory_read_with_no_map", "race"},
      {"stale_host_memory_overwritten", "race"},
      {"host_memory_mapped_in_part", "race"},
      {"host_memory_filled_by_a_system_call", "race"},
      {"host_memory_cleared_between_launches", "host-memory-changed"},
      {"host_memory_changed_before_its_map", "host-memory-changed"},
      {"small_host_memory_changed", "host-memory-changed", "add_one"},
      {"large_host_memory_changed", "host-memory-changed", "add_one"},
      {"host_memory_changed_beside_a_kernel", "host-memory-changed"},
      {"sum_without_atomics", "kernel-race"},
      {"svm_of_other_context", "wrong-context"},
      {"slow_thread_signals_an_event", "deadlock", "", "--deadlock-ms 50"}}},
};

struct Row {
  std::string source;
  std::string executable;
  Case tested;
};

std::vector<Row> rows() {
  std::vector<Row> all;
  for (const auto& [source, executables, cases] : programs) {
    for (const std::string& executable : executables) {
      for (const Case& tested : cases) all.push_back({source, executable, tested});
    }
  }
  return all;
}

void PrintTo(const Row& row, std::ostream* out) { *out << row.tested.name; }

class CaseTest : public ShellTest {
 protected:
  static std::string path_of(const std::string& executable) {
    return CASE_PROGRAMS "/case_" + executable;
  }

  // `command` lacks only the case and its side.
  void check(const std::string& command, const std::string& source, const Case& tested) const {
    check_twin(command, tested);
    // A program that is kept from the processor for longer than a late start's delay hides its
    // race, as docs/limits.md says. So a miss on a busy machine gets more tries.
    const std::string bug = command + " " + tested.name + " bug";
    const std::string report =
        expect_status(findings_status, bug + " && " + bug + " && " + bug + " && " + bug).err;
    const std::string& comment = tested.marked_line.empty() ? tested.name : tested.marked_line;
    const std::filesystem::path line = place_of("../../cases/programs/" + source, comment);
    EXPECT_THAT(report, HasSubstr("error: " + tested.rule + ":"));
    EXPECT_THAT(report, testing::ContainsRegex(line.filename().string() + "[^0-9]"));
  }

  void check_twin(const std::string& command, const Case& tested) const {
    const std::string report = expect_status(0, command + " " + tested.name + " twin").err;
    if (tested.rule != "leak") {
      EXPECT_EQ(report, "") << tested.name;
    }
  }
};

class Cases : public CaseTest, public testing::WithParamInterface<Row> {};

INSTANTIATE_TEST_SUITE_P(, Cases, testing::ValuesIn(rows()), [](const auto& row) {
  return row.param.executable + "_" + row.param.tested.name;
});

TEST_P(Cases, GetTheirVerdicts) {
  const auto& [source, executable, tested] = GetParam();
  if (!std::filesystem::exists(path_of(executable)))
    GTEST_SKIP() << "the build lacked that fake, nvcc or OpenCL's C++ bindings";
  for (const std::string schedule : {"eager", "lazy", "random"}) {
    SCOPED_TRACE(schedule);
    check("gpumock run --schedule " + schedule + " " + tested.options + " '" + path_of(executable) +
              "'",
          source, tested);
  }
}

using TimeQueries = CaseTest;

// Under the other schedules the command has not run, and "not ready" is what a test may want.
TEST_F(TimeQueries, MustWaitOrAskAgain) {
  for (const std::string& executable : every_api) {
    if (!std::filesystem::exists(path_of(executable))) continue;
    SCOPED_TRACE(executable);
    check("gpumock run --strict '" + path_of(executable) + "'", "any_api.cpp",
          {"time_asked_for_once", "invalid-call"});
  }
}

using ProtectedPages = CaseTest;

TEST_F(ProtectedPages, DoNotStopADebugger) {
  const std::string gdb = "gdb -nx -batch -readnever -return-child-result -ex run --args ";
  if (sh(gdb + "true").status != 0) GTEST_SKIP() << "gdb is missing, or may not trace here";
  const std::string run = "gpumock run -- " + gdb + "'" + path_of("opencl_usm") + "' ";
  for (const Case& tested : bystanders) {
    EXPECT_THAT(expect_status(0, run + tested.name + " twin").out, HasSubstr("exited normally"));
  }
}

TEST_F(ProtectedPages, DoNotDisturbSanitizers) {
  const std::string launcher = sh("setarch -R true").status == 0 ? "setarch -R " : "";
  variables_["TSAN_OPTIONS"] = "atexit_sleep_ms=0:intercept_tls_get_addr=0";
  for (const std::string sanitizer : {"address", "thread"}) {
    SCOPED_TRACE(sanitizer);
    const auto command = [&](const std::string& schedule) {
      return std::string(launcher)
          .append("gpumock run --schedule " + schedule)
          .append(" '" + path_of(sanitizer) + "'");
    };
    if (sh(command("eager")).status != 2) GTEST_SKIP() << "this sanitizer cannot run here";
    for (const std::string schedule : {"eager", "lazy"}) {
      const std::string run = command(schedule);
      for (const Case& tested : bystanders) check(run, "any_api.cpp", tested);
      check(run, "any_api.cpp", {"download_into_freed_memory", "host-memory-changed"});
      check(run, "any_api.cpp", {"pinned_read_after_free", "use-after-release"});
    }
  }
}

TEST_F(ProtectedPages, LeavePythonsFaultHandlerToRealCrashes) {
  if (!has_program("python3") || !std::filesystem::exists(path_of("cuda_driver")))
    GTEST_SKIP() << "it needs python3 and the fake CUDA";
  const std::string run = R"(gpumock run python3 "$TESTS"/cases/programs/with_faulthandler.py )";
  const Outcome twin = expect_status(0, run + "twin");
  EXPECT_EQ(twin.out + twin.err, "1\n");
  const std::string report = expect_status(findings_status, run + "bug").err;
  EXPECT_THAT(report,
              testing::ContainsRegex("race: the host reads byte 5000 .*with_faulthandler.py"));
  EXPECT_THAT(report, testing::Not(HasSubstr("Fatal Python error")));
  EXPECT_THAT(sh(run + "crash").err, HasSubstr("Fatal Python error: Segmentation fault"));
}

}  // namespace
}  // namespace process_tests::cases

#include "runner/isolation.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <new>
#include <sstream>

#include "runner/suite.hpp"

namespace conformance {
namespace {

constexpr unsigned timeout_seconds = 30;

struct Running {
  size_t index;
  Transcript* transcript;
};

[[noreturn]] void give_up(const char* what) {
  std::perror(what);
  std::exit(exit_usage);
}

Transcript* map_transcript() {
  void* memory =
      mmap(nullptr, sizeof(Transcript), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) give_up("mmap");
  return new (memory) Transcript;
}

pid_t start_process(const Case& test, Transcript& transcript) {
  transcript.size = 0;
  transcript.calls_begun = 0;
  transcript.call_in_flight = 0;
  std::fflush(stdout);
  const pid_t child = fork();
  if (child < 0) give_up("fork");
  if (child > 0) return child;
  const rlimit no_core_dump{};
  setrlimit(RLIMIT_CORE, &no_core_dump);
  alarm(timeout_seconds);
  run_case(test, transcript);
  _exit(0);
}

bool crashed_in_call(int status, const Transcript& transcript) {
  return WIFSIGNALED(status) && WTERMSIG(status) != SIGALRM && transcript.call_in_flight != 0 &&
         transcript.crash_count < std::size(transcript.crashing_calls);
}

Outcome outcome_of(const Case& test, int status, const Transcript& transcript) {
  Outcome outcome{.skip_reason = transcript.skip_reason};
  std::istringstream text(std::string(transcript.text, transcript.size));
  for (std::string line; std::getline(text, line);) outcome.lines.push_back(line);
  if (status == 0) return outcome;
  std::string ending = "EXIT " + std::to_string(WEXITSTATUS(status));
  if (WIFSIGNALED(status)) ending = WTERMSIG(status) == SIGALRM ? "HANG" : "CRASH";
  outcome.lines.push_back(test.name + " | process | " + ending);
  return outcome;
}

}  // namespace

std::vector<Outcome> run_isolated(const std::vector<Case>& selected, size_t jobs) {
  std::vector<Outcome> outcomes(selected.size());
  std::map<pid_t, Running> running;
  for (size_t next = 0; next < selected.size() || !running.empty();) {
    if (next < selected.size() && running.size() < jobs) {
      Transcript* transcript = map_transcript();
      running[start_process(selected[next], *transcript)] = {next, transcript};
      ++next;
      continue;
    }
    int status = 0;
    const pid_t child = wait(&status);
    if (child < 0) give_up("wait");
    const auto entry = running.extract(child);
    if (entry.empty()) continue;
    const auto [index, transcript] = entry.mapped();
    if (crashed_in_call(status, *transcript)) {
      transcript->crashing_calls[transcript->crash_count++] = transcript->call_in_flight;
      running[start_process(selected[index], *transcript)] = {index, transcript};
    } else {
      outcomes[index] = outcome_of(selected[index], status, *transcript);
      munmap(transcript, sizeof(Transcript));
    }
  }
  return outcomes;
}

}  // namespace conformance

#include <sys/resource.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>

#include "unittests/fuzz/engine/rounds.hpp"
#include "unittests/fuzz/engine/watchdog.hpp"

namespace gpumock::fuzz {
namespace {

constexpr const char* usage = R"(usage: fuzz [OPTIONS] API...
Makes random calls to the fakes, and fails on a crash, a hang or an object that cannot be ended.
Several APIs are given each other's handles and addresses. With one thread, a seed repeats its run
as far as the timing of callbacks allows.

  --seed N             default 1
  --calls N            default 100000, besides those that build and clear each round's world
  --threads N          default 4
  --round N            calls on one world; default 2000
  --schedule NAME      eager, lazy or random; by default each round chooses
  --handles NAME       quarantine or reuse; by default each round chooses
  --patience SECONDS   how long no call may return; default 60
  --memory MB          how much may be resident; default 1024
  --audit              with one thread: a failed call must hand nothing over, and a value
                       that never was a handle must get the right code
  --reach PERCENT      fail unless this share of the entry points succeeds at least once
  --depth PERCENT      fail unless this share of the calls succeeds
  --table              print each function's calls, successes and time

GPUMOCK_* variables apply, but stacks are off unless GPUMOCK_STACKS says otherwise.
APIs:)";

struct Request {
  Plan plan;
  std::vector<std::string> apis;
  Limits limits;
  Word least_reach = 0;
  Word least_depth = 0;
  bool prints_table = false;
};

[[noreturn]] void exit_with_usage() {
  std::fputs(usage, stderr);
  for (const auto& [name, describe] : registered_apis()) std::fprintf(stderr, " %s", name.c_str());
  std::fputs("\n", stderr);
  std::exit(2);
}

Word parse_number(const char* text) {
  char* end = nullptr;
  const Word value = std::strtoull(text, &end, 10);
  if (end == text || *end != '\0' || *text == '-') exit_with_usage();
  return value;
}

Request parse_request(int argc, char** argv) {
  Request request;
  Plan& plan = request.plan;
  shared().seed = 1;
  const std::map<std::string, Word*> numbers{{"--seed", &shared().seed},
                                             {"--calls", &plan.calls},
                                             {"--threads", &plan.threads},
                                             {"--round", &plan.calls_per_round},
                                             {"--patience", &request.limits.patience_seconds},
                                             {"--memory", &request.limits.resident_megabytes},
                                             {"--reach", &request.least_reach},
                                             {"--depth", &request.least_depth}};
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    if (registered_apis().contains(word)) {
      request.apis.push_back(word);
    } else if (word == "--audit" || word == "--table") {
      (word == "--audit" ? plan.audits : request.prints_table) = true;
    } else if (i + 1 < argc && (word == "--schedule" || word == "--handles")) {
      (word == "--schedule" ? plan.schedule : plan.handles) = argv[++i];
    } else if (i + 1 < argc && numbers.contains(word)) {
      *numbers.at(word) = parse_number(argv[++i]);
    } else {
      exit_with_usage();
    }
  }
  const bool lacks_something = request.apis.empty() || plan.calls == 0 || plan.threads == 0 ||
                               plan.calls_per_round == 0 || request.limits.patience_seconds == 0;
  if (lacks_something || (plan.audits && plan.threads > 1)) exit_with_usage();
  return request;
}

// Returns whether the run went as far as was asked.
bool report(const Api& api, const Request& request) {
  Word calls = 0, successes = 0, entry_points = 0, called = 0, succeeded = 0;
  std::string never;
  for (const Function& function : api.functions) {
    calls += function.calls;
    successes += function.successes;
    if (request.prints_table) {
      std::printf("%-56s %8" PRIu64 " calls %8" PRIu64 " succeeded %8" PRIu64 " us\n",
                  function.name.c_str(), function.calls, function.successes,
                  function.nanoseconds / 1000);
    }
    if (function.is_variant) continue;
    ++entry_points;
    called += function.calls > 0 ? 1 : 0;
    succeeded += function.successes > 0 ? 1 : 0;
    if (function.successes == 0) never += ' ' + function.name;
  }
  const Word depth = 100 * successes / std::max<Word>(calls, 1);
  std::printf("%s: %" PRIu64 " calls, %" PRIu64 "%% succeeded; of %" PRIu64
              " entry points, %" PRIu64 " were called and %" PRIu64 " succeeded\n",
              api.name.c_str(), calls, depth, entry_points, called, succeeded);
  if (!never.empty()) std::printf("never succeeded:%s\n", never.c_str());
  return 100 * succeeded >= request.least_reach * entry_points && depth >= request.least_depth &&
         (request.least_reach == 0 || called == entry_points);
}

int run(const Request& request) {
  setenv("GPUMOCK_STACKS", "off", 0);
  setenv("GPUMOCK_DEVICES", "2", 0);
  setenv("GPUMOCK_PLATFORMS", "2", 0);
  start_watchdog(request.limits);
  static auto& apis = *new std::list<Api>;
  for (const std::string& name : request.apis) {
    Description description(apis.emplace_back(Api{name}));
    registered_apis().at(name)(description);
  }
  run_rounds(apis, request.plan);

  bool is_deep = true;
  for (const Api& api : apis) is_deep = report(api, request) && is_deep;
  rusage used{};
  getrusage(RUSAGE_SELF, &used);
  std::printf("seed %" PRIu64 ", %" PRIu64 " rounds, %ld s of CPU, at most %ld MB and %" PRIu64
              " threads\n",
              shared().seed, shared().round, used.ru_utime.tv_sec + used.ru_stime.tv_sec,
              used.ru_maxrss / 1024, peak_thread_count());
  if (!is_deep) std::puts("FAILED: the calls did not get as far as --reach and --depth ask");
  return is_deep ? 0 : 1;
}

}  // namespace
}  // namespace gpumock::fuzz

int main(int argc, char** argv) {
  return gpumock::fuzz::run(gpumock::fuzz::parse_request(argc, argv));
}

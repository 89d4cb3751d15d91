#include "runner/suite.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <optional>

#include "runner/isolation.hpp"
#include "runner/recording.hpp"
#include "support/fixture.hpp"

namespace conformance {
namespace {

constexpr const char* usage_text = R"(usage: cuda_conformance [OPTION...] [AREA|CASE...]
Compares the CUDA driver's answers with those recorded on a real GPU.
  --list            name the areas and their cases
  --print           print the answers instead of comparing them
  --record          write the answers of whole areas as the new recordings
  --recordings DIR  the folder of the recordings (default: the one in the source tree)
  --jobs N          how many cases run at once (default: 4)
Exit status: 0 all passed, 1 some failed, 2 bad usage, 77 no usable driver.
)";

enum class Action { compare, list, print, record };

struct Options {
  Action action = Action::compare;
  std::string recordings = CONFORMANCE_RECORDINGS;
  int jobs = 4;
  std::vector<std::string> names;

  std::string path_of(const std::string& area) const { return recordings + "/" + area + ".txt"; }
};

std::optional<Options> parse_options(int argc, char** argv) {
  Options options;
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    if (word == "--list") {
      options.action = Action::list;
    } else if (word == "--print") {
      options.action = Action::print;
    } else if (word == "--record") {
      options.action = Action::record;
    } else if (word == "--recordings" && i + 1 < argc) {
      options.recordings = argv[++i];
    } else if (word == "--jobs" && i + 1 < argc && std::atoi(argv[i + 1]) > 0) {
      options.jobs = std::atoi(argv[++i]);
    } else if (word.starts_with("-")) {
      std::fprintf(stderr, "unknown option, or bad value for it: %s\n%s", word.c_str(), usage_text);
      return std::nullopt;
    } else {
      options.names.push_back(word);
    }
  }
  return options;
}

std::optional<std::vector<Case>> select_cases(const Options& options) {
  // Recording single cases would drop the rest of their area's file.
  const bool areas_only = options.action == Action::record;
  const auto matches = [&](const Case& test, const std::string& name) {
    return test.area == name || (!areas_only && test.name == name);
  };
  std::vector<Case> selected = all_cases();
  for (const auto& name : options.names) {
    if (std::any_of(selected.begin(), selected.end(),
                    [&](const Case& test) { return matches(test, name); }))
      continue;
    std::fprintf(stderr, "no %s is named %s; see --list\n", areas_only ? "area" : "area or case",
                 name.c_str());
    return std::nullopt;
  }
  std::erase_if(selected, [&](const Case& test) {
    return !options.names.empty() &&
           std::none_of(options.names.begin(), options.names.end(),
                        [&](const auto& name) { return matches(test, name); });
  });
  std::stable_sort(selected.begin(), selected.end(),
                   [](const Case& a, const Case& b) { return a.area < b.area; });
  return selected;
}

// Runs as a case, since a process that has called cuInit cannot fork usable children.
void identify_driver() {
  const CUresult result = cuInit(0);
  if (result != CUDA_SUCCESS) skip("cuInit gives " + show(result));
  char name[256]{};
  int version = 0;
  cuDeviceGetName(name, sizeof name, 0);
  cuDriverGetVersion(&version);
  std::string text = name;
  std::ifstream maps("/proc/self/maps");
  const std::string prefix = "/libcuda.so.";
  for (std::string line; std::getline(maps, line);) {
    const size_t found = line.find(prefix);
    if (found == std::string::npos) continue;
    text += ", libcuda.so." + line.substr(found + prefix.size());
    break;
  }
  say("driver", text + ", CUDA " + show(version / 1000) + "." + show(version % 1000 / 10));
}

int record_areas(const Options& options, const std::string& driver,
                 const std::vector<Case>& selected, const std::vector<Outcome>& outcomes) {
  std::map<std::string, Lines> areas;
  for (size_t i = 0; i < selected.size(); ++i) {
    if (!outcomes[i].skip_reason.empty()) {
      std::fprintf(stderr, "cannot record %s: %s\n", selected[i].name.c_str(),
                   outcomes[i].skip_reason.c_str());
      return exit_usage;
    }
    Lines& lines = areas[selected[i].area];
    lines.insert(lines.end(), outcomes[i].lines.begin(), outcomes[i].lines.end());
  }
  for (const auto& [area, lines] : areas) {
    if (write_recording(options.path_of(area), "Recorded on " + driver, lines)) continue;
    std::perror(options.path_of(area).c_str());
    return exit_usage;
  }
  return 0;
}

int report_outcomes(const Options& options, const std::vector<Case>& selected,
                    const std::vector<Outcome>& outcomes) {
  Tally tally;
  for (size_t i = 0; i < selected.size(); ++i) {
    const Case& test = selected[i];
    if (!outcomes[i].skip_reason.empty()) {
      std::printf("skipped %s: %s\n", test.name.c_str(), outcomes[i].skip_reason.c_str());
    } else if (options.action == Action::print) {
      for (const auto& line : outcomes[i].lines) std::puts(line.c_str());
    } else {
      compare_lines(read_recording(options.path_of(test.area), test.name), outcomes[i].lines,
                    tally);
    }
  }
  if (options.action == Action::compare)
    std::printf("%zu passed, %zu failed\n", tally.passed, tally.failed);
  return tally.failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace conformance

int run_cuda_conformance(int argc, char** argv, const char* images) {
  using namespace conformance;
  const auto options = parse_options(argc, argv);
  const auto selected = options ? select_cases(*options) : std::nullopt;
  if (!selected) return exit_usage;
  if (options->action == Action::list) {
    for (const Case& test : *selected) std::printf("%s %s\n", test.area.c_str(), test.name.c_str());
    return 0;
  }
  image_folder = images;
  // A hit in the JIT cache would skip the compiler, and so its logs and option checks.
  setenv("CUDA_CACHE_DISABLE", "1", 1);

  const Outcome identity = run_isolated({{"", "identify", identify_driver}}, 1).front();
  if (!identity.skip_reason.empty()) {
    std::printf("skipped: no usable CUDA driver: %s\n", identity.skip_reason.c_str());
    return exit_skipped;
  }
  const std::string& line = identity.lines.front();
  const std::string driver = line.substr(line.rfind(" | ") + 3);
  std::printf("# %s\n", driver.c_str());
  const auto outcomes = run_isolated(*selected, options->jobs);
  return options->action == Action::record ? record_areas(*options, driver, *selected, outcomes)
                                           : report_outcomes(*options, *selected, outcomes);
}

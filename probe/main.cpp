// gpumock-probe describe|exercise|record API [PLATFORM]
//
// `gpumock doctor` and `gpumock profile` meet drivers through this process, which may crash or hang
// in their place. It holds nothing of the fakes, and so finds the libraries that any program would.
#include <unistd.h>

#include <cstdio>
#include <map>

#include "probe/answers.hpp"
#include "probe/apis.hpp"

namespace gpumock::probe {
namespace {

void probe_api(Task task, const std::string& api, [[maybe_unused]] const std::string& platform) {
  if (api == "cudart") return probe_cudart(task);
#ifdef GPUMOCK_PROBES_OPENCL
  if (api == "opencl") return probe_opencl(task, platform);
#endif
#ifdef GPUMOCK_PROBES_CUDA
  if (api == "cuda") return probe_cuda(task);
#endif
#ifdef GPUMOCK_PROBES_LEVEL_ZERO
  if (api == "level_zero") return probe_level_zero(task);
#endif
#ifdef GPUMOCK_PROBES_HIP
  if (api == "hip") return probe_hip(task);
#endif
  throw Absent("this gpumock was built without that API");
}

}  // namespace
}  // namespace gpumock::probe

int main(int argc, char** argv) {
  using namespace gpumock::probe;
  const std::map<std::string, Task> tasks{
      {"describe", Task::describe}, {"exercise", Task::exercise}, {"record", Task::record}};
  if (argc < 3 || !tasks.contains(argv[1])) {
    std::fputs("gpumock doctor and gpumock profile run this program.\n", stderr);
    return 2;
  }
  reserve_standard_output();
  try {
    probe_api(tasks.at(argv[1]), argv[2], argc > 3 ? argv[3] : "");
    say("done", "");
  } catch (const Absent& absent) {
    say("absent", absent.what());
  } catch (const std::exception& error) {
    say("error", error.what());
  }
  // What a driver's exit handlers do is no part of the answer.
  _exit(0);
}

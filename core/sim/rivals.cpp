#include "core/sim/rivals.hpp"

#include <unordered_map>

#include "core/order/timeline.hpp"
#include "core/sim/launches.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

struct Users {
  Ref<Task> last;
  Ref<Task> last_kernel;  // it follows all earlier ones, until there are rivals
  bool has_rivals = false;
};

// An entry that outlives its storage can only make a kernel run sooner.
struct UsersByStorage : std::unordered_map<const Storage*, Users> {};

}  // namespace

Tasks find_rival_kernels(Task& task, const Command& command) {
  const auto* launch = std::get_if<Launch>(&command.action);
  const bool is_kernel = launch && runner_for(*launch);
  Tasks kernels;
  command.for_each_place([&](const Place& place) {
    if (!place.storage || place.is_private) return;
    Users& users = immortal<UsersByStorage>()[place.storage];
    if (users.last && !users.has_rivals)
      users.has_rivals = !Timeline::surely_follows(task, *users.last);
    users.last = &task;
    if (users.has_rivals && users.last_kernel)
      kernels.push_back(std::exchange(users.last_kernel, nullptr));
    if (is_kernel && users.has_rivals) kernels.emplace_back(&task);
    if (is_kernel && !users.has_rivals) users.last_kernel = &task;
  });
  return kernels;
}

void forget_rivals() { immortal<UsersByStorage>().clear(); }

}  // namespace gpumock::core

#include "unittests/fuzz/engine/rounds.hpp"

#include <algorithm>
#include <thread>

#include <gpumock/control.h>

#include "core/ledger/object.hpp"
#include "core/os/lock.hpp"
#include "core/sim/executor.hpp"
#include "unittests/fuzz/engine/caller.hpp"

namespace gpumock::fuzz {
namespace {

// Until a function has worked this often it gets more tries, and is not held back for being slow.
constexpr Word enough_successes = 3;
constexpr int tries_for_a_new_function = 6;
// A graph doubles each time that it is made its own child, so a round may outgrow any machine.
constexpr Word most_objects_per_call = 4;

Word objects_made() { return core::with_lock(core::Object::last_id); }

struct Round {
  Choice calm;       // for its first part
  Choice turbulent;  // for the rest
  std::vector<const Scene*> scenes;
  Word calls = 0;
  std::atomic<Word> begun_calls = 0;
  bool has_several_threads = false;
  Word earlier_objects = 0;

  bool is_over() const {
    return begun_calls >= calls || objects_made() - earlier_objects > most_objects_per_call * calls;
  }
  bool is_turbulent() const { return begun_calls >= calls * 2 / 3; }
};

// What callbacks and stand-ins work with, on whichever thread they run.
struct Interruptions {
  std::mutex mutex;
  Round* round = nullptr;
  Caller* caller = nullptr;
  bool is_calling = false;
};

Interruptions& interruptions() {
  static auto& state = *new Interruptions;
  return state;
}

// Threads on few cores would otherwise run one after the other.
void let_others_run() { std::this_thread::sleep_for(std::chrono::microseconds(1)); }

void set_option(const char* name, const std::string& value) {
  if (gpumock_set_option(name, value.c_str()) != GPUMOCK_OK) fail(gpumock_last_error());
}

bool is_new(const Function& function) {
  // One that never succeeds would take most of a long run's time.
  constexpr Word most_attempts = 100;
  const std::lock_guard lock(shared().mutex);
  return function.successes < enough_successes && function.calls < most_attempts;
}

bool is_skipped(const Function& function, Caller& caller) {
  return function.is_slow && !caller.one_in(50) && !is_new(function);
}

Function& choose_function(const Round& round, Caller& caller) {
  const Choice& choice = round.is_turbulent() ? round.turbulent : round.calm;
  for (;;) {
    Function& function = *choice[caller.below(choice.size())];
    if (!is_skipped(function, caller)) return function;
  }
}

void take_turn(Round& round, Caller& caller) {
  if (caller.one_in(24)) {
    const Scene& scene = *round.scenes[caller.below(round.scenes.size())];
    if (!is_skipped(*scene[0][0], caller)) caller.play(scene);
    return;
  }
  Function& function = choose_function(round, caller);
  int tries = !round.is_turbulent() && is_new(function) ? tries_for_a_new_function : 1;
  while (tries-- > 0 && !caller.call_at_random(function)) continue;
}

void work(Round& round, Caller& caller, const std::list<Api>& apis) {
  World world(caller);
  for (Word turn = 0; !round.is_over(); ++turn) {
    for (const Api& api : apis) {
      if (api.enter && turn % 32 == 0) api.enter(world);
    }
    const Word before = caller.random_calls;
    take_turn(round, caller);
    round.begun_calls += caller.random_calls - before;
    if (round.has_several_threads && caller.one_in(32)) let_others_run();
  }
}

// It runs with the machine unlocked, in the middle of some call or wait: a chance for other threads
// to destroy what that call is using.
const char* stand_in(const gpumock_launch* launch, void* /*data*/) {
  static std::atomic<unsigned> launches = 0;
  void* bytes = nullptr;
  std::size_t size = 0;
  if (gpumock_launch_memory(launch, 0, GPUMOCK_READ_WRITE, &bytes, &size) == GPUMOCK_OK) {
    gpumock_launch_touch(launch, bytes, size / 2, GPUMOCK_WRITE);
  }
  if (++launches % 2 == 0) let_others_run();
  return nullptr;
}

// Each round leaves out a different share of the functions, so that the others meet more often.
void choose_functions(Round& round, std::list<Api>& apis, Caller& director) {
  const Word kept_of_eight = director.one_in(2) ? 8 : 1 + director.below(4);
  for (Api& api : apis) {
    for (Function& function : api.functions) {
      const bool is_kept = round.calm.size() < 8 || function.successes < enough_successes ||
                           director.below(8) < kept_of_eight;
      if (!is_kept || (function.is_variant && !director.one_in(4))) continue;
      if (!function.is_disruptive) round.calm.push_back(&function);
      round.turbulent.insert(round.turbulent.end(), function.is_disruptive ? 2 : 1, &function);
    }
    for (const Scene& scene : api.scenes) round.scenes.push_back(&scene);
  }
}

void choose_options(const Plan& plan, Caller& director) {
  const auto either = [&](const std::string& given, std::initializer_list<const char*> choices) {
    return given.empty() ? choices.begin()[director.below(choices.size())] : given;
  };
  set_option("schedule", either(plan.schedule, {"eager", "lazy", "random"}));
  set_option("handles", either(plan.handles, {"quarantine", "reuse"}));
  set_option("seed", std::to_string(director.below(1000)));
  // The calls that build the world must not fail because the machine is busy.
  set_option("deadlock-ms", "200");
  set_option("idle-ms", plan.threads > 1 && director.one_in(4) ? "1" : "1000");
  set_option("memory-limit", "64M");
}

void arrange_misfortune(const Round& round, Caller& director) {
  const Function& function = *round.calm[director.below(round.calm.size())];
  const std::string count = '@' + std::to_string(1 + director.below(8));
  if (director.one_in(12))
    set_option("fail-command", (director.one_in(2) ? "copy" : "kernel") + count);
  // Which is refused for a function that needs no device.
  if (director.one_in(24)) gpumock_set_option("lose-device", (function.name + count).c_str());
}

struct Leftover {
  LiveObject object;
  std::string description;
};

std::vector<Leftover> list_leftovers() {
  std::vector<Leftover> all;
  gpumock_visit_live_objects(
      [](const gpumock_object* object, void* into) {
        static_cast<std::vector<Leftover>*>(into)->push_back(
            {{object->kind, word_of(object->handle), object->references}, object->description});
      },
      &all);
  return all;
}

// Oldest first, so parents go before their children, with work still pending.
void release(const std::vector<Leftover>& leftovers, const std::list<Api>& apis, World& world) {
  for (const Leftover& leftover : leftovers) {
    for (const Api& api : apis) {
      if (!leftover.object.has_ended()) api.release(world, leftover.object);
    }
  }
}

void check_findings() {
  gpumock_visit_findings(
      [](const gpumock_finding* finding, void* /*data*/) {
        if (std::strstr(finding->message, "an exception cannot cross")) fail(finding->report);
      },
      nullptr);
}

// Commands wait for ever for an event that ended unsignalled, and would slow every later round.
void fail_stranded_commands() {
  const core::MachineLock lock;
  core::Tasks gates;
  for (const auto& task : core::timeline().unfinished_tasks()) {
    std::ranges::copy_if(task->needs(), std::back_inserter(gates),
                         [](const auto& need) { return !need->activity(); });
  }
  for (const auto& gate : gates) core::timeline().open_gate(*gate, core::TaskError::execution);
}

void end_stranded_objects(const Api& api) {
  const core::MachineLock lock;
  std::vector<core::Ref<core::Object>> stranded;
  for (core::Object* object : core::Object::all_live()) {
    if (matches(api.stranded_kinds, object->identity().kind->name)) stranded.emplace_back(object);
  }
  for (const auto& object : stranded) object->destroy();
}

void clear_world(const std::list<Api>& apis, World& world) {
  release(list_leftovers(), apis, world);
  check_findings();
  // A lost device, a failed command or an open capture keeps some objects until the test ends.
  const std::vector<Leftover> kept = list_leftovers();
  gpumock_end_test();
  check_findings();
  gpumock_begin_test();
  set_option("deadlock-ms", "1");
  release(kept, apis, world);
  fail_stranded_commands();
  gpumock_end_test();
  check_findings();
  for (const Leftover& leftover : kept) {
    const LiveObject& object = leftover.object;
    std::uint32_t references = 0;
    gpumock_inspect(reinterpret_cast<void*>(object.handle), &references);
    const auto may_stay = [&](const Api& api) { return matches(api.lasting_kinds, object.kind); };
    if (references > 0 && std::ranges::none_of(apis, may_stay))
      fail("nothing ends " + leftover.description);
  }
  for (const Api& api : apis) end_stranded_objects(api);
}

void set_callbacks_on(Round* round) {
  Interruptions& state = interruptions();
  for (;; let_others_run()) {
    const std::lock_guard lock(state.mutex);
    state.round = round;
    if (!state.is_calling) return;
  }
}

void run_round(std::list<Api>& apis, const Plan& plan, Round& round) {
  Caller& director = all_callers().front();
  World world(director);
  gpumock_begin_test();
  choose_options(plan, director);
  choose_functions(round, apis, director);
  if (!director.one_in(4)) gpumock_set_stand_in("scale", stand_in, nullptr, nullptr);
  for (auto& [type, pool] : shared().pools) pool.home.clear();
  for (const Api& api : apis) {
    world.is_home = false;
    api.build(world);
  }
  world.is_home = false;

  set_option("deadlock-ms", "1");
  round.earlier_objects = objects_made();
  if (!plan.audits) arrange_misfortune(round, director);
  if (round.has_several_threads) set_callbacks_on(&round);
  std::vector<std::thread> threads;
  for (auto caller = std::next(all_callers().begin(), 2); caller != all_callers().end(); ++caller) {
    threads.emplace_back(work, std::ref(round), std::ref(*caller), std::cref(apis));
  }
  for (std::thread& thread : threads) thread.join();
  set_callbacks_on(nullptr);
  clear_world(apis, world);
}

}  // namespace

void on_callback() {
  Interruptions& state = interruptions();
  std::unique_lock lock(state.mutex);
  if (!state.round || state.is_calling || state.caller->one_in(2)) return;
  Function& function = choose_function(*state.round, *state.caller);
  state.is_calling = true;
  lock.unlock();
  let_others_run();
  state.caller->call_at_random(function);
  lock.lock();
  state.is_calling = false;
}

void run_rounds(std::list<Api>& apis, const Plan& plan) {
  Word seeds = shared().seed;
  all_callers().emplace_back("the main thread", next_random(seeds));
  interruptions().caller = &all_callers().emplace_back("callbacks", next_random(seeds));
  for (Word thread = 1; thread <= plan.threads; ++thread) {
    all_callers().emplace_back("thread " + std::to_string(thread), next_random(seeds)).audits =
        plan.audits;
  }
  for (Word made = 0; made < plan.calls; ++shared().round) {
    Round round{.calls = plan.calls_per_round, .has_several_threads = plan.threads > 1};
    run_round(apis, plan, round);
    made += round.begun_calls;
  }
}

}  // namespace gpumock::fuzz

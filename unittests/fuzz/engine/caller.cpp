#include "unittests/fuzz/engine/caller.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cinttypes>
#include <cstdio>

#include <gpumock/control.h>

namespace gpumock::fuzz {
namespace {

constexpr std::size_t most_recipes = 16;
constexpr std::size_t most_recent_values = 24;

using References = std::map<Word, std::uint32_t>;  // by id

References count_references() {
  References counts;
  gpumock_visit_live_objects(
      [](const gpumock_object* object, void* into) {
        (*static_cast<References*>(into))[object->id] = object->references;
      },
      &counts);
  return counts;
}

bool has_gained(const References& before, const References& after) {
  return std::ranges::any_of(after, [&](const auto& count) {
    const auto earlier = before.find(count.first);
    return count.second > (earlier == before.end() ? 0 : earlier->second);
  });
}

// The pool that a result of this type belongs in; null if there is none.
const Type* pool_for(const Type& type, Word value) {
  if (value == 0) return nullptr;
  if (type.form == Form::handle) return &type;
  const bool is_pointer = type.form == Form::data || type.form == Form::pointer;
  if (!is_pointer && &type != type_of<unsigned long long>()) return nullptr;
  // What the ledger knows may have been freed by now. A texture's handle passes for an allocation,
  // which is how it gets to the calls that take one.
  const bool is_allocation =
      gpumock_inspect(reinterpret_cast<void*>(value), nullptr) != GPUMOCK_HANDLE_UNKNOWN;
  return is_allocation ? &allocations : is_pointer ? &returned_pointers : nullptr;
}

// Where the parameter lets the fake put a handle or an address; null if it does not.
const Word* output_of(const MadeCall& call, std::size_t index) {
  const Type& type = *call.function->signature.parameters[index];
  const bool is_output = type.form == Form::pointer && !type.is_input &&
                         type.target->size == sizeof(Word) && !call.function->makers[index];
  return is_output ? reinterpret_cast<const Word*>(call.arguments[index].words[0]) : nullptr;
}

bool has_succeeded(const MadeCall& call) {
  const Form form = call.function->signature.result->form;
  if (form == Form::nothing || form == Form::record) return true;
  if (form != Form::number && form != Form::enumeration) return call.result != 0;
  return std::ranges::count(call.function->api->answers, static_cast<int>(call.result)) != 0;
}

void check_refusal(const MadeCall& call) {
  const Function& function = *call.function;
  const Form form = function.signature.result->form;
  const auto code = function.api->refusals.find(function.signature.parameters[0]);
  if (code == function.api->refusals.end() || form == Form::nothing) return;
  const bool gives_code = form == Form::number || form == Form::enumeration;
  if (gives_code ? static_cast<int>(call.result) != code->second : call.result != 0) {
    fail(function.name + " did not refuse a value that never was a handle with code " +
         std::to_string(code->second));
  }
}

}  // namespace

std::list<Caller>& all_callers() {
  static auto& callers = *new std::list<Caller>;
  return callers;
}

std::byte* map_guarded(std::size_t size) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t usable = (size + page - 1) / page * page;
  void* memory = mmap(nullptr, usable + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mprotect(memory, usable, PROT_READ | PROT_WRITE) != 0) fail("cannot map memory");
  return static_cast<std::byte*>(memory);
}

void add_to_pool(const Type* type, Word value, bool is_home) {
  Pool& pool = shared().pools[type];
  if (is_home) return pool.home.push_back(value);
  if (std::ranges::count(pool.recent, value) != 0) std::erase(pool.recent, value);
  pool.recent.push_front(value);
  if (pool.recent.size() > most_recent_values) pool.recent.pop_back();
}

Caller::Caller(std::string its_name, Word seed) : name(std::move(its_name)), random(seed) {}

std::byte* Caller::take_page() {
  if (pages_taken_ == pages_.size()) pages_.push_back(map_guarded(page_bytes));
  return static_cast<std::byte*>(std::memset(pages_[pages_taken_++], 0, page_bytes));
}

// Most calls vary one that has worked, which is how they get past the first checks.
Recipe Caller::choose_recipe(const Function& function) {
  Recipe recipe{};
  if (function.recipes.empty() || function.arity == 0 || (!is_in_scene && one_in(6))) {
    for (std::size_t i = 0; i < function.arity; ++i) recipe.seeds[i] = next_random(random);
    return recipe;
  }
  recipe = function.recipes[below(function.recipes.size())];
  for (Word changes = below(is_in_scene ? 2 : 3); changes > 0; --changes) {
    recipe.seeds[below(function.arity)] = next_random(random);
  }
  return recipe;
}

bool Caller::call_at_random(Function& function) {
  MadeCall call{&function};
  std::array<Word, most_parameters> outputs_before{};
  bool begins_with_garbage = false;
  pages_taken_ = 0;
  last_argument = 1;
  ++random_calls;

  std::unique_lock lock(shared().mutex);
  const Recipe recipe = choose_recipe(function);
  for (std::size_t i = 0; i < function.arity; ++i) {
    Draw draw(*this, *function.api, recipe.seeds[i]);
    drew_garbage = false;
    if (const Maker maker = function.makers[i]) {
      call.arguments[i].words[0] = maker(draw);
    } else {
      draw.fill(*function.signature.parameters[i], &call.arguments[i]);
    }
    last_argument = call.arguments[i].words[0];
    if (i == 0) begins_with_garbage = drew_garbage;
    if (const Word* output = output_of(call, i)) outputs_before[i] = *output;
  }
  lock.unlock();

  const References before = audits ? count_references() : References{};
  const auto start = std::chrono::steady_clock::now();
  const bool succeeded = make(call);
  const std::chrono::nanoseconds taken = std::chrono::steady_clock::now() - start;
  if (audits && begins_with_garbage) check_refusal(call);
  if (audits && !succeeded && !function.is_productive_in_failure &&
      has_gained(before, count_references())) {
    fail(function.name + " failed, but gave the application a reference");
  }
  if (succeeded) keep_results(call, outputs_before);

  lock.lock();
  ++function.calls;
  function.nanoseconds += taken.count();
  if (!succeeded) return false;
  ++function.successes;
  if (function.recipes.size() < most_recipes) {
    function.recipes.push_back(recipe);
  } else {
    function.recipes[below(most_recipes)] = recipe;
  }
  return true;
}

bool Caller::make(MadeCall& call) {
  MadeCall& made = history_[made_calls_++ % history_.size()] = call;
  call.result = call.function->signature.invoke(call.function->address, call.arguments.data());
  made.result = call.result;
  made.has_returned = true;
  shared().finished_calls.fetch_add(1, std::memory_order_relaxed);
  return has_succeeded(made);
}

void Caller::keep_results(const MadeCall& call,
                          const std::array<Word, most_parameters>& outputs_before) {
  const Signature& signature = call.function->signature;
  keep_result(*signature.result, call.result);
  for (std::size_t i = 0; i < call.function->arity; ++i) {
    const Word* output = output_of(call, i);
    if (output && *output != outputs_before[i])
      keep_result(*signature.parameters[i]->target, *output);
  }
}

void Caller::keep_result(const Type& type, Word value) {
  const Type* pool = pool_for(type, value);
  if (!pool) return;
  if (is_in_scene) cast[pool] = value;
  const std::lock_guard lock(shared().mutex);
  add_to_pool(pool, value, false);
}

void Caller::play(const Scene& scene) {
  is_in_scene = true;
  for (const Choice& step : scene) {
    Function& function = *step[below(step.size())];
    const auto cast_before = cast;
    for (int tries = 3; tries > 0 && !call_at_random(function); --tries) cast = cast_before;
  }
  is_in_scene = false;
  cast.clear();
}

[[gnu::no_sanitize_thread]] void Caller::print_last_calls() const {
  dprintf(STDERR_FILENO, "%s:\n", name.c_str());
  for (std::size_t n = made_calls_ - std::min(made_calls_, history_.size()); n < made_calls_; ++n) {
    const MadeCall& call = history_[n % history_.size()];
    const Function& function = *call.function;
    dprintf(STDERR_FILENO, "  %s(", function.name.c_str());
    for (std::size_t i = 0; i < function.arity; ++i) {
      dprintf(STDERR_FILENO, "%s%#" PRIx64, i > 0 ? ", " : "", call.arguments[i].words[0]);
    }
    if (!call.has_returned) {
      dprintf(STDERR_FILENO, ") has not returned\n");
    } else if (function.signature.result->size == sizeof(int)) {
      dprintf(STDERR_FILENO, ") = %d\n", static_cast<int>(call.result));
    } else {
      dprintf(STDERR_FILENO, ") = %#" PRIx64 "\n", call.result);
    }
  }
}

Word World::call(const char* function, Words arguments) {
  Word output = 0;
  if (!attempt(function, arguments, output))
    fail(std::string(function) + " fails to build a world");
  return output;
}

bool World::attempt(const char* function, Words arguments) {
  Word output = 0;
  return attempt(function, arguments, output);
}

bool World::attempt(const char* function, Words arguments, Word& output) {
  const auto found = shared().functions.find(function);
  if (found == shared().functions.end()) fail(std::string("there is no function ") + function);
  MadeCall call{found->second};
  const Type* type = call.function->signature.result;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    Word& word = call.arguments[i].words[0] = arguments.begin()[i].word;
    if (word != out) continue;
    word = word_of(&output);
    type = call.function->signature.parameters[i]->target;
  }
  if (!caller_.make(call)) return false;
  if (type == call.function->signature.result) output = call.result;
  if (const Type* pool = pool_for(*type, output)) offer(pool, output);
  return true;
}

void World::offer(const Type* type, Word handle) const {
  const std::lock_guard lock(shared().mutex);
  add_to_pool(type, handle, is_home);
}

}  // namespace gpumock::fuzz

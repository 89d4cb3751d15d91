// One source of calls: a thread of the fuzzer, or the callbacks.
#pragma once

#include <array>

#include "unittests/fuzz/engine/state.hpp"

namespace gpumock::fuzz {

struct MadeCall {
  const Function* function = nullptr;
  std::array<Argument, most_parameters> arguments{};
  Word result = 0;
  bool has_returned = false;
};

struct Caller {
  static constexpr std::size_t page_bytes = 4096;

  Caller(std::string its_name, Word seed);

  Word below(Word limit) { return next_random(random) % limit; }
  bool one_in(Word times) { return below(times) == 0; }
  // A page of zeros, which lasts until the next call is prepared.
  std::byte* take_page();

  // These return whether the call succeeded.
  bool call_at_random(Function& function);
  bool make(MadeCall& call);
  void play(const Scene& scene);

  // Safe in a signal handler.
  void print_last_calls() const;

  std::string name;
  Word random;
  Word random_calls = 0;
  // Checks what failed calls do, which can be told only while no other thread calls.
  bool audits = false;
  // During a scene: the handle that it has used or made last, for each type.
  std::map<const Type*, Word> cast;
  bool is_in_scene = false;
  // What the call that is being prepared was given last.
  Word last_argument = 0;
  bool drew_garbage = false;

 private:
  Recipe choose_recipe(const Function& function);
  void keep_results(const MadeCall& call, const std::array<Word, most_parameters>& outputs_before);
  void keep_result(const Type& type, Word value);

  std::vector<std::byte*> pages_;
  std::size_t pages_taken_ = 0;
  std::array<MadeCall, 12> history_;
  std::size_t made_calls_ = 0;
};

// None is ever removed.
std::list<Caller>& all_callers();

// Needs the shared mutex.
void add_to_pool(const Type* type, Word value, bool is_home);

}  // namespace gpumock::fuzz

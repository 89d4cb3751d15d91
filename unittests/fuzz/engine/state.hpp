// What the threads of a run share. One mutex guards what changes, and is never held during a call.
#pragma once

#include <atomic>
#include <deque>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "unittests/fuzz/engine/description.hpp"

namespace gpumock::fuzz {

// SplitMix64: one word of state, so that each argument can have a generator of its own.
inline Word next_random(Word& state) {
  Word mixed = state += 0x9e37'79b9'7f4a'7c15;
  mixed = (mixed ^ (mixed >> 30)) * 0xbf58'476d'1ce4'e5b9;
  mixed = (mixed ^ (mixed >> 27)) * 0x94d0'49bb'1331'11eb;
  return mixed ^ (mixed >> 31);
}

// The seeds of a call's arguments.
struct Recipe {
  Word seeds[most_parameters];
};

struct Function {
  std::string name;
  Api* api;
  void* address;
  Signature signature;
  std::size_t arity;
  bool is_variant;
  Maker makers[most_parameters];
  bool is_disruptive;
  bool is_slow;
  bool is_productive_in_failure;

  std::vector<Recipe> recipes;  // that have worked
  Word calls;
  Word successes;
  Word nanoseconds;
};

using Choice = std::vector<Function*>;
using Scene = std::vector<Choice>;

struct RecordMaker {
  void (*maker)();
  void (*write)(void (*)(), Draw&, void*);
  std::size_t kept;
};

struct Api {
  std::string name;
  std::list<Function> functions;
  std::map<const Type*, Maker> values;
  std::map<const Type*, RecordMaker> records;
  std::map<const Type*, int> refusals;
  std::vector<const char*> texts{""};
  std::vector<int> answers{0};
  std::vector<Scene> scenes;
  const char* lasting_kinds = "";
  const char* stranded_kinds = "";
  void (*build)(World&) = nullptr;
  void (*enter)(World&) = nullptr;
  void (*release)(World&, const LiveObject&) = nullptr;
};

// The values of one type. They stay after their end, which is where dead handles come from.
struct Pool {
  std::vector<Word> home;  // the same objects in the same order in every round
  std::deque<Word> recent;
};

// The keys of the pools that are not of handles.
inline const Type allocations;
inline const Type returned_pointers;

struct Shared {
  std::mutex mutex;
  std::map<const Type*, Pool> pools;
  std::map<std::string, Function*, std::less<>> functions;
  std::atomic<Word> finished_calls = 0;
  Word seed = 0;
  Word round = 0;
};

Shared& shared();

std::map<std::string, void (*)(Description&)>& registered_apis();

// Zeros, with a guard page after them.
std::byte* map_guarded(std::size_t size);

// Says what each thread was doing, and ends the process.
[[noreturn]] void fail(const std::string& why);

}  // namespace gpumock::fuzz

// What the engine is told about one fake. Arguments follow from the types of the parameters, so a
// description holds only what types cannot say. Patterns are shell patterns, joined by '|'.
#pragma once

#include <initializer_list>

#include "unittests/fuzz/engine/signature.hpp"

namespace gpumock::fuzz {

struct Api;
struct Caller;

template <typename T>
Word word_of(T value) {
  if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
    return reinterpret_cast<Word>(value);
  } else {
    return static_cast<Word>(value);
  }
}

// Lets one list hold numbers and pointers.
struct AnyWord {
  template <typename T>
  AnyWord(T value) : word(word_of(value)) {}
  Word word;
};
using Words = std::initializer_list<AnyWord>;

// Makes up one argument. Its choices follow from a seed, so the engine can repeat those that
// worked. All memory that it gives ends at a guard page: any size either fits, or visibly does not.
class Draw {
 public:
  Draw(Caller& caller, const Api& api, Word seed) : caller_(caller), api_(api), state_(seed) {}

  Word below(Word limit);
  bool one_in(Word times) { return below(times) == 0; }
  Word one_of(Words choices) { return choices.begin()[below(choices.size())].word; }

  std::uint32_t number();
  Word size();
  // Mostly the usual value, and otherwise any.
  Word mostly(Word usual) { return one_in(8) ? size() : usual; }
  // Of an allocation, live or freed.
  Word address();
  // Pageable memory, which commands may read and write at any later time.
  Word host();
  // What a call returned that is neither a handle nor an allocation, such as a mapped pointer.
  Word returned_pointer();
  // These last until the call returns.
  Word array(Words items);
  Word copy(const void* bytes, std::size_t size);
  Word text(const char* text) { return copy(text, std::strlen(text) + 1); }

  void fill(const Type& type, void* value);
  template <typename T>
  T any() {
    T value{};
    fill(*type_of<T>(), &value);
    return value;
  }

 private:
  Word scalar(const Type& type);
  Word handle(const Type& type);
  Word from_pool(const Type* type);
  Word list_of(const Type& item);
  void disturb(std::byte* record, std::size_t size);

  Caller& caller_;
  const Api& api_;
  Word state_;
};

using Maker = Word (*)(Draw& draw);

template <Word first, Word count>
Word from_range(Draw& draw) {
  return draw.one_in(16) ? draw.number() : first + draw.below(count);
}

template <Word... values>
Word mostly_one_of(Draw& draw) {
  return draw.mostly(draw.one_of({values...}));
}

// Makes the objects that a round begins with, which random calls would seldom get right.
class World {
 public:
  // Stands for an output among the arguments.
  static constexpr Word out = 0x0FF5'E70F'F5E7'0FF5;

  explicit World(Caller& caller) : caller_(caller) {}

  // The call must succeed. Returns its first output, or else its result. Arguments that are left
  // out are 0. What it makes is offered to the random calls.
  Word call(const char* function, Words arguments = {});
  // Returns whether it succeeded.
  bool attempt(const char* function, Words arguments = {});
  template <typename T>
  void offer(T handle) {
    offer(type_of<T>(), word_of(handle));
  }
  void offer(const Type* type, Word handle) const;

  // While this is set, objects are offered as those that most calls use. The others are foreign.
  bool is_home = false;

 private:
  bool attempt(const char* function, Words arguments, Word& output);

  Caller& caller_;
};

struct LiveObject {
  const char* kind;
  Word handle;
  std::uint32_t references;

  bool has_ended() const;
};

class Description {
 public:
  explicit Description(Api& api) : api_(api) {}

  // A modelled entry point, which is called past any loader.
  void entry_point(const char* name, const Signature& signature);
  // Another export of `library`, if it has it: an older version, or a twin for per-thread streams.
  void variant(const char* library, const char* symbol, const Signature& signature);

  // For one parameter of some functions. A negative position counts from the end.
  void parameter(const char* functions, int position, Maker maker);
  template <typename T>
  void parameters(const char* functions, Maker maker) {
    parameters(functions, type_of<T>(), maker);
  }
  // Wherever a T is needed.
  template <typename T>
  void values(Maker maker) {
    values(type_of<T>(), maker);
  }
  // The same for a struct, which the engine then sometimes damages, past its first `kept` bytes.
  template <typename T>
  void records(T (*maker)(Draw&), std::size_t kept = 0) {
    const auto write = [](void (*erased)(), Draw& draw, void* record) {
      const T made = reinterpret_cast<T (*)(Draw&)>(erased)(draw);
      std::memcpy(record, &made, sizeof made);
    };
    records(type_of<T>(), reinterpret_cast<void (*)()>(maker), write, kept);
  }
  // The code for a first argument of this type that never was a handle.
  template <typename T>
  void refusal(int code) {
    refusal(type_of<T>(), code);
  }
  void texts(std::initializer_list<const char*> texts);
  // Codes other than 0 that are answers rather than failures.
  void answers(Words codes);

  // Calls that end objects or spoil the state. They are held back until late in a round.
  void disruptive(const char* functions);
  void slow(const char* functions);
  // Calls that hand over an object even though they fail, such as a build log.
  void productive_in_failure(const char* functions);
  // Calls that one thread makes in a row, mostly on the same handles. Spaces part the steps.
  void scene(const char* steps);

  void on_round(void (*build)(World&));
  // Now and then, on each thread.
  void on_thread(void (*enter)(World&));
  // Ends a round: gives up the object's references, if it is of a kind that this API knows.
  void on_leftover(void (*release)(World&, const LiveObject&));
  // The kinds of objects that it may be unable to end.
  void lasting(const char* kinds);
  // The kinds that pile up where no call can reach them. The engine ends them after each round.
  void stranded(const char* kinds);

 private:
  void parameters(const char* functions, const Type* type, Maker maker);
  void values(const Type* type, Maker maker);
  void records(const Type* type, void (*maker)(), void (*write)(void (*)(), Draw&, void*),
               std::size_t kept);
  void refusal(const Type* type, int code);

  Api& api_;
};

// Read-only, with a zero and then a guard page after it.
struct File {
  explicit File(const char* path);
  const char* bytes;
  std::size_t size;
};

bool matches(const char* patterns, const char* name);

// Calls the destructor of the first row whose pattern matches the object's kind.
struct Destructor {
  const char* kinds;
  const char* function;
};
void destroy(World& world, const LiveObject& object, std::initializer_list<Destructor> table);

// A static one makes its API known to the program.
struct Registration {
  Registration(const char* name, void (*describe)(Description&));
};

}  // namespace gpumock::fuzz

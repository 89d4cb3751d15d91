// The vocabulary of a case. Each observation becomes one `case | expression | result` line.
#pragma once
#include <cuda.h>

#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

namespace conformance {

struct Case {
  std::string area;  // the name of its source file, and of its recording
  std::string name;
  void (*body)();
};
std::vector<Case>& all_cases();
bool add_case(const char* file, const char* name, void (*body)());

// Memory that a case shares with the runner, so that it outlives a crash.
struct Transcript {
  unsigned calls_begun;
  unsigned call_in_flight;  // counted from 1; 0 between calls
  unsigned crashing_calls[32];
  unsigned crash_count;
  char skip_reason[256];
  size_t size;
  char text[1 << 20];
};
void run_case(const Case& test, Transcript& transcript);

void say(const std::string& expression, const std::string& result);
[[noreturn]] void skip(const std::string& reason);

// Handles and addresses differ from run to run, so they are shown by the names given here.
void give_name(const std::string& name, uintptr_t value, size_t size = 1);
std::string show_address(uintptr_t value);

std::string show(CUresult result);
std::string show(const char* text);
inline std::string show(const std::string& text) { return text; }
template <class T>
std::string show(T value) {
  if constexpr (std::is_pointer_v<T>) {
    return show_address(reinterpret_cast<uintptr_t>(value));
  } else if constexpr (std::is_same_v<T, CUdeviceptr>) {
    return show_address(value);
  } else if constexpr (std::is_enum_v<T>) {
    return std::to_string(static_cast<int>(value));
  } else {
    return std::to_string(value);
  }
}

// Stands for an output argument of any type. What the call left there follows the call's code in
// the result: a value, or "untouched".
class Output {
 public:
  using Formatter = std::string (*)(const void*);
  constexpr Output(int slot, bool opaque) : slot_(slot), opaque_(opaque) {}

  template <class T>
  T* as() const {
    static_assert(sizeof(T) <= sizeof(uint64_t));
    return static_cast<T*>(
        claim(sizeof(T), [](const void* value) { return show(*static_cast<const T*>(value)); }));
  }
  template <class T>
  operator T*() const {
    return as<T>();
  }

 private:
  void* claim(size_t size, Formatter format) const;
  int slot_;
  bool opaque_;
};
// Numbered, because compilers evaluate arguments in different orders.
inline constexpr Output out{1, false}, out2{2, false}, out3{3, false};
// For a new handle or a value that varies: shown only as "set" or "zero".
inline constexpr Output made{0, true};

// An enumerator by its number, which need not be a valid one.
struct raw {
  int value;
  template <class Enum>
  operator Enum() const {
    return static_cast<Enum>(value);
  }
};

// While it lives, its text is added to each expression.
struct Label {
  explicit Label(const std::string& text);
  Label(const Label&) = delete;
  ~Label();
};

bool begin_call(const char* expression);
std::string end_call(const std::string& result);

template <class Params>
struct Change {
  const char* text;
  void (*apply)(Params&);
};
// Runs `body` on one copy of `base` for each change.
template <class Params, class Body>
void vary(const Params& base, const std::vector<Change<Params>>& changes, Body body) {
  for (const auto& change : changes) {
    Params params = base;
    change.apply(params);
    const Label label(*change.text ? change.text : "unchanged");
    body(params);
  }
}

}  // namespace conformance

#define CASE(name)                                                                   \
  static void name();                                                                \
  [[maybe_unused]] static const bool name##_added = add_case(__FILE__, #name, name); \
  static void name()

#define OBSERVE(text, ...) (begin_call(text) ? say(text, end_call(show(__VA_ARGS__))) : void())
// Observes a call's code and outputs, or any value.
#define SEE(...) OBSERVE(#__VA_ARGS__, __VA_ARGS__)
#define NAME(handle) give_name(#handle, (uintptr_t)(handle))
#define NAME_RANGE(pointer, size) give_name(#pointer, (uintptr_t)(pointer), size)
#define CHANGE(...)                                             \
  {                                                             \
#__VA_ARGS__, []([[maybe_unused]] auto& p) { __VA_ARGS__; } \
  }

// Loops whose variable labels the observations inside.
#define LABELLED(variable) if (const Label label_##variable(#variable "=" + show(variable)); true)
#define EACH(type, variable, ...) \
  for (type variable : std::vector<type>{__VA_ARGS__}) LABELLED(variable)
#define RANGE(variable, first, last) \
  for (int variable = first; variable <= (last); ++variable) LABELLED(variable)

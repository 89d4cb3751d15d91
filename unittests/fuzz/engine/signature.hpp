// What the fuzzer knows of a C function: the forms of its parameters, and how to call it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <type_traits>
#include <utility>

namespace gpumock::fuzz {

using Word = std::uint64_t;

enum class Form : std::uint8_t {
  nothing,
  number,  // an integer or a float
  enumeration,
  record,
  handle,  // points to a type that is never defined
  data,    // void*
  text,
  callback,
  pointer,  // to `target`
};

// There is one for each type, const aside, so its address tells the type.
struct Type {
  Form form = Form::nothing;
  std::size_t size = 0;
  const Type* target = nullptr;
  bool is_input = false;  // points to const
  Word callback = 0;      // a function of this type that calls on_callback()
};

void on_callback();

template <typename R, typename... Arguments>
Word callback_like(R (* /*type*/)(Arguments...)) {
  return reinterpret_cast<Word>(+[](Arguments...) {
    on_callback();
    return R();
  });
}

template <typename T>
const Type* type_of();

// For a struct that a header defines, but that programs know only by its handle.
template <typename T>
inline constexpr bool is_opaque = false;

template <typename T>
Type describe_type() {
  using Target = std::remove_cv_t<std::remove_pointer_t<T>>;
  if constexpr (std::is_void_v<T>) {
    return {};
  } else if constexpr (!std::is_pointer_v<T>) {
    return {std::is_enum_v<T>         ? Form::enumeration
            : std::is_arithmetic_v<T> ? Form::number
                                      : Form::record,
            sizeof(T)};
  } else if constexpr (std::is_void_v<Target>) {
    return {Form::data, sizeof(Word)};
  } else if constexpr (std::is_same_v<T, const char*>) {
    return {Form::text, sizeof(Word)};
  } else if constexpr (std::is_function_v<Target>) {
    return {.form = Form::callback, .size = sizeof(Word), .callback = callback_like(T{})};
  } else if constexpr (!is_opaque<Target> && requires { sizeof(Target); }) {
    return {Form::pointer, sizeof(Word), type_of<Target>(),
            std::is_const_v<std::remove_pointer_t<T>>};
  } else {
    return {Form::handle, sizeof(Word)};
  }
}

template <typename T>
const Type* type_of() {
  static const Type type = describe_type<T>();
  return &type;
}

// Room for the largest struct that is passed by value.
struct Argument {
  Word words[8];
};

inline constexpr std::size_t most_parameters = 16;

using Invoker = Word (*)(void* address, const Argument* arguments);

// Integers, enums and pointers all travel as words, as they do from C. So an enum can hold any
// value, and few functions differ in how they are called.
template <typename T>
using Passed = std::conditional_t<std::is_class_v<T> || std::is_floating_point_v<T>, T, Word>;

template <typename T>
T passed(const Argument& argument) {
  static_assert(sizeof(T) <= sizeof argument);
  T value;
  std::memcpy(static_cast<void*>(&value), &argument, sizeof value);
  return value;
}

template <typename R, typename Indices, typename... Parameters>
struct Invocation;

template <typename R, std::size_t... Index, typename... Parameters>
struct Invocation<R, std::index_sequence<Index...>, Parameters...> {
#ifdef __clang__
  [[clang::no_sanitize("function")]]
#endif
  static Word
  invoke(void* address, [[maybe_unused]] const Argument* arguments) {
    const auto function = reinterpret_cast<R (*)(Parameters...)>(address);
    [[maybe_unused]] const R result = function(passed<Parameters>(arguments[Index])...);
    if constexpr (std::is_class_v<R>) {
      return 0;
    } else {
      return result;
    }
  }
};

struct Signature {
  Invoker invoke;
  const Type* result;
  const Type* parameters[most_parameters];  // null after the last
};

template <typename R, typename... Parameters>
Signature signature_of(R (* /*type*/)(Parameters...)) {
  using Indices = std::index_sequence_for<Parameters...>;
  return {Invocation<Passed<R>, Indices, Passed<Parameters>...>::invoke,
          type_of<R>(),
          {type_of<Parameters>()...}};
}

}  // namespace gpumock::fuzz

// Needs only the declaration of the function.
#define SIGNATURE_OF(function) signature_of(static_cast<decltype(function)*>(nullptr))

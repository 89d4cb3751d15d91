// How a failure travels from a check to the entry point's boundary. These are values rather than
// exceptions because a C program built with AddressSanitizer aborts when a plug-in throws.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

namespace gpumock::core {

// A result code of whichever API is being called.
using Code = std::int64_t;

struct Failure {
  Code code = 0;
};

class ResultBase {
 public:
  bool ok() const { return code_ == no_failure; }
  Failure failure() const { return {ok() ? 0 : code_}; }

 protected:
  ResultBase() = default;
  explicit ResultBase(Failure failure) : code_(failure.code) {}

 private:
  // In one word, so that a result with a pointer in it is still returned in registers.
  static constexpr Code no_failure = INT32_MIN;
  Code code_ = no_failure;
};

template <typename T = void>
class [[nodiscard]] Result : public ResultBase {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Failure failure) : ResultBase(failure) {}
  T take() { return std::move(value_); }

 private:
  T value_{};
};

template <typename T>
class [[nodiscard]] Result<T&> : public ResultBase {
 public:
  Result(T& value) : value_(&value) {}
  Result(Failure failure) : ResultBase(failure) {}
  T& take() { return *value_; }

 private:
  T* value_ = nullptr;
};

template <>
class [[nodiscard]] Result<void> : public ResultBase {
 public:
  Result() = default;
  Result(Failure failure) : ResultBase(failure) {}
  void take() {}
};

}  // namespace gpumock::core

// Gives the result's value, or returns its failure from the enclosing function.
#define TRY(...)                              \
  (__extension__({                            \
     auto tried = (__VA_ARGS__);              \
     if (!tried.ok()) return tried.failure(); \
     std::move(tried);                        \
   }).take())

// GoogleMock spies on entry points.
#pragma once

#include <gmock/gmock.h>

#include <atomic>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include <gpumock/control.h>
#include <gpumock/fixture.hpp>
#include <gpumock/signatures.h>

namespace gpumock {

namespace detail {
// Gives each function a class of its own. nvcc cannot match a template argument of class type.
constexpr std::uint64_t hash_of(std::string_view function) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char letter : function)
    hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return hash;
}

gpumock_function original_of(const char* function);
// Fails the test if the calls do not end within a few seconds.
void await_spied_calls(const char* function, const std::atomic<int>& calls);
}  // namespace detail

template <std::uint64_t NameHash, typename Signature>
class Spy;

// While it lives, the entry point's calls come to its mock method `Call`, from every thread.
template <std::uint64_t NameHash, typename Result, typename... Arguments>
class Spy<NameHash, Result(Arguments...)>
    : public testing::NiceMock<testing::MockFunction<Result(Arguments...)>> {
 public:
  explicit Spy(const char* name) : name_(name) {
    if (installed_spy) throw std::logic_error(std::string(name_) + " has a spy already");
    original_function = reinterpret_cast<Function>(detail::original_of(name_));
    ON_CALL(*this, Call).WillByDefault(original_function.load());
    installed_spy = this;
    gpumock_intercept(name_, reinterpret_cast<gpumock_function>(&forward_to_mock), nullptr);
  }
  Spy(const Spy&) = delete;
  Spy& operator=(const Spy&) = delete;
  ~Spy() {
    gpumock_intercept(name_, nullptr, nullptr);
    installed_spy = nullptr;
    detail::await_spied_calls(name_, calls_under_way);
  }

  // The fake's or the layer's implementation, for an action that wraps it.
  static Result original(Arguments... arguments) { return original_function.load()(arguments...); }

 private:
  using Function = Result (*)(Arguments...);

  struct UnderWay {
    UnderWay() { ++calls_under_way; }
    ~UnderWay() { --calls_under_way; }
  };

  static Result forward_to_mock(Arguments... arguments) {
    if (const UnderWay under_way; Spy* spy = installed_spy) return spy->Call(arguments...);
    return original(arguments...);
  }

  const char* name_;
  static inline std::atomic<Spy*> installed_spy;
  static inline std::atomic<Function> original_function;
  static inline std::atomic<int> calls_under_way;
};

}  // namespace gpumock

// Declares `name`, a mock with the signature of `function`. By default the call goes ahead.
//   GPUMOCK_SPY(write, clEnqueueWriteBuffer);
//   EXPECT_CALL(write, Call).WillOnce(Return(CL_OUT_OF_RESOURCES));
#define GPUMOCK_SPY(name, function) \
  GPUMOCK_SPY_EXPANDED(name, function, GPUMOCK_SIGNATURE(GPUMOCK_OVERLOADED_##function, function))
// The second step lets a vendor's header rename the function to its versioned symbol.
#define GPUMOCK_SPY_EXPANDED(name, function, signature) \
  ::gpumock::Spy<::gpumock::detail::hash_of(#function), signature> name { #function }

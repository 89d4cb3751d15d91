#include <chrono>
#include <ostream>
#include <thread>

#include <gpumock/calls.hpp>
#include <gpumock/control.h>
#include <gpumock/spy.hpp>

#include "harness/gtest/collect.hpp"

namespace gpumock {

std::ostream& operator<<(std::ostream& out, const Call& call) {
  return out << call.function << '(' << call.handle << ", ...) = " << call.code;
}

std::vector<Call> calls(const std::string& function) {
  detail::skip_unless_checked("calls()");
  auto logged = detail::collect(gpumock_visit_calls, [](const gpumock_call& view) {
    return Call{view.function, view.handle, view.code};
  });
  if (function.empty()) return logged;
  // A misspelt name must be an error, not an empty list.
  call_count(function);
  std::erase_if(logged, [&](const Call& call) { return call.function != function; });
  return logged;
}

std::uint64_t call_count(const std::string& function) {
  detail::skip_unless_checked("call_count()");
  std::uint64_t count = 0;
  detail::skip_or_throw_if_failed(gpumock_call_count(function.c_str(), &count));
  return count;
}

Usage usage() {
  detail::skip_unless_checked("usage()");
  const auto copy = [](const gpumock_usage& view) {
    return Usage{view.launches, view.bytes_copied, view.device_bytes, view.peak_device_bytes};
  };
  return detail::collect(gpumock_visit_usage, copy).front();
}

void fail(const std::string& fault) {
  detail::skip_unless_checked("fail()");
  detail::skip_or_throw_if_failed(gpumock_fail(fault.c_str()));
}

gpumock_function detail::original_of(const char* function) {
  skip_unless_checked("a spy");
  gpumock_function original = nullptr;
  skip_or_throw_if_failed(gpumock_intercept(function, nullptr, &original));
  return original;
}

void detail::await_spied_calls(const char* function, const std::atomic<int>& calls) {
  constexpr std::chrono::seconds patience{10};
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (calls > 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  if (calls > 0) ADD_FAILURE() << "The spy on " << function << " ends while a thread is inside it";
}

}  // namespace gpumock

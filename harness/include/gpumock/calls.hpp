// The call log, usage and fault injection.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

namespace gpumock {

struct Call {
  std::string function;
  const void* handle = nullptr;  // the first argument, if that is a pointer
  std::int64_t code = 0;
};

std::ostream& operator<<(std::ostream& out, const Call& call);

// The calls that reached a fake during the test, oldest first; of one function, if one is named.
std::vector<Call> calls(const std::string& function = {});
std::uint64_t call_count(const std::string& function);

struct Usage {
  std::uint64_t launches = 0;
  std::uint64_t bytes_copied = 0;
  std::uint64_t device_bytes = 0;  // held now
  std::uint64_t peak_device_bytes = 0;
};

// What the test has used so far. A command counts when it runs, so wait for it first.
Usage usage();

// Makes calls fail without effect: fail("clCreateBuffer@2=CL_OUT_OF_RESOURCES"). The number counts
// from now; without one, every call fails until the test ends. A fault that never strikes fails the
// test.
void fail(const std::string& fault);

}  // namespace gpumock

// Memory that is committed only when it is touched.
#include <unistd.h>

#include <fstream>

#include "unittests/mock_opencl/findings/support.hpp"

namespace gpumock::tests::memory_test {

using LazyMemory = MachineTest;

size_t resident_bytes() {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

TEST_F(LazyMemory, EightyGigabytesOfBuffersTakeOnlyWhatIsWritten) {
  constexpr size_t size = size_t{2} << 30;
  const size_t before = resident_bytes();
  for (cl_int value = 1; value <= 40; ++value) {
    cl_mem buffer = keep(clCreateBuffer(context, 0, size, nullptr, nullptr));
    const cl_int zero = 0;
    cl_int tail[2] = {-1, -1};
    clEnqueueFillBuffer(queue, buffer, &value, 4, size - 8, 8, UNLINKED);
    clEnqueueFillBuffer(queue, buffer, &zero, 4, 0, size - 4, UNLINKED);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, size - 8, 8, tail, UNLINKED);
    EXPECT_EQ(tail[0], 0);
    EXPECT_EQ(tail[1], value);
  }
  // Huge pages may round each write up.
  EXPECT_LT(resident_bytes(), before + size / 4);
}

TEST_F(LazyMemory, AReusedAddressStartsAsZeros) {
  set_option("handles", "reuse");
  auto* first = static_cast<char*>(clSVMAlloc(context, 0, buffer_size, 0));
  first[5] = 'x';
  clSVMFree(context, first);
  auto* second = static_cast<char*>(make_svm());
  ASSERT_TRUE(second == first);
  EXPECT_EQ(second[5], 0);
}

}  // namespace gpumock::tests::memory_test

#include <sys/mman.h>
#include <unistd.h>

#include "exercise.hpp"
#include "support.hpp"

namespace gpumock::device_code::cuda::measure_test {

// The size that is found when any read past the data would fault.
std::size_t size_before_guard_page(const std::string& data) {
  const std::size_t page = getpagesize(), room = (data.size() / page + 1) * page;
  auto* pages =
      static_cast<char*>(mmap(nullptr, room + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(pages, room, PROT_READ | PROT_WRITE);
  char* start = pages + room - data.size();
  data.copy(start, data.size());
  const std::size_t size = measure_within(bytes_of({start, data.size()})).size();
  munmap(pages, room + page);
  return size;
}

TEST(MeasureText, EndsAtTheNulOrWithTheMemory) {
  for (const std::size_t size : {0, 1, 3, 4, 4095, 4096, 4097, 10000}) {
    const std::string text(size, 'x');
    EXPECT_EQ(size_before_guard_page(text), size);
    EXPECT_EQ(size_before_guard_page(text + '\0' + "more"), size);
  }
}

TEST(Unwrap, FollowsOnlyAWholeWrapper) {
  const char fatbin[] = "any";
  const struct {
    int magic, version;
    const void *data, *linked;
  } wrapper{0x466243b1, 1, fatbin, nullptr};
  readable_memory = std::as_bytes(std::span(&wrapper, 1));
  EXPECT_EQ(unwrap(&wrapper, is_in_readable_memory), fatbin);
  EXPECT_THAT(load(measure(&wrapper, is_in_readable_memory), {}),
              IsRejected(CUDA_ERROR_INVALID_IMAGE, "wrapper"));
  readable_memory = readable_memory.first(12);
  EXPECT_EQ(unwrap(&wrapper, is_in_readable_memory), &wrapper);
  readable_memory = bytes_of(fatbin);
  EXPECT_EQ(unwrap(fatbin, is_in_readable_memory), fatbin);
}

using MeasureBinary = BuiltImages;

TEST_F(MeasureBinary, FindsTheEndAmongOtherBytes) {
  for (const char* name : {"kernels.cubin", "relocatable.cubin", "size.fatbin"}) {
    const std::string image = built(name);
    EXPECT_EQ(size_before_guard_page(image + std::string(9000, 'x')), image.size()) << name;
  }
}

TEST_F(MeasureBinary, TruncatedImageIsInvalidWhateverFollows) {
  for (const char* name : {"kernels.cubin", "size.fatbin"}) {
    const std::string image = built(name);
    for (std::size_t size = 16; size < image.size() / 2; size += 1 + size / 8) {
      SCOPED_TRACE(name + (" cut at " + std::to_string(size)));
      EXPECT_LE(size_before_guard_page(image.substr(0, size)), size);
      for (const char filler : {'\0', 'x', '\xff'}) {
        const std::string memory = image.substr(0, size) + std::string(image.size(), filler);
        EXPECT_EQ(load(measure_within(bytes_of(memory)), {}).code, CUDA_ERROR_INVALID_IMAGE);
      }
    }
  }
}

}  // namespace gpumock::device_code::cuda::measure_test

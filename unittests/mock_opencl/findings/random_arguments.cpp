#include "unittests/mock_opencl/findings/random_arguments.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

namespace gpumock::tests {
namespace {

constexpr size_t bytes_per_pointer = 4096;
constexpr size_t usable_bytes = 32 * bytes_per_pointer;
// Beyond any product of the small sizes, so that an overrun meets no other mapping.
constexpr size_t reserved_bytes = size_t{1} << 30;

}  // namespace

RandomArguments::RandomArguments(unsigned seed)
    : random_(seed),
      memory_(static_cast<char*>(mmap(nullptr, reserved_bytes, PROT_NONE,
                                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
  mprotect(memory_, usable_bytes, PROT_READ | PROT_WRITE);
}

RandomArguments::~RandomArguments() { munmap(memory_, reserved_bytes); }

void RandomArguments::offer(const std::string& kind, const void* handle) {
  const auto word = reinterpret_cast<Word>(handle);
  if (!was_offered_as(kind, word)) offered_[kind].push_back(word);
}

bool RandomArguments::was_offered_as(const std::string& kind, Word handle) {
  return std::ranges::count(offered_.try_emplace(kind).first->second, handle) != 0;
}

Word RandomArguments::any_handle() {
  return one_of(std::next(offered_.begin(), static_cast<long>(below(offered_.size())))->second);
}

Word RandomArguments::handle(const std::string& kind) {
  if (!one_in(8)) return one_of(offered_.at(kind));
  return one_of({0, 0xbad, UINTPTR_MAX, any_handle(), any_handle() + 4, Word(memory_)});
}

Word RandomArguments::number() {
  if (!one_in(3)) return below(4);
  if (one_in(4)) return one_of({UINT32_MAX, INT32_MAX, Word{1} << 31, 255});
  const Word name =
      one_of({CL_PLATFORM_PROFILE, CL_DEVICE_TYPE, CL_CONTEXT_REFERENCE_COUNT, CL_QUEUE_CONTEXT,
              CL_MEM_OBJECT_BUFFER, CL_MEM_TYPE, CL_IMAGE_FORMAT, CL_SAMPLER_REFERENCE_COUNT,
              CL_PROGRAM_REFERENCE_COUNT, CL_PROGRAM_BUILD_STATUS, CL_KERNEL_FUNCTION_NAME,
              CL_KERNEL_WORK_GROUP_SIZE, CL_EVENT_COMMAND_QUEUE, CL_BUFFER_CREATE_TYPE_REGION,
              CL_PROFILING_COMMAND_QUEUED}) +
      (one_in(3) ? 0 : below(10));
  // This query writes through whatever pointers it finds in its output.
  return name == CL_PROGRAM_BINARIES ? 0 : name;
}

Word RandomArguments::size() {
  if (one_in(8)) return one_of({SIZE_MAX, SIZE_MAX - 7, Word{1} << 63, Word{1} << 57});
  return one_of({0, 0, 0, 0, 1, 1, 2, 4, 4, 8, 8, 8, 16, 32, 64, 65, 256});
}

Word RandomArguments::text() {
  const char* texts[] = {"", "scale", "-DN=1", "--no-such", "kernel void k() {}", "\xff{}%s"};
  return reinterpret_cast<Word>(texts[below(std::size(texts))]);
}

// Also what property lists look like, since they have the same type.
Word RandomArguments::sizes() {
  if (one_in(2)) return in_memory({below(3), below(2), below(2)});
  if (one_in(2)) return in_memory({size(), size(), size()});
  return in_memory({one_of({CL_QUEUE_PROPERTIES, CL_CONTEXT_PLATFORM, CL_SAMPLER_FILTER_MODE,
                            CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS}),
                    size()});
}

Word RandomArguments::bytes() {
  if (one_in(3)) return one_of(offered_.at("SVM allocation")) + one_of({0, 0, 0, 8, 64});
  return in_memory({one_in(2) ? any_handle() : size(), size()});
}

Word RandomArguments::image_description() {
  const Word type = CL_MEM_OBJECT_BUFFER + below(8);
  const Word pitch = one_in(4) ? size() : 0;
  return in_memory({type, size(), size(), size(), size(), pitch, one_in(4) ? size() : 0,
                    one_in(16) ? number() : 0, one_in(3) ? handle("cl_mem") : 0});
}

Word RandomArguments::in_memory(const std::vector<Word>& words) {
  char* start = memory_ + std::exchange(memory_used_, memory_used_ + bytes_per_pointer);
  std::memset(start, 0, bytes_per_pointer);
  std::memcpy(start, words.data(), words.size() * sizeof(Word));
  return reinterpret_cast<Word>(start);
}

Word RandomArguments::draw_one(const Parameter& parameter) {
  const Shape shape = parameter.shape;
  if (shape == Shape::handle) return handle(parameter.kind);
  if (shape == Shape::number) return number();
  if (shape == Shape::size) return size();
  if (one_in(shape == Shape::bytes ? 4 : 8)) return 0;
  switch (shape) {
    case Shape::handles:
      return in_memory({handle(parameter.kind), handle(parameter.kind), handle(parameter.kind)});
    case Shape::sizes:
      return sizes();
    case Shape::text:
      return text();
    case Shape::texts:
      return in_memory({text(), text()});
    case Shape::addresses:
      return in_memory({bytes(), bytes()});
    case Shape::callback:
      return one_in(3) ? 0 : parameter.callback;
    case Shape::image_format:
      return in_memory({(one_in(4) ? number() : CL_RGBA) | (CL_SNORM_INT8 + below(18)) << 32});
    case Shape::image_description:
      return image_description();
    case Shape::code:
      return in_memory({CL_SUCCESS});
    default:
      return bytes();
  }
}

std::vector<Word> RandomArguments::draw(std::span<const Parameter> parameters) {
  memory_used_ = 0;
  std::vector<Word> words;
  for (size_t i = 0; i < parameters.size(); ++i) {
    words.push_back(draw_one(parameters[i]));
    // Most lists get a count that suits them, or few calls would pass their first check.
    const bool is_list =
        i > 0 && parameters[i].shape == Shape::handles && parameters[i - 1].shape == Shape::number;
    if (is_list && !one_in(6)) {
      if (one_in(2)) words[i] = 0;
      words[i - 1] = words[i] != 0 ? 1 : 0;
    }
  }
  return words;
}

}  // namespace gpumock::tests

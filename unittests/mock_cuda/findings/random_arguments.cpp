#include "unittests/mock_cuda/findings/random_arguments.hpp"

#include <algorithm>
#include <cstring>

namespace gpumock::cuda_tests {
namespace {

constexpr Word too_large = Word{1} << 62;
constexpr Word unmapped = 0x1008;
constexpr size_t filled_items = 8;

}  // namespace

Word RandomArguments::value(std::type_index type) {
  if (const auto found = offered_.find(type); found != offered_.end()) {
    const bool is_callback = type == typeid(CUhostFn) || type == typeid(CUstreamCallback) ||
                             type == typeid(CUoccupancyB2DSize);
    if (below(8) != 0) return one_of(found->second);
    if (is_callback || below(2) == 0) return 0;
    if (type == typeid(CUdeviceptr)) return one_of(found->second) + below(2 * buffer_bytes);
    return one_of(
        {unmapped, offered_.at(typeid(CUmodule)).front(), offered_.at(typeid(CUevent)).front()});
  }
  if (type == typeid(size_t)) return one_of({0, 1, 1, 2, 4, 4, 8, 64, too_large, SIZE_MAX});
  return one_of({0, 0, 0, 0, 1, 1, 1, 2, 3, 4, below(32), UINT32_MAX});
}

Word RandomArguments::draw(const Parameter& parameter, size_t position) {
  if (!parameter.is_pointer) return value(parameter.type);
  if (below(10) == 0) return 0;
  Word* const words = &memory_[position * words_per_argument];
  std::fill_n(words, words_per_argument, 0);
  if (const auto example = examples_.find(parameter.type); example != examples_.end()) {
    const std::vector<char>& bytes = example->second;
    std::memcpy(words, bytes.data(), bytes.size());
    if (below(2) == 0) words[1 + below(bytes.size() / sizeof(Word) - 1)] = value(typeid(size_t));
  } else if (parameter.type == typeid(char) || (parameter.type == typeid(void) && below(2) == 0)) {
    const char* texts[] = {"scale", "counter", "", kernels_ptx};
    const char* text = texts[below(std::size(texts))];
    std::memcpy(words, text, std::strlen(text));
  } else if (parameter.type == typeid(void*)) {
    const Word spare = reinterpret_cast<Word>(&memory_[most_parameters * words_per_argument]);
    std::fill_n(words, below(filled_items), spare);
  } else if (offered_.contains(parameter.type) || parameter.type == typeid(size_t)) {
    std::generate_n(words, filled_items, [&] { return value(parameter.type); });
  } else {
    words[0] = value(parameter.type);
  }
  return reinterpret_cast<Word>(words);
}

void RandomArguments::absorb(const Parameter& parameter, Word argument) {
  const auto found = offered_.find(parameter.type);
  if (!parameter.is_pointer || argument == 0 || found == offered_.end()) return;
  const Word written = *reinterpret_cast<const Word*>(argument);
  if (std::ranges::count(found->second, written) == 0) found->second.push_back(written);
}

}  // namespace gpumock::cuda_tests

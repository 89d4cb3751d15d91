#include "mock_cuda/preload/nvcc_flags.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <string_view>

namespace gpumock::preload {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, word) != choices.end();
}

// Removes the text up to the first of `separators` from `rest`, and returns it.
std::string_view take_word(std::string_view& rest, const char* separators) {
  const std::string_view word(rest.data(), std::min(rest.find_first_of(separators), rest.size()));
  rest.remove_prefix(std::min(word.size() + 1, rest.size()));
  return word;
}

// What a command asks nvcc for.
class NvccCommand {
 public:
  explicit NvccCommand(int device) : device_(device) {}

  // An option and its value are read alike, whether a blank or a sign parts them.
  void read(std::string_view text) {
    while (!text.empty()) {
      const std::string_view word = take_word(text, " =,\"[]");
      if (word.empty()) continue;
      if (is_one_of(previous_, {"-arch", "--gpu-architecture", "arch"})) read_architecture(word);
      makes_cubin_ |= is_one_of(word, {"-cubin", "--cubin"});
      has_lines_ |= is_one_of(word, {"-lineinfo", "--generate-line-info", "-G", "--device-debug"});
      takes_no_gencode_ |=
          word.starts_with("lto_") ||
          is_one_of(word, {"-ptx", "--ptx", "-optix-ir", "--optix-ir", "-ltoir", "--ltoir", "-dlto",
                           "--dlink-time-opt", "-lto", "--lto"});
      previous_ = word;
    }
  }

  // Empty if there is nothing to add.
  void write_flag(std::span<char> flag) const {
    flag[0] = '\0';
    if (makes_cubin_) {
      // A cubin with line information holds its PTX.
      if (!has_lines_) std::snprintf(flag.data(), flag.size(), "-lineinfo");
    } else if (best_ != 0 && !takes_no_gencode_) {
      std::snprintf(flag.data(), flag.size(), "-gencode=arch=compute_%d%s,code=compute_%d%s", best_,
                    suffix_, best_, suffix_);
    }
  }

 private:
  // The device would run the latest one that is not beyond it.
  void read_architecture(std::string_view name) {
    constexpr int base = 10;
    int number = 0;
    if (name == "native" || name == "all") number = device_;
    if (name == "all-major") number = device_ / base * base;
    const std::string_view kind = take_word(name, "_");
    // Every argument ends with a null, which stops the conversion.
    if (is_one_of(kind, {"sm", "compute"})) number = std::atoi(name.data());
    const char* suffix = name.ends_with('a') ? "a" : name.ends_with('f') ? "f" : "";
    const bool suits = *suffix == 'a' ? number == device_ : number <= device_;
    if (!suits || number < best_ || (number == best_ && *suffix == '\0')) return;
    best_ = number;
    suffix_ = suffix;
  }

  int device_;
  std::string_view previous_;
  bool makes_cubin_ = false;
  bool has_lines_ = false;
  bool takes_no_gencode_ = false;
  int best_ = 0;  // 0 if none suits, or the command leaves it to nvcc, which then keeps PTX
  const char* suffix_ = "";
};

const char* text_of_variable(const char* name) {
  const char* text = std::getenv(name);
  return text ? text : "";
}

}  // namespace

void keep_ptx_in_nvcc(std::span<char* const> arguments, int device) {
  const char* appended = text_of_variable("NVCC_APPEND_FLAGS");
  NvccCommand command(device);
  command.read(text_of_variable("NVCC_PREPEND_FLAGS"));
  for (const char* argument : arguments) command.read(argument);
  command.read(appended);
  char flag[96];
  command.write_flag(flag);
  char* flags = nullptr;
  if (*flag == '\0' || asprintf(&flags, "%s %s", appended, flag) < 0) return;
  setenv("NVCC_APPEND_FLAGS", flags, 1);
  std::free(flags);
}

}  // namespace gpumock::preload

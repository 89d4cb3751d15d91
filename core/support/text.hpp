// Reading what people type and save.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace gpumock::core {

// A wrong option, profile, suppression or name. The message is complete, and meant for the user.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::string_view trim(std::string_view text);
// The trimmed pieces that are not empty.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);
std::string_view base_name(std::string_view path);
// The value of an environment variable; empty if it is not set.
std::string variable_text(const char* name);
// The name itself, unless it is a C++ symbol.
std::string demangled(const char* name);
// What the source calls a kernel whose name is mangled: "blas::scale<float>" for a function, or the
// type that names a SYCL kernel. Empty for a plain name.
std::string source_name_of(const std::string& symbol);
// "1 error", "2 errors"
std::string counted(std::uint64_t count, std::string_view noun);
// Decimal, or hexadecimal after 0x.
std::optional<std::uint64_t> parse_unsigned(std::string_view text);

// `unknown rule "leek"; did you mean "leak"?`
std::string unknown_name(std::string_view what, std::string_view name,
                         const std::vector<std::string>& known);

inline constexpr std::size_t max_text_file_bytes = std::size_t{1} << 20;
// The file as UTF-8 with plain newlines and no byte-order mark. Throws InputError.
std::string read_text_file(const std::string& path, std::string_view what,
                           std::size_t most_bytes = max_text_file_bytes);

}  // namespace gpumock::core

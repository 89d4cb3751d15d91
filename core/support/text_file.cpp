// read_text_file(): files as editors and shells save them.
#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "core/support/escape.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

constexpr int milliseconds_to_await_a_writer = 1000;

class InputFile {
 public:
  // Without O_NONBLOCK, opening a pipe would wait for a writer for ever.
  explicit InputFile(const std::string& path)
      : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)) {
    if (descriptor_ < 0) throw InputError(std::strerror(errno));
  }
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() { close(descriptor_); }

  std::string contents(std::size_t most_bytes) const {
    // This times out for a pipe whose writer is slow, or has never come.
    pollfd wanted{descriptor_, POLLIN, 0};
    const auto ready = TEMP_FAILURE_RETRY(poll(&wanted, 1, milliseconds_to_await_a_writer));
    fcntl(descriptor_, F_SETFL, 0);
    std::string bytes = read_to_end(most_bytes);
    if (ready == 0 && bytes.empty()) throw InputError("it is a pipe that nothing writes to");
    return bytes;
  }

 private:
  std::string read_to_end(std::size_t most_bytes) const {
    std::string bytes;
    std::array<char, 4096> block{};
    while (const ssize_t size = read(descriptor_, block.data(), block.size())) {
      if (size < 0 && errno == EINTR) continue;
      if (size < 0) throw InputError(std::strerror(errno));
      bytes.append(block.data(), size);
      if (bytes.size() > most_bytes)
        throw InputError(fmt::format("it is larger than {} MiB", most_bytes >> 20));
    }
    return bytes;
  }

  int descriptor_;
};

// Files that were joined have a byte-order mark where each began.
std::string with_plain_lines(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.find('\r') == text.npos && text.find(byte_order_mark) == text.npos)
    return std::string(text);
  std::string plain;
  while (!text.empty()) {
    if (text.starts_with(byte_order_mark) && (plain.empty() || plain.back() == '\n')) {
      text.remove_prefix(byte_order_mark.size());
      continue;
    }
    if (!text.starts_with("\r\n")) plain += text[0] == '\r' ? '\n' : text[0];
    text.remove_prefix(1);
  }
  return plain;
}

}  // namespace

std::string read_text_file(const std::string& path, std::string_view what, std::size_t most_bytes) {
  try {
    const std::string bytes = InputFile(path).contents(most_bytes);
    if (bytes.find('\0') != std::string::npos) {
      throw InputError("it has NUL bytes, as binary and UTF-16 files do; save it as UTF-8");
    }
    return with_plain_lines(bytes);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read {} {}: {}", what, printable(path), error.what()));
  }
}

}  // namespace gpumock::core

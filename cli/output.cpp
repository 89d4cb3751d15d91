#include "cli/output.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "core/support/terminal.hpp"
#include "core/support/text.hpp"

namespace gpumock::cli {
namespace {

bool write_whole(int file, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(file, text.data(), text.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) text.remove_prefix(written);
  }
  return true;
}

bool write_and_close(int file, std::string_view text) {
  if (file < 0) return false;
  const bool is_written = write_whole(file, text);
  return close(file) == 0 && is_written;
}

[[noreturn]] void refuse_to_write(std::string_view where, int error) {
  throw core::InputError(fmt::format("cannot write {}: {}", where, std::strerror(error)));
}

}  // namespace

void print(std::string_view text) {
  if (!write_whole(STDOUT_FILENO, text)) refuse_to_write("to standard output", errno);
}

void start_log(const std::string& path, bool continued) {
  if (path.empty()) return;
  const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (continued ? 0 : O_TRUNC);
  if (!write_and_close(open(path.c_str(), flags, 0666), "")) refuse_to_write(path, errno);
  core::set_log_file(path);
}

void print_closing_lines(std::string_view text, const std::string& log) {
  core::write_highlighted(STDERR_FILENO, text);
  if (!log.empty()) core::write_message(text);
}

void replace_file(const std::string& path, std::string_view text) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    if (write_and_close(open(path.c_str(), O_WRONLY | O_CLOEXEC), text)) return;
    refuse_to_write(path, errno);
  }
  // Renaming would take the place of a link, and pass over a file's protection.
  const std::string target = exists ? std::filesystem::canonical(path).string() : path;
  if (exists && access(target.c_str(), W_OK) != 0) refuse_to_write(path, errno);
  const std::string draft = fmt::format("{}.{}.tmp", target, getpid());
  const int file = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0) refuse_to_write(path, errno);
  if (exists) fchmod(file, old.st_mode & ACCESSPERMS);
  if (write_and_close(file, text) && rename(draft.c_str(), target.c_str()) == 0) return;
  const int error = errno;
  unlink(draft.c_str());
  refuse_to_write(path, error);
}

}  // namespace gpumock::cli

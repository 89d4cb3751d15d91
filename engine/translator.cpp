#include "engine/translator.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "core/support/text.hpp"
#include "engine/toolchain.hpp"

namespace gpumock::engine {
namespace {

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  int number() const { return number_; }

 private:
  int number_;
};

// The translator reads its input twice, so that must be a file. What it writes goes to files too,
// since those never fill up and need no reader meanwhile.
Descriptor file_in_memory() { return Descriptor(memfd_create("gpumock SPIR-V", MFD_CLOEXEC)); }

bool fill(const Descriptor& file, std::span<const std::byte> bytes) {
  // Writing past `ulimit -f` would kill the process.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size() > limit.rlim_cur) {
    errno = EFBIG;
    return false;
  }
  return pwrite(file.number(), bytes.data(), bytes.size(), 0) == std::ssize(bytes);
}

std::string contents_of(const Descriptor& file) {
  std::string text(std::max<off_t>(lseek(file.number(), 0, SEEK_END), 0), '\0');
  text.resize(std::max<ssize_t>(pread(file.number(), text.data(), text.size(), 0), 0));
  return text;
}

Translation cannot_start(int error) {
  return {.problem =
              fmt::format("the SPIR-V translator cannot be started: {}", std::strerror(error))};
}

}  // namespace

Translation run_translator(const device_code::spirv::PlainModule& module) {
  // Damage can make it loop or allocate without end, so a shell sets limits first.
  std::string command =
      "ulimit -c 0; ulimit -t 120; ulimit -v 8000000; exec \"$0\" -r --spirv-target-env=CL2.0 -o - "
      "/dev/stdin";
  if (module.has_argument_info)
    command +=
        " --spirv-gen-kernel-arg-name-md --preserve-ocl-kernel-arg-type-metadata-through-string";
  const char* translator = toolchain().spirv_translator.c_str();
  const char* arguments[] = {"sh", "-c", command.c_str(), translator, nullptr};
  const char* environment[] = {"LLVM_DISABLE_SYMBOLIZATION=1", nullptr};
  if (access(translator, X_OK) != 0)
    return {.problem =
                fmt::format("gpumock needs {} to read SPIR-V, and cannot run it", translator)};

  const Descriptor input = file_in_memory();
  const Descriptor output = file_in_memory();
  const Descriptor messages = file_in_memory();
  if (messages.number() < 0 || !fill(input, std::as_bytes(std::span(module.words))))
    return cannot_start(errno);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.number(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.number(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, messages.number(), STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, "/bin/sh", &actions, nullptr, const_cast<char**>(arguments),
                                const_cast<char**>(environment));
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return cannot_start(error);

  // The application may reap children itself, so the output counts and not the status.
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  if (std::string bitcode = contents_of(output); bitcode.starts_with("BC"))
    return {std::move(bitcode)};
  const std::vector<std::string> lines = core::split(contents_of(messages), '\n');
  const bool has_reason = !lines.empty() && !lines.front().starts_with("PLEASE");
  return {.problem = "the SPIR-V is invalid, or too new for LLVM " GPUMOCK_LLVM_MAJOR
                     "'s translator: " +
                     (has_reason ? lines.front() : "it crashed")};
}

}  // namespace gpumock::engine

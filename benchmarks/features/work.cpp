#include "benchmarks/features/work.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <stdexcept>

#include <gpumock/control.h>

#include "benchmarks/drivers.hpp"
#include "benchmarks/features/matrices.hpp"

namespace gpumock::bench {
namespace {

struct Session {
  explicit Session(const Driver& chosen) : driver(chosen) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    device->release_buffer(from);
    device->release_buffer(to);
    device->release_queue(queue);
  }

  const Driver& driver;
  std::unique_ptr<Device> device = driver.open();
  Handle queue = device->create_queue();
  Handle to = device->create_buffer(small_transfer);
  Handle from = device->create_buffer(small_transfer);
};
Session* session = nullptr;

char* host_bytes(std::size_t size) {
  static std::vector<char> bytes;
  if (bytes.size() < size) bytes.assign(size, 1);
  return bytes.data();
}

void transfers(std::size_t count) {
  Device& device = *session->device;
  for (std::size_t i = 0; i < count; ++i) {
    Handle buffer = device.create_buffer(small_transfer);
    try {
      device.write_and_wait(session->queue, buffer, host_bytes(small_transfer), small_transfer);
    } catch (const std::runtime_error&) {
      // A sweep has failed the call.
    }
    device.release_buffer(buffer);
  }
}

// Each is a double release of a buffer with a label of its own.
void findings(std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    Handle buffer = session->device->create_buffer(word_size);
    CHECKED(gpumock_set_label(buffer, ("buffer_" + std::to_string(i)).c_str()));
    try {
      for (;;) session->device->release_buffer(buffer);
    } catch (const std::runtime_error&) {
      // The second release is refused.
    }
  }
}

void await_child(pid_t child) {
  int status = 0;
  CHECKED(waitpid(child, &status, 0) != child || status != 0);
}

// Starts this program again, with that descriptor as its standard input.
void run_peer(const char* feature, std::size_t size, int input) {
  std::vector<std::string> words{"peer", session->driver.name, feature, std::to_string(size),
                                 "once"};
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  pid_t child = 0;
  CHECKED(posix_spawn(&child, "/proc/self/exe", &actions, nullptr, pointers.data(), environ));
  posix_spawn_file_actions_destroy(&actions);
  await_child(child);
  close(input);
}

void share_buffer(std::size_t size) {
  Device& device = *session->device;
  Handle buffer = device.create_buffer(size);
  device.write_and_wait(session->queue, buffer, host_bytes(size), size);
  const IpcHandle handle = device.export_buffer(buffer);
  const int file = memfd_create("handle", MFD_CLOEXEC);
  CHECKED(pwrite(file, handle.data(), handle.size(), 0) < 0);
  run_peer("overwrite_shared_buffer", size, file);
  device.release_buffer(buffer);
}

void overwrite_shared_buffer(std::size_t size) {
  IpcHandle handle{};
  CHECKED(read(STDIN_FILENO, handle.data(), handle.size()) < 0);
  Handle buffer = session->device->import_buffer(handle);
  session->device->write_and_wait(session->queue, buffer, host_bytes(size), size);
  session->device->close_import(buffer);
}

void overwrite_file(int file, std::size_t size) {
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  CHECKED(pages == MAP_FAILED);
  std::memcpy(pages, host_bytes(size), size);
  munmap(pages, size);
}

void share_pages(std::size_t size) {
  const int file = memfd_create("pages", MFD_CLOEXEC);
  CHECKED(ftruncate(file, static_cast<off_t>(size)));
  overwrite_file(file, size);
  run_peer("overwrite_shared_pages", size, file);
}

void checked_transfers(std::size_t count) {
  gpumock_begin_test();
  transfers(count);
  gpumock_end_test();
  gpumock_visit_findings([](const gpumock_finding* finding,
                            void* /*data*/) { throw std::runtime_error(finding->report); },
                         nullptr);
}

// It has as many runs as forked_transfers(), or a few more.
void swept_transfers(std::size_t count) {
  const auto body = [](void* its_count) -> const char* {
    try {
      transfers(*static_cast<std::size_t*>(its_count));
    } catch (const std::runtime_error&) {
      // That is how it handles the fault.
    }
    return nullptr;
  };
  gpumock_begin_test();
  const gpumock_status status = gpumock_sweep_faults(body, &count);
  gpumock_end_test();
  if (status != GPUMOCK_OK) throw std::runtime_error(gpumock_last_error());
}

// A sweep has one run with no fault, and fails the first and the last of three calls.
void forked_transfers(std::size_t count) {
  constexpr int runs = 7;
  for (int run = 0; run < runs; ++run) {
    const pid_t child = fork();
    if (child == 0) {
      transfers(count);
      _exit(0);
    }
    await_child(child);
  }
}

const std::map<std::string_view, void (*)(std::size_t)> features{
    {"transfers", transfers},
    {"checked_transfers", checked_transfers},
    {"swept_transfers", swept_transfers},
    {"forked_transfers", forked_transfers},
    {"findings", findings},
    {"module",
     [](std::size_t kernels) {
       session->device->load_and_launch(session->queue, session->to, kernels - 1);
     }},
    {"image",
     [](std::size_t side) {
       session->device->round_trip_image(session->queue, side,
                                         host_bytes(side * side * pixel_size));
     }},
    {"graph",
     [](std::size_t nodes) {
       session->device->run_graph(session->queue, session->to, session->from, nodes);
     }},
    {"chain",
     [](std::size_t length) {
       session->device->run_chain({&session->queue, 1}, session->to, session->from, length);
     }},
    {"share_buffer", share_buffer},
    {"overwrite_shared_buffer", overwrite_shared_buffer},
    {"share_pages", share_pages},
    {"overwrite_shared_pages", [](std::size_t size) { overwrite_file(STDIN_FILENO, size); }},
#ifdef WITH_CUBLAS
    {"cublas_product", cublas_product},
    {"blis_product", blis_product},
#endif
};

}  // namespace
}  // namespace gpumock::bench

using namespace gpumock::bench;

void open_driver(const char* name) {
  const auto driver = std::ranges::find(drivers(), name, &Driver::name);
  if (driver == drivers().end()) throw NotInThisApi();
  static Session only(*driver);
  session = &only;
}

void do_feature(const char* name, size_t size) {
  const auto feature = features.find(name);
  if (feature == features.end()) throw NotInThisApi();
  feature->second(size);
}

// Shows, with no timing, that a driver reads an image without keeping other threads out.
#pragma once

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <functional>
#include <string_view>
#include <thread>

namespace gpumock {

// A copy of an image whose pages fault whenever a reader moves on to another. At each fault, the
// reader stands still until another thread has made a call. The driver must have started before.
class WatchedImage {
 public:
  WatchedImage(std::string_view bytes, std::function<void()> call)
      : size_(bytes.size()),
        pages_(static_cast<char*>(
            mmap(nullptr, room(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))),
        caller_([this, call = std::move(call)] {
          for (; !is_over_; std::this_thread::yield()) {
            if (calls_ == faults_) continue;
            call();
            ++calls_;
          }
        }) {
    bytes.copy(data(), size_);
    mprotect(pages_ + page_, room() - page_, PROT_NONE);
    current = this;
    struct sigaction action {};
    action.sa_sigaction = [](int, siginfo_t* info, void*) {
      current->on_fault(static_cast<char*>(info->si_addr));
    };
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGSEGV, &action, &previous_);
  }
  WatchedImage(const WatchedImage&) = delete;
  WatchedImage& operator=(const WatchedImage&) = delete;

  ~WatchedImage() {
    sigaction(SIGSEGV, &previous_, nullptr);
    is_over_ = true;
    caller_.join();
    munmap(pages_, room());
    EXPECT_GT(faults_, 0) << "nothing read the image";
    EXPECT_FALSE(has_stalled_) << "another thread's call waited for the reader of the image";
  }

  // Only the first bytes, which hold the magic number, are not watched. A NUL follows the last.
  char* data() const { return pages_ + page_ - 8; }
  std::size_t size() const { return size_; }

 private:
  std::size_t room() const { return (size_ / page_ + 2) * page_; }

  void on_fault(const char* address) {
    if (address < pages_ || address >= pages_ + room()) {
      sigaction(SIGSEGV, &previous_, nullptr);
      return;
    }
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
    for (++faults_; calls_ != faults_ && !has_stalled_; std::this_thread::yield()) {
      has_stalled_ = std::chrono::steady_clock::now() > deadline;
    }
    // Two pages stay open, since one instruction may read both.
    char*& oldest = open_[faults_ % 2];
    if (oldest) mprotect(oldest, page_, PROT_NONE);
    oldest = pages_ + (address - pages_) / page_ * page_;
    mprotect(oldest, page_, PROT_READ);
  }

  static inline WatchedImage* current = nullptr;

  const std::size_t page_ = getpagesize();
  std::size_t size_;
  char* pages_;
  char* open_[2] = {};
  struct sigaction previous_ {};
  std::atomic<int> faults_ = 0;
  std::atomic<int> calls_ = 0;
  std::atomic<bool> is_over_ = false;
  bool has_stalled_ = false;
  std::thread caller_;
};

// SPIR-V that spans several pages, by instructions that do nothing.
template <typename Bytes>
std::string padded_spirv(const Bytes& spirv) {
  std::string padded(spirv.begin(), spirv.end());
  for (int i = 0; i < 8192; ++i) padded.append("\0\0\1\0", 4);
  return padded;
}

}  // namespace gpumock

// The objects that most cases start from. Their names are short because they fill the recordings.
#pragma once
#include <atomic>
#include <cstring>

#include "support/observe.hpp"

namespace conformance {

constexpr auto GLOBAL = CU_STREAM_CAPTURE_MODE_GLOBAL;
constexpr auto THREAD_LOCAL = CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
constexpr auto RELAXED = CU_STREAM_CAPTURE_MODE_RELAXED;
constexpr size_t usual_size = 4096;
constexpr size_t MiB = 1 << 20;
constexpr size_t huge_size = size_t{1} << 50;
constexpr CUmemLocation on_device{CU_MEM_LOCATION_TYPE_DEVICE, 0};
constexpr CUmemLocation on_host{CU_MEM_LOCATION_TYPE_HOST, 0};

// Made by set_up(). Buffers have usual_size zeroed bytes.
inline CUcontext ctx;      // the primary context, current
inline CUstream s, t, nb;  // two blocking streams and a non-blocking one
inline CUevent e, f;
inline CUdeviceptr d, d2;
inline char* pinned;
alignas(usual_size) inline char pageable[usual_size];
inline CUmemoryPool pool;  // the default pool
inline CUgraph g;          // empty
inline CUgraphExec x;      // left for the case to instantiate
void set_up();

// Made by load_kernels(), from kernels_ptx.
extern const char* const kernels_ptx;
inline CUmodule mod;
inline CUfunction k;  // "noop"
inline CUlibrary lib;
inline CUkernel kern;  // "noop"
inline unsigned count_argument = 1;
inline char blob_argument[24];
inline void* args[] = {&d, &count_argument, blob_argument};
void load_kernels();
CUfunction function(const char* name);
CUresult launch(CUfunction kernel, CUstream stream);
// A module of the given version and target around `body`.
std::string ptx(const std::string& body, const std::string& version = "8.0",
                const std::string& target = "sm_90");

inline std::string image_folder;
// Both skip the case if nvcc did not build the image.
std::string image_path(const std::string& name);
std::string image(const std::string& name);

// A file that is removed again.
class TemporaryFile {
 public:
  explicit TemporaryFile(const std::string& content = "");
  TemporaryFile(const TemporaryFile&) = delete;
  ~TemporaryFile();
  const char* path() const { return path_.c_str(); }
  std::string read() const;

 private:
  std::string path_ = "/tmp/cuda_conformance.XXXXXX";
};

inline CUdeviceptr at(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }
inline char* host(CUdeviceptr pointer) { return reinterpret_cast<char*>(pointer); }
inline void nothing(void*) {}
inline void increment(void* counter) { ++*static_cast<std::atomic<int>*>(counter); }
inline void no_callback(CUstream, CUresult, void*) {}

CUcontext new_context(unsigned flags = 0);  // pushed
CUstream new_stream(unsigned flags = 0);
CUevent new_event(unsigned flags = 0);
CUdeviceptr new_memory(size_t size = usual_size);
CUdeviceptr new_managed(unsigned flags = CU_MEM_ATTACH_GLOBAL);
CUdeviceptr new_pooled(CUstream stream, size_t size = usual_size);
char* new_pinned(unsigned flags = 0);
char* new_pages(size_t size = usual_size);
char* new_registered(unsigned flags = 0);
CUmemPoolProps pool_properties();
CUmemoryPool new_pool();

// Device to device: 2 rows of 16 bytes from d2 to d, with a pitch of 64. In 3D, 2 layers of 4 rows.
CUDA_MEMCPY2D copy_2d();
CUDA_MEMCPY3D copy_3d();
CUstreamBatchMemOpParams write_op(CUdeviceptr address, unsigned value);

// These wait for the context first.
unsigned word(CUdeviceptr pointer);
std::string bytes(CUdeviceptr pointer, size_t count);

// Runs `body` on a new thread, with `context` current, and waits for it.
void on_thread(CUcontext context, const std::function<void()>& body);

// Runs `body` in a forked process, and waits for it. This one dies if that one does.
void in_child(const std::function<void()>& body);

// Keeps a stream busy until it is destroyed, or until a time-out frees a call that waits for it.
class Hold {
 public:
  explicit Hold(CUstream stream, int milliseconds = 3000);
  Hold(const Hold&) = delete;
  ~Hold();
  bool expired() const { return finished_; }

 private:
  int milliseconds_;
  std::atomic<bool> released_ = false, finished_ = false;
};

}  // namespace conformance

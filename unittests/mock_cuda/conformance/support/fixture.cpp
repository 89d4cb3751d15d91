#include "support/fixture.hpp"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <thread>

namespace conformance {
namespace {

constexpr unsigned child_timeout_seconds = 20;

std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

void pause_briefly() { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }

}  // namespace

const char* const kernels_ptx = R"(.version 8.0
.target sm_90
.address_size 64
.visible .global .align 4 .u32 counter = 7;
.visible .global .align 4 .b8 zeroed[40];
.visible .const .align 4 .u32 table[4] = {1, 2, 3, 4};
.visible .entry noop(.param .u64 p, .param .u32 n, .param .align 8 .b8 blob[24]) { ret; }
.visible .entry bare() { ret; }
.visible .entry bounded() .maxntid 128, 1, 1 { ret; }
.visible .entry exact() .reqntid 32, 2, 1 { ret; }
.visible .entry clustered() .explicitcluster .reqnctapercluster 2, 1, 1 { ret; }
.visible .entry tiled() {
  .shared .align 4 .b8 tile[8192];
  .reg .u32 %r;
  mov.u32 %r, %tid.x;
  st.volatile.shared.u32 [tile], %r;
  ret;
}
)";

void set_up() {
  cuInit(0);
  cuDevicePrimaryCtxRetain(&ctx, 0);
  cuCtxSetCurrent(ctx);
  s = new_stream();
  t = new_stream();
  nb = new_stream(CU_STREAM_NON_BLOCKING);
  e = new_event();
  f = new_event();
  // The spacers keep an overrun of one buffer from landing in the next.
  d = new_memory();
  new_memory(16 * usual_size);
  d2 = new_memory();
  new_memory(16 * usual_size);
  pinned = new_pinned();
  std::memset(pinned, 0, usual_size);
  cuMemsetD8(d, 0, usual_size);
  cuMemsetD8(d2, 0, usual_size);
  cuCtxSynchronize();
  cuDeviceGetDefaultMemPool(&pool, 0);
  cuGraphCreate(&g, 0);
  NAME(ctx);
  NAME(s);
  NAME(t);
  NAME(nb);
  NAME(e);
  NAME(f);
  NAME(pool);
  NAME(g);
  NAME_RANGE(d, usual_size);
  NAME_RANGE(d2, usual_size);
  NAME_RANGE(pinned, usual_size);
  NAME_RANGE(pageable, usual_size);
  give_name("legacy", at(CU_STREAM_LEGACY));
  give_name("per_thread", at(CU_STREAM_PER_THREAD));
}

void load_kernels() {
  cuModuleLoadData(&mod, kernels_ptx);
  cuModuleGetFunction(&k, mod, "noop");
  cuLibraryLoadData(&lib, kernels_ptx, nullptr, nullptr, 0, nullptr, nullptr, 0);
  cuLibraryGetKernel(&kern, lib, "noop");
  NAME(mod);
  NAME(k);
  NAME(lib);
  NAME(kern);
}

CUfunction function(const char* name) {
  CUfunction found = nullptr;
  cuModuleGetFunction(&found, mod, name);
  give_name(name, at(found));
  return found;
}

CUresult launch(CUfunction kernel, CUstream stream) {
  return cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, stream, args, nullptr);
}

std::string ptx(const std::string& body, const std::string& version, const std::string& target) {
  return ".version " + version + "\n.target " + target + "\n.address_size 64\n" + body + "\n";
}

std::string image_path(const std::string& name) {
  std::string path = image_folder + "/" + name;
  if (access(path.c_str(), R_OK) != 0) skip(name + " is missing: building it needs nvcc");
  return path;
}

std::string image(const std::string& name) { return read_file(image_path(name)); }

TemporaryFile::TemporaryFile(const std::string& content) {
  const int descriptor = mkstemp(path_.data());
  if (descriptor < 0) skip("cannot create " + path_);
  close(descriptor);
  std::ofstream(path_, std::ios::binary) << content;
}
TemporaryFile::~TemporaryFile() { std::remove(path()); }
std::string TemporaryFile::read() const { return read_file(path_); }

CUcontext new_context(unsigned flags) {
  CUcontext context = nullptr;
  cuCtxCreate(&context, nullptr, flags, 0);
  return context;
}

CUstream new_stream(unsigned flags) {
  CUstream stream = nullptr;
  cuStreamCreate(&stream, flags);
  return stream;
}

CUevent new_event(unsigned flags) {
  CUevent event = nullptr;
  cuEventCreate(&event, flags);
  return event;
}

CUdeviceptr new_memory(size_t size) {
  CUdeviceptr pointer = 0;
  cuMemAlloc(&pointer, size);
  return pointer;
}

CUdeviceptr new_managed(unsigned flags) {
  CUdeviceptr pointer = 0;
  cuMemAllocManaged(&pointer, usual_size, flags);
  return pointer;
}

CUdeviceptr new_pooled(CUstream stream, size_t size) {
  CUdeviceptr pointer = 0;
  cuMemAllocAsync(&pointer, size, stream);
  return pointer;
}

char* new_pinned(unsigned flags) {
  void* pointer = nullptr;
  cuMemHostAlloc(&pointer, usual_size, flags);
  return static_cast<char*>(pointer);
}

char* new_pages(size_t size) {
  return static_cast<char*>(
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

char* new_registered(unsigned flags) {
  char* pages = new_pages(2 * usual_size);
  cuMemHostRegister(pages, usual_size, flags);
  return pages;
}

CUmemPoolProps pool_properties() {
  return {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED, .location = on_device};
}

CUmemoryPool new_pool() {
  const CUmemPoolProps properties = pool_properties();
  CUmemoryPool created = nullptr;
  cuMemPoolCreate(&created, &properties);
  return created;
}

CUDA_MEMCPY2D copy_2d() {
  return {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
          .srcDevice = d2,
          .srcPitch = 64,
          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
          .dstDevice = d,
          .dstPitch = 64,
          .WidthInBytes = 16,
          .Height = 2};
}

CUDA_MEMCPY3D copy_3d() {
  return {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
          .srcDevice = d2,
          .srcPitch = 64,
          .srcHeight = 4,
          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
          .dstDevice = d,
          .dstPitch = 64,
          .dstHeight = 4,
          .WidthInBytes = 16,
          .Height = 2,
          .Depth = 2};
}

CUstreamBatchMemOpParams write_op(CUdeviceptr address, unsigned value) {
  CUstreamBatchMemOpParams op;
  std::memset(&op, 0, sizeof op);
  op.writeValue.operation = CU_STREAM_MEM_OP_WRITE_VALUE_32;
  op.writeValue.address = address;
  op.writeValue.value = value;
  return op;
}

unsigned word(CUdeviceptr pointer) {
  unsigned value = 0;
  cuCtxSynchronize();
  cuMemcpy(at(&value), pointer, sizeof value);
  return value;
}

std::string bytes(CUdeviceptr pointer, size_t count) {
  std::vector<unsigned char> data(count);
  cuCtxSynchronize();
  cuMemcpy(at(data.data()), pointer, count);
  std::string text;
  for (const unsigned char byte : data) {
    text += "0123456789abcdef"[byte / 16];
    text += "0123456789abcdef"[byte % 16];
  }
  return text;
}

void on_thread(CUcontext context, const std::function<void()>& body) {
  std::thread([&] {
    if (context) cuCtxSetCurrent(context);
    body();
  }).join();
}

void in_child(const std::function<void()>& body) {
  const pid_t child = fork();
  if (child == 0) {
    // A fork inherits no alarm.
    alarm(child_timeout_seconds);
    body();
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status)) std::raise(WTERMSIG(status));
}

Hold::Hold(CUstream stream, int milliseconds) : milliseconds_(milliseconds) {
  const auto wait = [](void* self) {
    auto& hold = *static_cast<Hold*>(self);
    for (int i = 0; i < hold.milliseconds_ && !hold.released_; ++i) pause_briefly();
    hold.finished_ = true;
  };
  if (cuLaunchHostFunc(stream, wait, this) != CUDA_SUCCESS) finished_ = true;
}

Hold::~Hold() {
  released_ = true;
  while (!finished_) pause_briefly();
}

}  // namespace conformance

// For the cases on virtual memory, and on what processes share.
#pragma once
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "support/fixture.hpp"

namespace conformance {

constexpr size_t G = 2 * MiB;  // the granularity
constexpr auto POSIX = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
constexpr CUmemLocation on_node{CU_MEM_LOCATION_TYPE_HOST_NUMA, 0};

inline CUmemAllocationProp physical_properties(CUmemLocation location = on_device,
                                               CUmemAllocationHandleType types = {}) {
  return {
      .type = CU_MEM_ALLOCATION_TYPE_PINNED, .requestedHandleTypes = types, .location = location};
}

inline CUmemGenericAllocationHandle new_physical(
    size_t size = G, const CUmemAllocationProp& properties = physical_properties()) {
  CUmemGenericAllocationHandle handle = 0;
  cuMemCreate(&handle, size, &properties, 0);
  return handle;
}

inline CUdeviceptr new_range(size_t size) {
  CUdeviceptr start = 0;
  cuMemAddressReserve(&start, size, 0, 0, 0);
  return start;
}

inline CUresult allow(CUdeviceptr start, size_t size, int flags = 3,
                      CUmemLocation location = on_device) {
  const CUmemAccessDesc access{location, raw{flags}};
  return cuMemSetAccess(start, size, &access, 1);
}

inline CUdeviceptr new_mapped(CUmemGenericAllocationHandle handle, size_t size = G) {
  const CUdeviceptr start = new_range(size);
  cuMemMap(start, size, 0, handle, 0);
  allow(start, size);
  return start;
}

// A second process, which must be made before the driver is initialised. The two take turns, so
// that only one observes at a time.
class Peer {
 public:
  explicit Peer(const std::function<void(Peer&)>& body) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0) skip("there is no socket pair");
    child_ = fork();
    socket_ = ends[child_ == 0 ? 1 : 0];
    close(ends[child_ == 0 ? 0 : 1]);
    if (child_ != 0) return;
    alarm(20);
    body(*this);
    _exit(0);
  }
  Peer(const Peer&) = delete;
  ~Peer() { kill(); }

  void kill() {
    if (child_ <= 0) return;
    ::kill(child_, SIGKILL);
    waitpid(child_, nullptr, 0);
    child_ = 0;
  }

  template <class T>
  void send(const T& value) const {
    ::send(socket_, &value, sizeof value, MSG_NOSIGNAL);
  }
  template <class T>
  T receive() const {
    T value{};
    recv(socket_, &value, sizeof value, 0);
    return value;
  }
  void go_on() const { send('!'); }
  void wait() const { receive<char>(); }
  void take_turn() const {
    go_on();
    wait();
  }

  void send_file(int file) const {
    FileMessage message;
    std::memcpy(CMSG_DATA(&message.control()), &file, sizeof file);
    sendmsg(socket_, &message.header, MSG_NOSIGNAL);
  }
  int receive_file() const {
    FileMessage message;
    int file = -1;
    if (recvmsg(socket_, &message.header, 0) > 0)
      std::memcpy(&file, CMSG_DATA(&message.control()), sizeof file);
    return file;
  }

 private:
  struct FileMessage {
    FileMessage() { control() = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS}; }
    cmsghdr& control() { return *reinterpret_cast<cmsghdr*>(room); }

    char byte = 0;
    iovec data{&byte, 1};
    alignas(cmsghdr) char room[CMSG_SPACE(sizeof(int))]{};
    msghdr header{nullptr, 0, &data, 1, room, sizeof room, 0};
  };

  pid_t child_ = 0;
  int socket_ = -1;
};

inline void* as_handle(int file) { return reinterpret_cast<void*>(static_cast<intptr_t>(file)); }

// Each attribute whose value repeats from run to run.
inline void see_pointer(CUdeviceptr pointer) {
  EACH(int, attribute, 1, 3, 4, 11, 17)
  SEE(cuPointerGetAttribute(out.as<CUdeviceptr>(), raw{attribute}, pointer));
  EACH(int, attribute, 2, 6, 8, 9, 10, 13, 14, 15, 16)
  SEE(cuPointerGetAttribute(out.as<int>(), raw{attribute}, pointer));
  SEE(cuPointerGetAttribute(out.as<size_t>(), CU_POINTER_ATTRIBUTE_RANGE_SIZE, pointer));
  SEE(cuMemGetAddressRange(out, out2, pointer));
}

}  // namespace conformance

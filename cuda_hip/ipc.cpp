#include "cuda_hip/ipc.hpp"

#include <unistd.h>

#include "cuda_hip/calls.hpp"

namespace gpumock::cuda_hip {
namespace {

constexpr std::uint64_t ipc_magic = 0x6370696b636f6d67;

struct IpcHandle {
  SharedPages::Name name;
  std::size_t offset = 0;
  std::uint64_t magic = ipc_magic;
  std::array<std::byte, ipc_handle_bytes - sizeof name - sizeof offset - sizeof magic> zeros{};
};
static_assert(sizeof(IpcHandle) == ipc_handle_bytes);

Result<std::shared_ptr<SharedPages>> open_pages(const void* given, const IpcCodes& answers) {
  const auto handle = TRY(given_as<IpcHandle>(given, "the handle"));
  const pid_t exporter = handle.name.process;
  if (handle.magic != ipc_magic || exporter <= 0)
    return reject(Rule::invalid_handle, answers.malformed, "the handle was never exported");
  REQUIRE(exporter != getpid() || answers.own_process == 0, answers.own_process,
          "the handle was exported by this very process");
  if (auto pages = SharedPages::open(handle.name)) return pages;
  // One that has ended, but has not been waited for, has no program any more.
  const bool is_running = access(fmt::format("/proc/{}/exe", exporter).c_str(), F_OK) == 0;
  REQUIRE(is_running, answers.exporter_gone,
          "the process that exported the handle has ended, or /proc does not show it");
  return reject(Rule::invalid_call, answers.ended,
                "the process that exported the handle no longer has what it stands for");
}

}  // namespace

Result<> give_file(void* file, const SharedPages& pages) {
  TRY(require_host_range(file, sizeof(int), codes::invalid_value, "the output"));
  const int created = pages.new_file();
  if (created < 0) return Failure{codes::out_of_memory};
  return give_as<int>(file, created);
}

Result<std::shared_ptr<SharedPages>> open_file(const void* file, Code code) {
  const auto descriptor = static_cast<int>(reinterpret_cast<std::intptr_t>(file));
  auto pages = SharedPages::open(descriptor);
  REQUIRE(pages, code, "file descriptor {} is of nothing that a driver has exported", descriptor);
  return pages;
}

Result<> Ipc::export_memory(void* handle, Memory& memory, std::uint64_t family,
                            std::size_t offset) const {
  TRY(require_host_range(handle, ipc_handle_bytes, codes::invalid_value, "the output"));
  const SharedPages& pages =
      TRY(export_allocation(memory, /*ends_with_exporter=*/true, codes::invalid_value));
  write_note(pages, Exported::allocation, api, family);
  return give_as<IpcHandle>(handle, {pages.name(), offset});
}

std::size_t offset_in(const void* handle) {
  return given_as<IpcHandle>(handle, "the handle").take().offset;
}

Result<std::shared_ptr<SharedPages>> Ipc::open_memory(const void* handle, const IpcCodes& answers,
                                                      std::uint64_t family) const {
  auto pages = TRY(open_pages(handle, answers));
  const auto* exported = read_note<std::uint64_t>(pages.get(), Exported::allocation, api);
  REQUIRE(exported && *exported == family, answers.malformed,
          "the handle is not of memory that this call can open");
  REQUIRE(!is_freed_by_exporter(*pages), answers.ended,
          "the process that exported the memory has freed it");
  return pages;
}

Result<> Ipc::export_event(void* handle, StreamEvent& event, Queue& queue) const {
  TRY(require_host_range(handle, ipc_handle_bytes, codes::invalid_value, "the output"));
  if (!event.shared_pages()) {
    event.share(SharedRecords::create_pages(), queue);
    write_note(*event.shared_pages(), Exported::events, api, true);
  }
  return give_as<IpcHandle>(handle, {event.shared_pages()->name()});
}

Result<std::shared_ptr<SharedPages>> Ipc::open_event(const void* handle,
                                                     const IpcCodes& answers) const {
  auto pages = TRY(open_pages(handle, answers));
  REQUIRE(read_note<bool>(pages.get(), Exported::events, api), answers.malformed,
          "the handle is not of an event");
  return pages;
}

Result<> require_peer_is_done(const StreamEvent& event) {
  const PeerWait state = event.look_at_peer();
  if (state == PeerWait::over) return {};
  return Failure{state == PeerWait::pending ? codes::not_ready : codes::launch_failed};
}

Memory* find_imported(const SharedPages& pages, const Kind& kind, const Device& device) {
  for (Object* object : Object::all_live()) {
    if (object->identity().kind != &kind) continue;
    auto& memory = static_cast<Memory&>(*object);
    if (memory.is_imported && &memory.device() == &device &&
        memory.place_of(memory.address()).storage->pages() == &pages)
      return &memory;
  }
  return nullptr;
}

}  // namespace gpumock::cuda_hip

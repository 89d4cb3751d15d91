#include "mock_opencl/objects/memory.hpp"

#include "core/order/in_use.hpp"
#include "core/order/timeline.hpp"
#include "core/report/current_call.hpp"
#include "core/report/findings.hpp"
#include "core/sim/transfers.hpp"

namespace gpumock::opencl {
namespace {

constexpr core::Kind mapped_copy_kind{"mapped copy of a cl_mem"};

// An allocation, so that a transfer from a mapped pointer is checked, and keeps the bytes.
Ref<core::Allocation> make_mapped_copy(Context& context, size_t size) {
  Ref<core::Allocation> copy = new core::Allocation(mapped_copy_kind, size, context);
  copy->allocate(core::Visibility::host,
                 context.limits().get<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8);
  copy->make_driver_owned();
  return copy;
}

}  // namespace

Memory::Memory(Context& context, const Request& request)
    : Object(kind),
      context_(context),
      type_(request.type),
      has_property_list_(request.has_property_list),
      flags_(request.flags != 0 ? request.flags : CL_MEM_READ_WRITE),
      parent_(request.parent),
      own_storage_(request.size) {
  set_bytes(size());
  if (parent_) {
    add_parent(*parent_);
    storage_ = parent_->storage_;
    offset_ = parent_->offset_ + request.offset;
    allocation_ = parent_->allocation_;
    if (parent_->host_pointer_) {
      host_pointer_ = static_cast<std::byte*>(parent_->host_pointer_) + request.offset;
    }
    return;
  }
  add_parent(context);
  if (!has_any(flags_, CL_MEM_USE_HOST_PTR)) return;
  host_pointer_ = request.host_pointer;
  if (Allocation* allocation = find_own_allocation(host_pointer_)) {
    add_parent(*allocation);
    const core::Place shared = allocation->place_of(host_pointer_);
    storage_ = shared.storage;
    offset_ = shared.offset;
    allocation_ = allocation;
  } else if (!core::find_allocation(host_pointer_)) {
    loan_ = new core::Loan(host_pointer_, size(), [this](const core::Loan& loan) {
      on_host_memory_freed(loan.freed_at());
    });
  }
}

// Many programs free it just before they release the object, and that does no harm.
void Memory::on_host_memory_freed(core::SiteId site) {
  context_.has_lost_host_memory = true;
  const core::Activity* user = core::find_unknown_user(*this);
  if (!user || user->origin == idle_unmap) return;
  std::vector<core::Evidence> evidence{{"freed at", site}};
  user->add_to(evidence);
  evidence.push_back({"created at", identity().created});
  core::raise(Rule::destroyed_in_use,
              fmt::format("the host memory of {} is freed, but {} uses it, and the host has not "
                          "waited for that",
                          describe(), user->describe()),
              evidence);
}

void Memory::stop_checking_contents() {
  if (parent_) return parent_->stop_checking_contents();
  storage_->define_all();
  host_copy_.reset();
}

bool Memory::has_lost_host_memory() const {
  return parent_ ? parent_->has_lost_host_memory() : loan_ && loan_->is_freed();
}

void Memory::check_host_memory() const {
  if (parent_) return parent_->check_host_memory();
  if (!has_lost_host_memory()) return;
  core::raise(Rule::use_after_release,
              fmt::format("{} is used, but the host memory that it was given with "
                          "CL_MEM_USE_HOST_PTR was freed",
                          describe()),
              {{"used at", core::current_site()},
               {"freed at", loan_->freed_at()},
               {"created at", identity().created}});
}

core::Allocation* Memory::mapped_allocation() const {
  if (allocation_) return allocation_->is(svm_kind) ? allocation_ : nullptr;
  return parent_ ? parent_->mapped_allocation() : mapped_copy_.get();
}

core::Place Memory::mapped_place() {
  core::Place host;
  if (allocation_) {
    host = place();
  } else if (host_pointer_) {
    host = core::Place::on_host(host_pointer_);
  } else if (parent_) {
    host = parent_->mapped_place().advanced(offset_in_parent());
  } else {
    if (!mapped_copy_) mapped_copy_ = make_mapped_copy(context_, size());
    host = mapped_copy_->place_of(mapped_copy_->address());
  }
  host.is_private = true;
  return host;
}

bool Memory::has_destructor_callback() const {
  return !destructor_callbacks.empty() || (parent_ && parent_->has_destructor_callback());
}

void Memory::on_death() {
  reservation_ = {};
  loan_ = {};
  host_copy_.reset();
  mappings.close_written_ranges();
  if (mapped_copy_) std::exchange(mapped_copy_, {})->release();
  destructor_callbacks.on_death(*this);
}

void Memory::on_retire() {
  own_storage_.release();
  if (has_destructor_callback()) core::Timeline::learn_users_of(*this);
  destructor_callbacks.on_retire();
}

Result<cl_mem> make_memory(const Ref<Memory>& memory, const core::Place& contents,
                           const core::Extent& extent) {
  if (!memory->allocation() && !memory->parent()) {
    auto reservation = core::reserve_device_memory(memory->size());
    if (!reservation) return Failure{CL_MEM_OBJECT_ALLOCATION_FAILURE};
    memory->reservation_ = std::move(*reservation);
  }
  const bool has_contents = contents.storage || contents.offset != 0;
  // A long copy releases the lock.
  const core::Hold<Context> context = &memory->context();
  if (has_contents && !memory->allocation())
    core::copy_at_once({memory->place(), contents, extent});
  if (memory->loan_ && memory->is_buffer()) {
    memory->host_copy_ = std::make_unique<core::HostCopy>(*memory, memory->own_storage_,
                                                          memory->host_pointer_, memory->loan_);
  }
  core::enter_ledger_with_handle(*memory, dispatch_table());
  return handle_of(*memory);
}

}  // namespace gpumock::opencl

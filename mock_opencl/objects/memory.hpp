// What buffers and images share.
#pragma once

#include <vector>

#include "core/sim/host_copies.hpp"
#include "core/sim/place.hpp"
#include "mock_opencl/objects/allocation.hpp"
#include "mock_opencl/objects/mappings.hpp"

namespace gpumock::opencl {

inline constexpr core::Kind mapping_kind{"mapping", "unmapped"};

// Like a discrete GPU's, the bytes are apart from the host's: CL_MEM_USE_HOST_PTR memory and
// mappings are copies, which only map and unmap commands bring up to date.
class Memory : public core::Object {
 public:
  KNOWN_BY(cl_mem, "released", "memobj", CL_INVALID_MEM_OBJECT);

  struct Request {
    cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
    cl_mem_flags flags = 0;
    size_t size = 0;
    void* host_pointer = nullptr;
    Memory* parent = nullptr;  // whose bytes it shares
    size_t offset = 0;         // in the parent
    bool has_property_list = false;
  };

  Memory(Context& context, const Request& request);

  Context& context() const { return context_; }
  cl_mem_object_type type() const { return type_; }
  bool is_buffer() const { return type_ == CL_MEM_OBJECT_BUFFER; }
  cl_mem_flags flags() const { return flags_; }
  size_t size() const { return own_storage_.size(); }
  // Null without CL_MEM_USE_HOST_PTR.
  void* host_pointer() const { return host_pointer_; }
  Memory* parent() const { return parent_; }
  size_t offset_in_parent() const { return parent_ ? offset_ - parent_->offset_ : 0; }
  // The SVM or USM whose bytes it shares, if any.
  const Allocation* allocation() const { return allocation_; }
  bool has_property_list() const { return has_property_list_; }

  virtual core::Place place() { return {this, storage_, offset_}; }
  // Where the host sees the object while it is mapped. The ordering checks leave it out.
  core::Place mapped_place();
  // The memory behind that place, if the host may touch it only while something is mapped.
  core::Allocation* mapped_allocation() const;

  // For a command whose writes cannot be seen.
  void stop_checking_contents();
  // Whether the application has freed what it gave with CL_MEM_USE_HOST_PTR.
  bool has_lost_host_memory() const;
  // For a command that uses the object.
  void check_host_memory() const;

  Mappings mappings;
  // Of the last unmap that had nothing to copy back, and so does not need the host's memory.
  core::SiteId idle_unmap = core::no_site;
  DestructorCallbacks destructor_callbacks;

 private:
  friend Result<cl_mem> make_memory(const Ref<Memory>& memory, const core::Place& contents,
                                    const core::Extent& extent);
  bool has_destructor_callback() const;
  void on_host_memory_freed(core::SiteId site);
  void on_death() override;
  void on_retire() override;

  Context& context_;
  cl_mem_object_type type_;
  bool has_property_list_;
  Allocation* allocation_ = nullptr;
  cl_mem_flags flags_;
  void* host_pointer_ = nullptr;
  Memory* parent_;
  core::Storage own_storage_;
  core::Storage* storage_ = &own_storage_;
  size_t offset_ = 0;  // in storage_
  core::Reservation reservation_;
  Ref<core::Allocation> mapped_copy_;
  Ref<core::Loan> loan_;
  std::unique_ptr<core::HostCopy> host_copy_;
};

// Fills a new object from `contents`, unless that is no place, and enters it in the ledger.
Result<cl_mem> make_memory(const Ref<Memory>& memory, const core::Place& contents,
                           const core::Extent& extent);

}  // namespace gpumock::opencl

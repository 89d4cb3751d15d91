// Pointer attributes for each kind of pointer.
#include "support/graph_tools.hpp"

namespace conformance::pointers {

// Where the output is stored, as a type that shows the attribute in a repeatable way.
static void* output_for(int attribute) {
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
      return out.as<void*>();
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
    case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID:
      return made.as<uint64_t>();
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
      return out.as<size_t>();
    default:
      return out.as<int>();
  }
}

static CUresult get_one(int attribute, CUdeviceptr p) {
  return cuPointerGetAttribute(output_for(attribute), raw{attribute}, p);
}

static CUresult get_many(int attribute, CUdeviceptr p) {
  CUpointer_attribute list = raw{attribute};
  void* data = output_for(attribute);
  return cuPointerGetAttributes(1, &list, &data, p);
}

CASE(attributes_by_kind) {
  set_up();
  const CUdeviceptr managed = new_managed(), pooled = new_pooled(s),
                    registered = at(new_registered()), freed = new_memory();
  CUdeviceptr global = 0;
  load_kernels();
  cuModuleGetGlobal(&global, nullptr, mod, "zeroed");
  NAME_RANGE(managed, usual_size);
  NAME_RANGE(pooled, usual_size);
  NAME_RANGE(registered, usual_size);
  NAME_RANGE(freed, usual_size);
  NAME_RANGE(global, 40);
  cuMemFree(freed);
  EACH(CUdeviceptr, p, d + 8, at(pinned + 8), registered + 8, managed + 8, pooled + 8, global + 8,
       at(pageable + 8), freed, 0) {
    RANGE(attribute, 1, 21) {
      if (attribute == CU_POINTER_ATTRIBUTE_P2P_TOKENS) continue;
      SEE(get_one(attribute, p));
      SEE(get_many(attribute, p));
    }
  }
}

CASE(attribute_edges) {
  set_up();
  EACH(int, attribute, 0, 22, 99) {
    SEE(get_one(attribute, d));
    SEE(get_many(attribute, d));
    SEE(get_many(attribute, 0));
  }
  CUpointer_attribute type = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  void* data = nullptr;
  SEE(cuPointerGetAttribute(nullptr, type, d));
  SEE(cuPointerGetAttributes(0, &type, &data, d));
  SEE(cuPointerGetAttributes(1, nullptr, &data, d));
  SEE(cuPointerGetAttributes(1, &type, nullptr, d));
  SEE(cuPointerGetAttributes(1, &type, &data, d));
  const CUdeviceptr small = new_memory(100);
  SEE(get_one(type, small + 99));
  SEE(get_one(type, small + 100));
  const auto id = [](CUdeviceptr p) {
    uint64_t value = 0;
    cuPointerGetAttribute(&value, CU_POINTER_ATTRIBUTE_BUFFER_ID, p);
    return value;
  };
  const uint64_t old_id = id(small);
  cuMemFree(small);
  SEE(id(d) == id(d + 8));
  SEE(id(d2) > id(d));
  SEE(id(new_memory(100)) > old_id);
  EACH(CUdeviceptr, p, d, at(pinned), at(pageable)) {
    EACH(int, value, 1, 0, 2) {
      SEE(cuPointerSetAttribute(&value, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, p));
      SEE(get_one(CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, p));
    }
  }
  SEE(cuPointerSetAttribute(pageable, type, d));
  SEE(cuPointerSetAttribute(nullptr, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, d));
  cuCtxSetCurrent(nullptr);
  EACH(int, attribute, 1, 2, 3, 9, 16) {
    SEE(get_one(attribute, d));
    SEE(get_many(attribute, d));
    SEE(get_one(attribute, at(pageable)));
  }
}

}  // namespace conformance::pointers

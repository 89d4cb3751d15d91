#include "unittests/mock_opencl/extensions/support.hpp"

namespace gpumock::conformance {

cl_version ExtensionTest::version_of(const std::string& extension) const {
  for (const auto& item :
       Info{clGetDeviceInfo, device}.list<cl_name_version>(CL_DEVICE_EXTENSIONS_WITH_VERSION)) {
    if (item.name == extension) return item.version;
  }
  return 0;
}

Kernel ExtensionTest::make_add_one() {
  return make_kernel(build("kernel void add_one(global uchar* p) { ++p[get_global_id(0)]; }"),
                     "add_one");
}

}  // namespace gpumock::conformance

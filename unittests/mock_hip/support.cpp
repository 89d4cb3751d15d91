#include "unittests/mock_hip/support.hpp"

#include <dlfcn.h>

#include <bit>
#include <fstream>
#include <sstream>

namespace gpumock::hip_tests {

void ok(hipError_t code, int line) {
  EXPECT_EQ(code, hipSuccess) << hipGetErrorName(code) << " at line " << line;
}

void gives(hipError_t expected, const std::string& rule, hipError_t code, int line) {
  EXPECT_STREQ(hipGetErrorName(code), hipGetErrorName(expected)) << "at line " << line;
  Strings rules;
  for (const Finding& finding : take_findings()) rules.push_back(finding.rule);
  EXPECT_EQ(rules, rule.empty() ? Strings{} : Strings{rule}) << "at line " << line;
}

void refused(hipError_t expected, hipError_t code, int line) {
  gives(expected, "invalid-call", code, line);
}

void* symbol_of(int major, const char* name, const char* node) {
  // By its name alone, which gives the one that the harness has loaded, wherever the build is now.
  const std::string file = "libamdhip64.so." + std::to_string(major);
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_NOLOAD);
  return node ? dlvsym(library, name, node) : dlsym(library, name);
}

hipError_t launch_host_function(hipStream_t stream, hipHostFn_t function, void* data) {
  return call_newer("hipLaunchHostFunc", stream, function, data);
}

std::string bytes_of_file(const char* path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path).rdbuf();
  return bytes.str();
}

std::string bundle_of(const std::string& code, const std::string& target) {
  const std::string magic = "__CLANG_OFFLOAD_BUNDLE__";
  const std::string id = "hipv4-amdgcn-amd-amdhsa--" + target;
  const std::uint64_t header[] = {1, magic.size() + 32 + id.size(), code.size(), id.size()};
  return magic + std::string(reinterpret_cast<const char*>(header), sizeof header) + id + code;
}

World::World() {
  // A fixture is constructed even if its test skips.
  if (!on_fake("hip")) return;
  set_option("device-code", "skip");
  ok(hipStreamCreate(&stream));
  ok(hipStreamCreateWithFlags(&non_blocking, hipStreamNonBlocking));
  ok(hipEventCreate(&event));
  ok(hipMalloc(&memory, buffer_bytes));
  ok(hipMalloc(&other_memory, buffer_bytes));
  ok(hipHostMalloc(&pinned, buffer_bytes));
}

World::~World() {
  if (!on_fake("hip")) return;
  for (void* pointer : {memory, other_memory, pinned}) ok(hipFree(pointer));
  if (stream) ok(hipStreamDestroy(stream));
  if (non_blocking) ok(hipStreamDestroy(non_blocking));
  if (event) ok(hipEventDestroy(event));
  if (module) ok(hipModuleUnload(module));
}

hipFunction_t World::function(const char* name) {
  if (!module) {
    ok(hipModuleLoad(&module, HIP_BUNDLE));
    stand_in("scale", [](const Launch& launch, std::span<float> values, float factor) {
      for (float& value : values.first(std::min(values.size(), launch.work_items())))
        value *= factor;
    });
  }
  hipFunction_t found = nullptr;
  ok(hipModuleGetFunction(&found, module, name));
  return found;
}

hipError_t World::scale(float* values, float factor, hipStream_t on) {
  void* arguments[] = {&values, &factor};
  return hipModuleLaunchKernel(function("scale"), 1, 1, 1, buffer_floats, 1, 1, 0, on, arguments,
                               nullptr);
}

hipError_t fill(void* memory, hipStream_t stream, float value) {
  return hipMemsetD32Async(memory, std::bit_cast<int>(value), buffer_floats, stream);
}

hipError_t copy(void* destination, const void* source, hipStream_t stream) {
  return hipMemcpyAsync(destination, source, buffer_bytes, hipMemcpyDefault, stream);
}

Floats read(const void* memory, size_t count) {
  Floats values(count);
  ok(hipMemcpy(values.data(), memory, count * sizeof(float), hipMemcpyDefault));
  return values;
}

hipGraph_t capture(hipStream_t stream, const std::function<void()>& calls,
                   hipStreamCaptureMode mode) {
  hipGraph_t graph = nullptr;
  ok(hipStreamBeginCapture(stream, mode));
  calls();
  ok(hipStreamEndCapture(stream, &graph));
  return graph;
}

hipGraphExec_t instantiate(hipGraph_t graph) {
  hipGraphExec_t exec = nullptr;
  ok(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
  return exec;
}

std::vector<hipGraphNode_t> nodes_of(hipGraph_t graph) {
  size_t count = 0;
  ok(hipGraphGetNodes(graph, nullptr, &count));
  std::vector<hipGraphNode_t> nodes(count);
  ok(hipGraphGetNodes(graph, nodes.data(), &count));
  return nodes;
}

void run_once(hipGraph_t graph, hipStream_t stream) {
  hipGraphExec_t exec = instantiate(graph);
  ok(hipGraphDestroy(graph));
  ok(hipGraphLaunch(exec, stream));
  ok(hipGraphExecDestroy(exec));
  ok(hipStreamSynchronize(stream));
}

}  // namespace gpumock::hip_tests

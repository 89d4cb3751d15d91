// Building, compiling and linking. Like real drivers, these finish, and run their callback, before
// they return.

#include <functional>

#include "core/os/lock.hpp"
#include "core/support/text.hpp"
#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/context.hpp"
#include "mock_opencl/api/program.hpp"
#include "mock_opencl/compiler/compiler.hpp"

namespace gpumock::opencl {
namespace {

using BuildCallback = void (*)(cl_program, void*);

// What tells the three calls apart when they fail.
struct BuildStep {
  cl_int invalid_options;
  cl_int failure;
};

constexpr BuildStep building{CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE};
constexpr BuildStep compiling{CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE};
constexpr BuildStep linking{CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE};

// The parameters that the three calls share, checked.
struct BuildRequest {
  std::vector<Device*> devices;
  std::string options;
  BuildCallback callback = nullptr;
  void* user_data = nullptr;
};

template <typename Owner>
Result<BuildRequest> read_build_request(const Owner& owner, cl_uint count,
                                        const cl_device_id* devices, const char* options,
                                        BuildCallback callback, void* user_data) {
  BuildRequest request{.callback = callback, .user_data = user_data};
  request.devices = TRY(select_devices(owner, owner.devices(), count, devices));
  REQUIRE(callback || !user_data, CL_INVALID_VALUE, "user_data is given without pfn_notify");
  if (options) request.options = TRY(core::host_string(options, CL_INVALID_VALUE, "options"));
  return request;
}

compiler::Target target_of(const Context& context) {
  const Properties& device = context.limits();
  const auto decimal = [](cl_version version) {
    return CL_VERSION_MAJOR(version) * 100 + CL_VERSION_MINOR(version) * 10;
  };
  compiler::Target target{
      .extensions = device.names(CL_DEVICE_EXTENSIONS_WITH_VERSION),
      .features = device.names(CL_DEVICE_OPENCL_C_FEATURES),
      .device_version = decimal(device.get<cl_version>(CL_DEVICE_NUMERIC_VERSION)),
      .has_images = device.get<cl_bool>(CL_DEVICE_IMAGE_SUPPORT) != CL_FALSE};
  for (const auto& language : device.list<cl_name_version>(CL_DEVICE_OPENCL_C_ALL_VERSIONS)) {
    target.language_versions.push_back(decimal(language.version));
  }
  return target;
}

Result<> require_rebuildable(Program& program, const BuildRequest& request) {
  REQUIRE(program.live_kernels == 0, CL_INVALID_OPERATION, "{} still has {}", program.describe(),
          core::counted(program.live_kernels, "kernel"));
  for (const Device* device : request.devices) {
    REQUIRE(program.build_for(*device).status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION,
            "another thread is building {}", program.describe());
  }
  return {};
}

std::string first_error_in(const std::string& log) {
  const auto lines = core::split(log, '\n');
  const auto error = std::ranges::find_if(
      lines, [](const std::string& line) { return line.find("error") != std::string::npos; });
  return error != lines.end() ? *error : core::join(lines, " ");
}

// One for each device of a request; none for a device that has nothing to build.
using Outcomes = std::vector<std::optional<compiler::Outcome>>;
using Modules = std::vector<std::shared_ptr<const compiler::Module>>;

// A compiler is slow, and must not be opened under the lock. Meanwhile another thread may
// release `owner` or a sub-device, so they are held until the caller drops the result.
struct UnlockedBuild {
  UnlockedBuild(core::Object& owner, const BuildRequest& request,
                const std::function<Outcomes()>& work)
      : held(request.devices.begin(), request.devices.end()) {
    held.emplace_back(&owner);
    outcomes = core::without_lock(work);
  }

  std::vector<core::Hold<core::Object>> held;
  Outcomes outcomes;
};

Result<> record_outcome(Program& program, Program::Build& build, compiler::Outcome& outcome,
                        const BuildStep& step) {
  const bool succeeded = outcome.verdict == compiler::Verdict::success;
  build.status = succeeded ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
  build.log = std::move(outcome.log);
  build.unload();
  if (succeeded || program.origin() != Program::Origin::binary) {
    // Freeing a large module takes long too.
    core::Call::current()->after_unlock([replaced = std::exchange(build.module, nullptr)] {});
  }
  REQUIRE(succeeded,
          outcome.verdict == compiler::Verdict::failure ? step.failure : step.invalid_options, "{}",
          first_error_in(build.log));
  build.module = std::make_shared<compiler::Module>(std::move(outcome.module));
  return {};
}

Result<> record_outcomes(Program& program, const BuildRequest& request, const BuildStep& step,
                         Outcomes& outcomes) {
  Result<> result;
  for (size_t i = 0; i < outcomes.size(); ++i) {
    std::optional<compiler::Outcome>& outcome = outcomes[i];
    if (!outcome) continue;
    Program::Build& build = program.build_for(*request.devices[i]);
    build.options = request.options;
    const Result<> recorded = record_outcome(program, build, *outcome, step);
    if (result.ok()) result = recorded;
  }
  if (request.callback) {
    core::Call::current()->after_unlock([callback = request.callback, handle = handle_of(program),
                                         data = request.user_data] { callback(handle, data); });
  }
  return result;
}

Result<> rebuild(Program& program, const BuildRequest& request, const BuildStep& step,
                 const std::function<Outcomes()>& work) {
  for (const Device* device : request.devices) {
    program.build_for(*device).status = CL_BUILD_IN_PROGRESS;
  }
  UnlockedBuild done(program, request, work);
  return record_outcomes(program, request, step, done.outcomes);
}

// From source or from SPIR-V, which gives the same on all devices.
Result<> translate(Program& program, const BuildRequest& request, const BuildStep& step,
                   std::vector<compiler::Header> headers) {
  TRY(require_compiler(program.context()));
  const compiler::Target target = target_of(program.context());
  return rebuild(
      program, request, step, [&, values = program.il.values, cache = engine::Cache::chosen()] {
        compiler::Outcome outcome;
        if (program.origin() == Program::Origin::il) {
          outcome = compiler::compile_il(program.il.bytes, values, request.options, cache);
        } else {
          outcome = compiler::compile(
              {program.source(), request.options, std::move(headers), target, cache});
        }
        if (&step == &building) outcome = compiler::link_alone(std::move(outcome));
        return Outcomes(request.devices.size(), outcome);
      });
}

Result<> build_binaries(Program& program, const BuildRequest& request) {
  const compiler::Target target = target_of(program.context());
  Modules binaries;
  for (const Device* device : request.devices)
    binaries.push_back(program.build_for(*device).module);
  return rebuild(program, request, building, [&] {
    Outcomes outcomes;
    for (const auto& binary : binaries) {
      outcomes.emplace_back(
          compiler::link_alone(compiler::reuse_binary(*binary, request.options, target)));
    }
    return outcomes;
  });
}

Result<std::vector<compiler::Header>> read_headers(const Program& program, cl_uint count,
                                                   const cl_program* handles, const char** names) {
  REQUIRE(count > 0 || (!handles && !names), CL_INVALID_VALUE,
          "num_input_headers is 0, but headers are given");
  TRY(core::host_array(handles, count, CL_INVALID_VALUE, "input_headers"));
  TRY(core::host_array(names, count, CL_INVALID_VALUE, "header_include_names"));
  std::vector<compiler::Header> headers(count);
  for (cl_uint i = 0; i < count; ++i) {
    headers[i].text =
        TRY(lookup_beside<Program>(program, handles[i], {"input_headers", i})).source();
    headers[i].name =
        TRY(core::host_string(names[i], CL_INVALID_VALUE, {"header_include_names", i}));
  }
  return headers;
}

// Those of the inputs for this device: of all of them, or of none.
Result<Modules> link_inputs_for(const Device& device, const std::vector<Program*>& inputs) {
  Modules modules;
  for (Program* input : inputs) {
    if (!input->is_for(device)) continue;
    const Program::Build& build = input->build_for(device);
    REQUIRE(build.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION,
            "another thread is building {}", input->describe());
    if (!build.module) continue;
    REQUIRE(build.module->kind != compiler::ModuleKind::executable, CL_INVALID_OPERATION,
            "{} is an executable, not a compiled object or a library", input->describe());
    modules.push_back(build.module);
  }
  REQUIRE(modules.empty() || modules.size() == inputs.size(), CL_INVALID_OPERATION,
          "only {} of the {} input programs are compiled for {}", modules.size(), inputs.size(),
          device.describe());
  return modules;
}

}  // namespace

Result<> build_program(Program& program, cl_uint count, const cl_device_id* devices,
                       const char* options, BuildCallback callback, void* user_data) {
  const auto request =
      TRY(read_build_request(program, count, devices, options, callback, user_data));
  TRY(require_rebuildable(program, request));
  REQUIRE(program.origin() != Program::Origin::link, CL_INVALID_OPERATION,
          "{} was made by linking, and cannot be built", program.describe());
  if (program.origin() == Program::Origin::binary) return build_binaries(program, request);
  return translate(program, request, building, {});
}

Result<> compile_program(Program& program, cl_uint count, const cl_device_id* devices,
                         const char* options, cl_uint header_count, const cl_program* headers,
                         const char** header_names, BuildCallback callback, void* user_data) {
  const auto request =
      TRY(read_build_request(program, count, devices, options, callback, user_data));
  auto included = TRY(read_headers(program, header_count, headers, header_names));
  TRY(require_rebuildable(program, request));
  REQUIRE(program.origin() == Program::Origin::source || program.origin() == Program::Origin::il,
          CL_INVALID_OPERATION, "{} has no source", program.describe());
  return translate(program, request, compiling, std::move(included));
}

Result<cl_program> link_program(Context& context, cl_uint count, const cl_device_id* devices,
                                const char* options, cl_uint input_count, const cl_program* handles,
                                BuildCallback callback, void* user_data) {
  const auto request =
      TRY(read_build_request(context, count, devices, options, callback, user_data));
  REQUIRE(input_count > 0, CL_INVALID_VALUE, "num_input_programs is 0");
  TRY(core::host_array(handles, input_count, CL_INVALID_VALUE, "input_programs"));
  std::vector<Program*> inputs;
  inputs.reserve(input_count);
  for (cl_uint i = 0; i < input_count; ++i) {
    inputs.push_back(&TRY(lookup_beside<Program>(context, handles[i], {"input_programs", i})));
  }
  REQUIRE(context.limits().get<cl_bool>(CL_DEVICE_LINKER_AVAILABLE), CL_LINKER_NOT_AVAILABLE,
          "the device has no linker");

  std::vector<Modules> by_device;
  by_device.reserve(request.devices.size());
  for (const Device* device : request.devices)
    by_device.push_back(TRY(link_inputs_for(*device, inputs)));
  REQUIRE(!std::ranges::all_of(by_device, &Modules::empty), CL_INVALID_OPERATION,
          "the input programs have not been compiled");
  UnlockedBuild done(context, request, [&, cache = engine::Cache::chosen()] {
    Outcomes outcomes(by_device.size());
    for (size_t i = 0; i < outcomes.size(); ++i) {
      if (!by_device[i].empty()) outcomes[i] = compiler::link(by_device[i], request.options, cache);
    }
    return outcomes;
  });
  for (const auto& outcome : done.outcomes) {
    REQUIRE(!outcome || outcome->verdict != compiler::Verdict::invalid_options,
            linking.invalid_options, "{}", first_error_in(outcome->log));
  }

  Program& program = create<Program>(context, request.devices, Program::Origin::link);
  const Result<> linked = record_outcomes(program, request, linking, done.outcomes);
  if (linked.ok()) return handle_of(program);
  // Real drivers return no program for a failed link: only the callback can read its log.
  program.add_hold();
  program.release();
  core::Call::current()->after_unlock([failed = &program] {
    const core::MachineLock lock;
    failed->remove_hold();
  });
  return linked.failure();
}

}  // namespace gpumock::opencl

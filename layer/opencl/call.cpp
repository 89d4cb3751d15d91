#include "layer/opencl/call.hpp"

#include "core/ledger/host_memory.hpp"
#include "core/order/recording.hpp"
#include "layer/opencl/waits.hpp"

namespace gpumock::layer::opencl {
namespace {

Object& adopt_for_good(const HandleType& type, const void* handle, const void* its_driver) {
  const Ref<Plain> object = new Plain(type, {its_driver}, nullptr);
  object->make_permanent();
  core::enter_ledger_as_real(*object, handle);
  return *object;
}

bool is_mistake(Code code) {
  constexpr Code last_of_specification = -72;
  return code <= CL_INVALID_VALUE && code >= last_of_specification;
}

}  // namespace

unsigned unseen_creators = 0;

// Null for one that a function which the layer does not know has made.
Result<Object*> Call::find(const HandleType& type, const void* handle, Code code,
                           const Role& role) {
  const Ref<Object> known = core::find_real_handle(handle);
  const bool fits = known && is_a(*known, type);
  if (fits && is_release_ && !known->is_permanent() && (known->is_live() || unseen_creators == 0))
    TRY(core::require_reference(*known, code, role));
  if (fits && known->is_live()) return known.get();
  if (known && known->references() > 0) return reject_kind(*known, type, code, role);
  // Some drivers' command buffers have no table of functions.
  if (!fits && &type == &command_buffer_type) return static_cast<Object*>(nullptr);
  const bool is_counted = &type != &platform_type && &type != &device_type;
  const void* its_driver = !fits || unseen_creators != 0 ? driver_of(handle) : nullptr;
  if (its_driver) {
    // Another thread may have got here first.
    if (Object* adopted = find_live(handle, type)) return adopted;
    return is_counted ? nullptr : &adopt_for_good(type, handle, its_driver);
  }
  if (!known) return reject_garbage(handle, type, code, role);
  if (!fits) return reject_kind(*known, type, code, role);
  if (is_release_) TRY(core::require_reference(*known, code, role));
  return core::reject_use_of(*known, code, role);
}

Result<> Call::require_same_home(Object& object, Code code, const Role& role) {
  const Home its = home_of(object);
  if (!home_.driver) home_.driver = its.driver;
  if (its.context && !home_.context) {
    home_.context = its.context;
    peer_ = &object;
  }
  if (its.context && its.context != home_.context) {
    return core::reject(
        Rule::wrong_context, CL_INVALID_CONTEXT,
        fmt::format("{} is {} of {}, but {} is of {}", role.text(), object.describe(),
                    its.context->describe(), peer_->describe(), home_.context->describe()),
        {&object, peer_.get()});
  }
  if (its.driver == home_.driver) return {};
  return core::reject(
      Rule::wrong_platform, code,
      fmt::format("{} is {}, which is of another platform than the call's other handles",
                  role.text(), object.describe()));
}

Result<> Call::take_handle(const HandleType& type, const void* handle) {
  const bool is_first = !std::exchange(has_taken_handle_, true);
  if (is_first && &type == &queue_type) has_queue_ = true;
  Object* object = handle ? TRY(find(type, handle, type.invalid, type.role)) : nullptr;
  if (!object) return {};
  if (is_first) subject_ = object;
  if (is_first && has_queue_) queue_ = static_cast<Queue*>(object);
  return require_same_home(*object, type.invalid, type.role);
}

Result<> Call::take_list(const HandleType& type, const void* const* handles) {
  const bool are_events = &type == &event_type;
  const bool is_wait_list = are_events && has_taken_handle_;
  const Code code = is_wait_list ? CL_INVALID_EVENT_WAIT_LIST : type.invalid;
  const char* name = is_wait_list ? "event_wait_list" : are_events ? "event_list" : "the list";
  for (cl_uint i = 0; handles && i < count_; ++i) {
    TRY(core::host_array(handles + i, 1, code, name));
    if (!handles[i]) break;
    Object* object = TRY(find(type, handles[i], code, {name, i}));
    if (object) TRY(require_same_home(*object, code, {name, i}));
    if (object && &type == &queue_type && !subject_) subject_ = object;
    if (!are_events) continue;
    if (object && static_cast<Event*>(object)->task) {
      waits_for_.push_back(static_cast<Event*>(object)->task);
    } else {
      waits_for_unknown_ = true;
    }
  }
  return {};
}

Result<> Call::require_driver(const void* wanted) const {
  if (!wanted || !home_.driver || wanted == home_.driver) return {};
  return core::reject(Rule::wrong_platform, CL_INVALID_OPERATION,
                      "this function's address was fetched from another platform than that of its "
                      "handles");
}

Result<> Call::ask_driver() {
  const Result<> answer = relay_();
  if (is_mistake(answer.failure().code)) report_refusal(answer.failure().code);
  return answer;
}

Result<> Call::forward() {
  if (event_output_ || command_) return forward_command();
  if (!result_type_) return ask_driver();
  // Another thread may release it meanwhile.
  const bool is_clone = subject_ && result_type_ == &kernel_type && is_a(*subject_, kernel_type);
  const core::Hold<Object> parent = result_type_ == &context_type ? nullptr
                                    : is_clone && !subject_->parents().empty()
                                        ? subject_->parents().front()
                                        : subject_.get();
  const Result<> answer = ask_driver();
  // A link that fails may give a program too.
  if (result) created = &adopt(*result_type_, result, home_, parent.get());
  return answer;
}

Result<> Call::forward_command() {
  const core::Hold<Object> keep = queue_.get();
  const bool blocks = command().is_blocking = blocking && *blocking != CL_FALSE;
  // What waits behind a user event must not block in the driver, which might never return.
  const bool blocks_here = blocks && queue_ && is_behind_gate(*queue_, waits_for_);
  const bool needs_event = blocks_here || (core::is_recording && is_fetch && !blocks);
  if (blocks && queue_) begin_wait_on(*queue_, waits_for_);
  if (blocks_here) *blocking = CL_FALSE;
  cl_event own_event = nullptr;
  if (needs_event && !*event_output_) *event_output_ = &own_event;
  TRY(ask_driver());
  cl_event event = event_output_ && *event_output_ ? **event_output_ : nullptr;
  if (waits_for_unknown_ || !queue_) assume_all_finished();
  std::optional<Place> fetched;
  if (core::is_recording && is_fetch)
    fetched = command_->destination ? command_->destination : command_->source;
  count_usage(*command_);
  if (queue_) task = submit(*queue_, std::move(*command_), waits_for_);
  if (event && !own_event) {
    static_cast<Event&>(adopt(event_type, event, home_, queue_.get())).task = task;
  }
  const Result<> waited = blocks_here ? finish_blocking(event) : Result<>{};
  if (task && blocks && waited.ok()) {
    core::timeline().flush(*queue_);
    learn({&task, 1});
  }
  if (task && fetched && waited.ok()) {
    if (!fetched->host) fetched->host = static_cast<const std::byte*>(result);
    const auto wait = [&] { return driver.clWaitForEvents(1, &event) == CL_SUCCESS; };
    record_fetch(*task, *fetched, blocks ? std::function<bool()>{} : wait);
  }
  if (own_event) core::without_lock([&] { return driver.clReleaseEvent(own_event); });
  return waited;
}

Result<> Call::finish_blocking(cl_event event) {
  TRY(begin_wait({&task, 1}));
  const cl_int code = core::without_lock([&] { return driver.clWaitForEvents(1, &event); });
  return code == CL_SUCCESS ? Result<>{} : Failure{code};
}

}  // namespace gpumock::layer::opencl

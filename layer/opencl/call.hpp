// One OpenCL call on its way to the driver. The types of its parameters say most of what it means:
// each handle is checked, a handle that it returns is a new object, and with a queue and an event
// to give back, it is a command.
#pragma once

#include "layer/observers.hpp"
#include "layer/opencl/objects.hpp"

namespace gpumock::layer::opencl {

// While this is not 0, a dead handle that looks alive may be a new object that was made unseen.
extern unsigned unseen_creators;

class Call {
 public:
  Call(const Relay& relay, const HandleType* result_type, void*& its_result, bool is_release)
      : result(its_result), relay_(relay), result_type_(result_type), is_release_(is_release) {}

  // Each argument in turn. A list follows its count.
  template <typename T>
  Result<> take(T& argument) {
    using Item = std::remove_cv_t<std::remove_pointer_t<T>>;
    if constexpr (KnownHandle<T>) {
      return take_handle(*type_of<T>, argument);
    } else if constexpr (std::is_same_v<T, cl_event*>) {
      event_output_ = &argument;
    } else if constexpr (std::is_same_v<T, cl_uint>) {
      count_ = argument;
    } else if constexpr (std::is_same_v<T, const Item*> && KnownHandle<Item>) {
      return take_list(*type_of<Item>, reinterpret_cast<const void* const*>(argument));
    }
    return {};
  }
  Result<> take_handle(const HandleType& type, const void* handle);
  // For an extension function, whose address came from that driver.
  Result<> require_driver(const void* wanted) const;

  // It releases the lock meanwhile.
  Result<> forward();

  // The object of the first handle among the arguments; null if that is not in the ledger.
  template <typename T = Object>
  T* subject() const {
    return static_cast<T*>(subject_.get());
  }
  const Home& home() const { return home_; }
  Queue* queue() const { return queue_.get(); }
  void use_queue(Queue* queue) { queue_ = queue; }
  const Tasks& waits_for() const { return waits_for_; }
  bool waits_for_unknown() const { return waits_for_unknown_; }

  // For an observer to fill in before it forwards.
  Command& command() { return command_ ? *command_ : command_.emplace(); }
  cl_bool* blocking = nullptr;
  bool is_fetch = false;

  // Afterwards.
  void*& result;
  Ref<Object> created;
  Ref<Task> task;

 private:
  Result<Object*> find(const HandleType& type, const void* handle, Code code, const Role& role);
  Result<> require_same_home(Object& object, Code code, const Role& role);
  Result<> take_list(const HandleType& type, const void* const* handles);
  Result<> ask_driver();
  Result<> forward_command();
  Result<> finish_blocking(cl_event event);

  const Relay& relay_;
  const HandleType* result_type_;
  bool is_release_;
  bool has_taken_handle_ = false;
  bool has_queue_ = false;
  bool waits_for_unknown_ = false;
  cl_uint count_ = 0;
  cl_event** event_output_ = nullptr;
  Ref<Object> subject_;
  Ref<Object> peer_;  // the first that has a context
  Ref<Queue> queue_;
  Home home_;
  Tasks waits_for_;
  std::optional<Command> command_;
};

}  // namespace gpumock::layer::opencl

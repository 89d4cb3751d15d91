// One call on its way to the CUDA driver. Each handle among its arguments is checked by its type.
#pragma once

#include "layer/cuda/objects.hpp"
#include "layer/cuda/older_versions.hpp"
#include "layer/observers.hpp"

namespace gpumock::layer::cuda {

// How a call came in.
struct Route {
  const core::EntryPoint* entry = nullptr;
  const void* caller = nullptr;
  bool is_per_thread = false;  // a null stream means the per-thread default stream
};

class Call {
 public:
  Call(const Relay& relay, const Route& route) : relay_(relay), route_(route) {}

  // Each argument in turn.
  template <typename T>
  Result<> take(T argument) {
    using Item = std::remove_pointer_t<T>;
    if constexpr (KnownHandle<T>) {
      return take_handle(*type_of<T>, argument);
    } else if constexpr (std::is_pointer_v<T> &&
                         (KnownHandle<Item> || std::is_same_v<Item, CUfunction>)) {
      output_ = reinterpret_cast<const void* const*>(argument);
    }
    return {};
  }

  // It releases the lock meanwhile.
  Result<> forward();
  // For a call that ends an object. The program has done its part even if the driver is past
  // caring.
  bool forward_release(Result<>& answer);

  core::Caller caller() const { return caller_at(route_.caller); }
  bool is_by_vendor() const { return is_vendors_code(route_.caller); }
  // Marks what a library makes for itself.
  template <typename T>
  T& made(T& object) const {
    if (is_by_vendor()) object.make_driver_owned();
    return object;
  }

  // The same stream, whichever symbol it is given to.
  CUstream plain_handle(CUstream handle) const;
  // Null if it is not in the ledger.
  Ref<Stream> stream(CUstream handle) const;

  // An observer has reported its failure, or will, or it is no mistake.
  bool explains_failure = false;

 private:
  Result<> take_handle(const HandleType& type, const void* handle);
  void report_failure(Code code) const;

  const Relay& relay_;
  Route route_;
  const void* const* output_ = nullptr;
  bool has_taken_handle_ = false;
};

// The work that a call adds to a stream, or to the graph that it captures.
class Submission {
 public:
  // Releases the lock meanwhile.
  Submission(Call& call, CUstream handle);

  bool is_captured() const { return is_captured_; }
  // Null if it is captured, or if the stream is not in the ledger.
  Stream* stream() const { return is_captured_ ? nullptr : stream_.get(); }

  // Forwards the call. The task is null if there is no stream().
  Result<Ref<Task>> forward(Command&& command, std::span<const Ref<Task>> waits_for = {});
  // For work whose effects, or whose order with other work, are not known.
  Result<> forward_opaque();

 private:
  Call& call_;
  CUstream handle_;
  bool is_captured_;
  Ref<Stream> stream_;
};

}  // namespace gpumock::layer::cuda

// The call that this thread is in, as far as the checks need to know it.
#pragma once

#include <functional>
#include <vector>

#include "core/report/site.hpp"

namespace gpumock::core {

class CallFrame {
 public:
  const Callee& callee() const { return callee_; }
  // The caller's stack, captured on first need.
  SiteId site() { return site_ != no_site ? site_ : site_ = capture_site(callee_); }

  bool is_releasing() const { return releasing_; }
  void mark_releasing() { releasing_ = true; }
  // For the callbacks that real drivers run on the calling thread, before the call returns.
  void after_unlock(std::function<void()> job) { deferred_.push_back(std::move(job)); }

 protected:
  explicit CallFrame(const Callee& callee) : callee_(callee) {}

  const Callee& callee_;
  SiteId site_ = no_site;
  bool releasing_ = false;
  std::vector<std::function<void()>> deferred_;
};

[[gnu::tls_model("initial-exec")]] extern constinit thread_local CallFrame* innermost_call;

// Null on a driver thread between calls.
inline CallFrame* current_call() { return innermost_call; }
inline SiteId current_site() { return innermost_call ? innermost_call->site() : no_site; }

}  // namespace gpumock::core

// Turns a plan's steps into tasks.
#pragma once

#include <string>

#include "core/order/queue.hpp"
#include "core/streams/plan.hpp"

namespace gpumock::core {

// Lets an API whose events are not StreamEvents add its own dependencies and signals as each step
// is submitted.
class ReplayHooks {
 public:
  virtual void add_needs(const Work& work, Tasks& needs) = 0;
  virtual void adapt(Command& command) = 0;
  virtual void submitted(const Work& work, Task& first, Task& last) = 0;

 protected:
  ~ReplayHooks() = default;
};

struct ReplayOptions {
  ReplayHooks* hooks = nullptr;
  bool inherits_failure = false;           // a step that follows a failed task does not run
  std::shared_ptr<Conditions> conditions;  // needed if the plan has conditional nodes
};

// Submits the plan's steps, and returns the last tasks. Only `after` and the plan's edges order the
// steps, not the queue. Every object that a step uses is checked again; a step that uses a dead one
// is reported as a node of `where`, and does not run.
Tasks replay(const Plan& plan, Queue& queue, const Tasks& after, std::string where,
             ReplayOptions options = {});

}  // namespace gpumock::core

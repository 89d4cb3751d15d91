#include "core/streams/work.hpp"

#include "core/ledger/pools.hpp"
#include "core/report/current_call.hpp"

namespace gpumock::core {

const char* work_type_name(WorkType type) {
  constexpr const char* names[] = {"kernel", "memcpy", "memset", "host", "graph", "empty",
                                   "wait",   "record", "alloc",  "free", "memop", "conditional"};
  return names[static_cast<std::size_t>(type)];
}

Work make_work(WorkType type, Commands commands, std::any details) {
  Work work{.type = type,
            .commands = std::move(commands),
            .details = std::move(details),
            .origin = current_site()};
  for (Command& command : work.commands) {
    command.origin = work.origin;
    if (pool_marks != 0) [[unlikely]]
      command.pools = current_pool_view();
  }
  return work;
}

Work make_work(WorkType type, Command&& command, std::any details) {
  Commands commands;
  commands.push_back(std::move(command));
  return make_work(type, std::move(commands), std::move(details));
}

Work recorded(Work work) {
  for (Command& command : work.commands) {
    const auto* copy = std::get_if<Copy>(&command.action);
    if (!copy || copy->extent.empty()) continue;
    const auto lend = [&](const Place& place, Ref<Loan>& loan) {
      if (!loan && place.is_applications() && !place.is_private)
        loan = new Loan(place.bytes(), place.span_of(copy->extent));
    };
    lend(copy->source, command.loans[0]);
    lend(copy->destination, command.loans[1]);
  }
  return work;
}

}  // namespace gpumock::core

// What the processes of a run tell each other through its journal: sets of texts, by topic.
#pragma once

#include <map>
#include <string>

#include "core/report/journal.hpp"

namespace gpumock::core {

class SharedNotes {
 public:
  // Each text, with the number of those that came before it.
  using Texts = std::map<std::string, std::size_t>;

  explicit SharedNotes(const Journal& journal) : journal_(&journal) {}
  // Those of this process's journal. They need the lock.
  static SharedNotes& own();

  const Texts& on(const std::string& topic);
  // Adds it unless it is there, and returns its number.
  std::size_t add(const std::string& topic, const std::string& text);

 private:
  const Journal* journal_;
  std::size_t first_unread_ = 0;
  std::map<std::string, Texts> topics_;
};

}  // namespace gpumock::core

#include "core/report/shared_notes.hpp"

#include <fmt/core.h>

#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

// Then the topic, a line break and the text. A note's count stays 0, so it is no entry to others.
constexpr std::string_view note_prefix = "note ";

struct OwnNotes : SharedNotes {
  OwnNotes() : SharedNotes(journal()) {}
};

}  // namespace

SharedNotes& SharedNotes::own() {
  SharedNotes& notes = immortal<OwnNotes>();
  if (notes.journal_ != &journal()) notes = SharedNotes(journal());
  return notes;
}

const SharedNotes::Texts& SharedNotes::on(const std::string& topic) {
  bool has_met_unwritten = false;
  for (std::string_view record : journal_->texts_from(first_unread_)) {
    has_met_unwritten = has_met_unwritten || record.empty();
    if (!has_met_unwritten) ++first_unread_;
    if (!record.starts_with(note_prefix)) continue;
    record.remove_prefix(note_prefix.size());
    const std::size_t end_of_topic = record.find('\n');
    Texts& texts = topics_[std::string(record.substr(0, end_of_topic))];
    texts.try_emplace(std::string(record.substr(end_of_topic + 1)), texts.size());
  }
  return topics_[topic];
}

std::size_t SharedNotes::add(const std::string& topic, const std::string& text) {
  if (!on(topic).contains(text)) {
    journal_->append(fmt::format("{}{}\n{}", note_prefix, topic, text));
    // Another process may have added one just before.
    on(topic);
  }
  // If the journal is full, it is not there yet.
  Texts& texts = topics_[topic];
  return texts.try_emplace(text, texts.size()).first->second;
}

}  // namespace gpumock::core

#include "core/ledger/object.hpp"

#include "core/ledger/handles.hpp"
#include "core/report/current_call.hpp"

namespace gpumock::core {
namespace {

Object* oldest_live_object = nullptr;
Object* newest_live_object = nullptr;
std::uint64_t last_object_id = 0;

}  // namespace

Object::Object(const Kind& kind) { identity_.kind = &kind; }

Object::~Object() = default;

template <typename Visit>
void Object::for_each_parent(Visit visit) const {
  if (parent_) visit(*parent_);
  if (!more_parents_) return;
  for (const Ref<Object>& parent : *more_parents_) visit(*parent);
}

void enter_ledger(Object& object, const void* address) {
  object.identity_.id = ++last_object_id;
  if (!object.permanent_) object.identity_.created = current_site();
  object.address_ = address;
  object.older_ = std::exchange(newest_live_object, &object);
  (object.older_ ? object.older_->newer_ : oldest_live_object) = &object;
  object.for_each_parent([](Object& parent) {
    parent.add_hold();
    parent.add_use();
  });
  // Being live counts as one use, and the ledger owns the object until it retires.
  object.add_use();
  object.add_owner();
}

void enter_ledger_with_handle(Object& object, const void* dispatch) {
  object.slot_ = &open_handle(object, dispatch);
  enter_ledger(object, object.slot_);
}

void Object::add_parent(Object& parent) {
  if (!parent_) {
    parent_ = &parent;
    return;
  }
  if (!more_parents_) more_parents_ = std::make_unique<std::vector<Ref<Object>>>();
  more_parents_->emplace_back(&parent);
}

std::vector<Object*> Object::parents() const {
  std::vector<Object*> all;
  for_each_parent([&](Object& parent) { all.push_back(&parent); });
  return all;
}

History& Object::ensure_history() {
  if (!history_) history_ = std::make_unique<History>();
  return *history_;
}

void Object::retain(std::uint32_t count) {
  if (permanent_) return;
  ensure_history().add_retain(current_site());
  references_ += count;
}

void Object::release(std::uint32_t count) {
  if (permanent_) return;
  if (CallFrame* call = current_call()) call->mark_releasing();
  references_ -= count;
  if (references_ > 0) {
    ensure_history().add_release(current_site());
  } else {
    identity_.released = current_site();
  }
  if (!is_live()) die();
}

void Object::destroy() {
  if (references_ > 0) release(references_);
}

void Object::note_end() { identity_.released = current_site(); }

void Object::hand_over() {
  driver_owned_ = false;
  references_ = 1;
  excused_references_ = 0;
  identity_.created = current_site();
  identity_.released = no_site;
  history_.reset();
}

void Object::remove_hold() {
  --holds_;
  if (!is_live()) die();
}

void Object::die() {
  (older_ ? older_->newer_ : oldest_live_object) = newer_;
  (newer_ ? newer_->older_ : newest_live_object) = older_;
  if (slot_) close_handle(*std::exchange(slot_, nullptr), identity_, std::move(history_));
  on_death();
  // It retires before its parents die, so that they see only the uses of commands.
  const Ref<Object> keep = this;
  remove_use();
  for_each_parent([](Object& parent) { parent.remove_hold(); });
}

void Object::remove_use() {
  if (--uses_ > 0) return;
  on_retire();
  for_each_parent([](Object& parent) { parent.remove_use(); });
  remove_owner();
}

std::uint32_t Object::leaked_references() const {
  return is_driver_owned() || may_leak_ ? 0
                                        : references_ - std::min(references_, excused_references_);
}

std::vector<Object*> Object::all_live() {
  std::vector<Object*> all;
  for (Object* object = oldest_live_object; object; object = object->newer_) all.push_back(object);
  return all;
}

std::uint64_t Object::last_id() { return last_object_id; }

}  // namespace gpumock::core

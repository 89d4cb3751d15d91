// An object in the ledger. Three things can keep it, and each ends a stage of its life:
//   references  the application's      while any is left, the object is the application's to leak
//   holds       its children's         while either is left, its handle may be used: it is live
//   uses        of queued commands     while any of the three is left, its storage exists
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "core/config/leak_condition.hpp"
#include "core/ledger/identity.hpp"
#include "core/support/ref.hpp"

namespace gpumock::core {

struct HandleSlot;

// What the ordering checks keep about an object.
struct Attachment : InBlock {
  virtual ~Attachment() = default;
};

class Object : public RefCounted {
 public:
  ~Object() override;

  const Identity& identity() const { return identity_; }
  std::string describe() const { return identity_.describe(); }
  const void* address() const { return address_; }  // what the application knows it by
  const History* history() const { return history_.get(); }
  void set_label(std::string_view label) { identity_.label = Name(label); }

  std::uint32_t references() const { return references_; }
  std::uint32_t holds() const { return holds_; }
  bool is_live() const { return references_ > 0 || holds_ > 0; }
  // Graph memory keeps its address between launches, but may not be used then.
  virtual bool is_usable() const { return is_live(); }
  bool is_retired() const { return uses_ == 0; }
  bool is_permanent() const { return permanent_; }
  // For on_death(): whether a command, its own or a child's, still needs the storage.
  bool outlives_its_handle() const { return uses_ > 1; }

  void retain(std::uint32_t count = 1);
  // There must be that many references left. The object may be gone on return.
  void release(std::uint32_t count = 1);
  // Ends every reference, as a context's destruction does to what it contains.
  void destroy();
  // The application gets an object that the driver owned, as if it had just made it.
  void hand_over();
  // A driver-owned object, such as a graph's node or a default stream, is never a leak, and is not
  // listed as live.
  void make_driver_owned() { driver_owned_ = true; }
  bool is_driver_owned() const { return driver_owned_ || permanent_; }
  void add_hold() { ++holds_; }
  void remove_hold();
  void add_use() { ++uses_; }
  void remove_use();

  std::vector<Object*> parents() const;
  mutable std::unique_ptr<Attachment> attachment;

  // Excused references are not leaks: those from before the test or the fork, and those that have
  // been reported already.
  std::uint32_t leaked_references() const;
  void excuse_references() { excused_references_ = references_; }
  void withdraw_excuse(std::uint32_t references) {
    excused_references_ -= std::min(references, excused_references_);
  }
  void allow_leak() { may_leak_ = true; }
  // For a suppression of its leak that has a condition.
  virtual bool meets(LeakCondition condition) const {
    return condition == LeakCondition::held_by_child && holds_ > 0;
  }

  // Every live object, oldest first.
  static std::vector<Object*> all_live();
  static std::uint64_t last_id();

 protected:
  explicit Object(const Kind& kind);

  // The object will hold `parent` while it is live, and use it until it retires.
  void add_parent(Object& parent);
  void set_name(std::string_view name) { identity_.name = Name(name); }
  void set_bytes(std::uint64_t bytes) { identity_.bytes = bytes; }
  // Platforms and root devices are not counted, and never die.
  void make_permanent() { permanent_ = true; }

  // Call this for an object that is destroyed with references left, as a primary context is by a
  // reset.
  void note_end();

  // Called when the handle becomes invalid.
  virtual void on_death() {}
  // Called after that, once no command uses the object. Free the storage and notify the application
  // here.
  virtual void on_retire() {}

 private:
  friend void enter_ledger(Object& object, const void* address);
  friend void enter_ledger_with_handle(Object& object, const void* dispatch);

  template <typename Visit>
  void for_each_parent(Visit visit) const;
  History& ensure_history();
  void die();

  std::uint32_t references_ = 1;
  std::uint32_t holds_ = 0;
  std::uint32_t uses_ = 0;
  std::uint32_t excused_references_ = 0;
  bool permanent_ = false;
  bool driver_owned_ = false;
  bool may_leak_ = false;
  Identity identity_;
  const void* address_ = nullptr;
  HandleSlot* slot_ = nullptr;
  Object* older_ = nullptr;
  Object* newer_ = nullptr;
  std::unique_ptr<History> history_;
  // Nearly every object has one parent, which then costs no allocation.
  Ref<Object> parent_;
  std::unique_ptr<std::vector<Ref<Object>>> more_parents_;
};

// Keeps an object live, as a child does.
template <typename T>
class Hold {
 public:
  Hold(T* object = nullptr) : object_(object) {
    if (object_) object_->add_hold();
  }
  Hold(const Hold& other) : Hold(other.object_) {}
  Hold(Hold&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Hold& operator=(Hold other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Hold() {
    if (object_) object_->remove_hold();
  }

  T* get() const { return object_; }

 private:
  T* object_;
};

// Each gives the object its id, and the application its one reference.
void enter_ledger(Object& object, const void* address);
// The handle points at `dispatch`, for loaders to read.
void enter_ledger_with_handle(Object& object, const void* dispatch);

template <typename T, typename... Arguments>
T& create_with_handle(const void* dispatch, Arguments&&... arguments) {
  const Ref<T> object = new T(std::forward<Arguments>(arguments)...);
  enter_ledger_with_handle(*object, dispatch);
  return *object;
}

}  // namespace gpumock::core

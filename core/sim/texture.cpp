#include "core/sim/texture.hpp"

#include <deque>

#include "core/ledger/handles.hpp"
#include "core/order/timeline.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

constexpr std::size_t remembered_textures = 4096;

// Oldest first. A queued kernel may yet need one, and a report has to name it.
struct DestroyedTextures : std::deque<Ref<TextureObject>> {};

}  // namespace

TextureObject* TextureObject::find(std::uint64_t handle) {
  const HandleSlot* slot = find_handle(reinterpret_cast<const void*>(handle));
  if (!slot) return nullptr;
  if (slot->object) return dynamic_cast<TextureObject*>(slot->object);
  for (const Ref<TextureObject>& destroyed : immortal<DestroyedTextures>()) {
    if (destroyed->identity().id == slot->identity().id) return destroyed.get();
  }
  return nullptr;
}

void TextureObject::on_death() {
  last_sequence_ = timeline().last_sequence();
  auto& destroyed = immortal<DestroyedTextures>();
  if (destroyed.size() == remembered_textures) destroyed.pop_front();
  destroyed.emplace_back(this);
}

}  // namespace gpumock::core

#include <dlfcn.h>
#include <fnmatch.h>
#include <sys/mman.h>

#include <fstream>
#include <sstream>

#include <gpumock/control.h>

#include "test_locations.hpp"
#include "unittests/fuzz/engine/state.hpp"

namespace gpumock::fuzz {
namespace {

void add_function(Api& api, const char* name, void* address, const Signature& signature,
                  bool is_variant) {
  std::size_t arity = 0;
  while (arity < most_parameters && signature.parameters[arity]) ++arity;
  api.functions.push_back({name, &api, address, signature, arity, is_variant});
  shared().functions.emplace(name, &api.functions.back());
}

// A pattern that matches nothing is a slip, which would leave the run shallow.
Choice functions_like(Api& api, const char* patterns) {
  Choice found;
  for (Function& function : api.functions) {
    if (matches(patterns, function.name.c_str())) found.push_back(&function);
  }
  if (found.empty()) fail(api.name + " has no function like " + patterns);
  return found;
}

}  // namespace

Shared& shared() {
  // Driver threads may call back while the process ends.
  static auto& state = *new Shared;
  return state;
}

std::map<std::string, void (*)(Description&)>& registered_apis() {
  static std::map<std::string, void (*)(Description&)> apis;
  return apis;
}

Registration::Registration(const char* name, void (*describe)(Description&)) {
  registered_apis()[name] = describe;
}

bool matches(const char* patterns, const char* name) {
  for (const char* start = patterns;; ++start) {
    const char* end = strchrnul(start, '|');
    if (fnmatch(std::string(start, end).c_str(), name, 0) == 0) return true;
    if (*(start = end) == '\0') return false;
  }
}

File::File(const char* path) {
  std::ostringstream stream;
  if (!(stream << std::ifstream(path).rdbuf())) fail(std::string("cannot read ") + path);
  const std::string contents = stream.str();
  size = contents.size();
  void* copy = std::memcpy(map_guarded(size + 1), contents.data(), size);
  mprotect(copy, size, PROT_READ);
  bytes = static_cast<const char*>(copy);
}

bool LiveObject::has_ended() const {
  return gpumock_inspect(reinterpret_cast<void*>(handle), nullptr) == GPUMOCK_HANDLE_RELEASED;
}

void destroy(World& world, const LiveObject& object, std::initializer_list<Destructor> table) {
  for (const auto& [kinds, function] : table) {
    if (!matches(kinds, object.kind)) continue;
    for (std::uint32_t i = 0; i < object.references; ++i) world.attempt(function, {object.handle});
    return;
  }
}

void Description::entry_point(const char* name, const Signature& signature) {
  gpumock_function address = nullptr;
  if (gpumock_intercept(name, nullptr, &address) != GPUMOCK_OK) fail(gpumock_last_error());
  add_function(api_, name, reinterpret_cast<void*>(address), signature, false);
}

void Description::variant(const char* library, const char* symbol, const Signature& signature) {
  void* loaded = dlopen((std::string(GPUMOCK_TEST_FAKES_DIR "/") + library).c_str(), RTLD_NOW);
  if (!loaded) fail(dlerror());
  if (void* address = dlsym(loaded, symbol)) add_function(api_, symbol, address, signature, true);
}

void Description::parameter(const char* functions, int position, Maker maker) {
  for (Function* function : functions_like(api_, functions)) {
    const std::size_t index = position < 0 ? function->arity + position : position;
    if (index >= function->arity) fail(function->name + " has too few parameters");
    function->makers[index] = maker;
  }
}

void Description::parameters(const char* functions, const Type* type, Maker maker) {
  for (Function* function : functions_like(api_, functions)) {
    for (std::size_t index = 0; index < function->arity; ++index) {
      if (function->signature.parameters[index] == type) function->makers[index] = maker;
    }
  }
}

void Description::values(const Type* type, Maker maker) { api_.values[type] = maker; }

void Description::records(const Type* type, void (*maker)(),
                          void (*write)(void (*)(), Draw&, void*), std::size_t kept) {
  api_.records[type] = {maker, write, kept};
}

void Description::refusal(const Type* type, int code) { api_.refusals[type] = code; }

void Description::texts(std::initializer_list<const char*> texts) {
  api_.texts.insert(api_.texts.end(), texts);
}

void Description::answers(Words codes) {
  for (const AnyWord code : codes) api_.answers.push_back(static_cast<int>(code.word));
}

void Description::disruptive(const char* functions) {
  for (Function* function : functions_like(api_, functions)) function->is_disruptive = true;
}

void Description::slow(const char* functions) {
  for (Function* function : functions_like(api_, functions)) function->is_slow = true;
}

void Description::productive_in_failure(const char* functions) {
  for (Function* function : functions_like(api_, functions)) {
    function->is_productive_in_failure = true;
  }
}

void Description::scene(const char* steps) {
  Scene& scene = api_.scenes.emplace_back();
  std::istringstream stream(steps);
  for (std::string step; stream >> step;) scene.push_back(functions_like(api_, step.c_str()));
}

void Description::lasting(const char* kinds) { api_.lasting_kinds = kinds; }

void Description::stranded(const char* kinds) { api_.stranded_kinds = kinds; }

void Description::on_round(void (*build)(World&)) { api_.build = build; }

void Description::on_thread(void (*enter)(World&)) { api_.enter = enter; }

void Description::on_leftover(void (*release)(World&, const LiveObject&)) {
  api_.release = release;
}

}  // namespace gpumock::fuzz

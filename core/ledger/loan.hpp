// Application memory that a driver still refers to after the call has returned. A loan notices when
// that memory is freed.
#pragma once

#include <functional>

#include "core/os/free_watch.hpp"
#include "core/report/site.hpp"
#include "core/support/ref.hpp"

namespace gpumock::core {

class Loan : public RefCounted {
 public:
  // `on_free` runs under the lock, in the application's free.
  Loan(const void* first, std::size_t size, std::function<void(const Loan&)> on_free = {});
  ~Loan() override;

  bool is_freed() const { return freed_at_ != no_site; }
  SiteId freed_at() const { return freed_at_; }

  // Ends the loans that lie wholly in the freed block. A loan that only begins there may have been
  // rounded out to a page, and so belong to another block.
  static void note_free(const void* block, std::size_t size, const std::function<SiteId()>& site);

 private:
  std::uintptr_t start_;
  std::size_t size_;
  std::function<void(const Loan&)> on_free_;
  FreeWatch watch_;
  SiteId freed_at_ = no_site;
};

}  // namespace gpumock::core

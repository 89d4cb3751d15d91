#include "core/ledger/loan.hpp"

#include <set>

#include "core/report/current_call.hpp"
#include "core/support/checked_math.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

struct OpenLoans : std::set<std::pair<std::uintptr_t, Loan*>> {};

}  // namespace

Loan::Loan(const void* first, std::size_t size, std::function<void(const Loan&)> on_free)
    : start_(reinterpret_cast<std::uintptr_t>(first)),
      size_(size),
      on_free_(std::move(on_free)),
      watch_(first, current_site()) {
  immortal<OpenLoans>().emplace(start_, this);
}

Loan::~Loan() { immortal<OpenLoans>().erase({start_, this}); }

void Loan::note_free(const void* block, std::size_t size, const std::function<SiteId()>& site) {
  auto& loans = immortal<OpenLoans>();
  const auto start = reinterpret_cast<std::uintptr_t>(block);
  for (auto at = loans.lower_bound({start, nullptr});
       at != loans.end() && at->first - start < size;) {
    Loan& loan = *(at++)->second;
    if (!fits_within(loan.start_ - start, loan.size_, size)) continue;
    loans.erase({loan.start_, &loan});
    loan.freed_at_ = site();
    if (loan.on_free_) loan.on_free_(loan);
  }
}

}  // namespace gpumock::core

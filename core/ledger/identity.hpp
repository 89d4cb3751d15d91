// What reports say about an object. It outlives the object, in its dead handle.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/report/site.hpp"

namespace gpumock::core {

struct Evidence;

struct Kind {
  const char* name;                // "cl_mem"
  const char* ended = "released";  // the API's word: "freed", "destroyed", "unloaded"
};

// An interned string, which is never freed, so that each object pays only four bytes for it.
class Name {
 public:
  Name() = default;
  explicit Name(std::string_view text);
  const std::string& text() const;
  bool empty() const { return index_ == 0; }

 private:
  std::uint32_t index_ = 0;
};

struct Identity {
  const Kind* kind = nullptr;
  std::uint64_t id = 0;  // process-unique, increasing, never reused
  std::uint64_t bytes = 0;
  Name name;  // the API's, such as a kernel's
  Name label;
  SiteId created = no_site;
  SiteId released = no_site;  // where the application released its last reference

  // cl_mem #7 "weights" (4096 bytes)
  std::string describe() const;
};

// The retains and releases of an object, folded by site, so that a loop does not grow it.
class History {
 public:
  void add_retain(SiteId site) { ++tally_for(site).retains; }
  void add_release(SiteId site) { ++tally_for(site).releases; }
  void add_to(std::vector<Evidence>& evidence) const;
  std::vector<SiteId> retain_sites() const { return sites_with(&Tally::retains); }
  std::vector<SiteId> release_sites() const { return sites_with(&Tally::releases); }

 private:
  struct Tally {
    SiteId site = no_site;
    std::uint64_t retains = 0;
    std::uint64_t releases = 0;
  };

  Tally& tally_for(SiteId site);
  std::vector<SiteId> sites_with(std::uint64_t Tally::*count) const;

  std::vector<Tally> tallies_;
  Tally overflow_;
};

}  // namespace gpumock::core

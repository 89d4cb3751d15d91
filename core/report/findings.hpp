// Raising findings: they are folded, suppressed, journalled and printed here.
#pragma once

#include <unistd.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/report/finding.hpp"
#include "core/report/report_file.hpp"
#include "core/report/site.hpp"

namespace gpumock::core {

struct Evidence {
  std::string label;  // "released at"
  SiteId site = no_site;
  Frames in_kernel;  // in place of a site
};

// The first piece of evidence names the entry point that the finding is about. A severity is
// given where this case does more or less harm than the rule's usual ones.
void raise(Rule rule, std::string message, const std::vector<Evidence>& evidence,
           std::uint64_t count = 1, std::optional<Severity> severity = {});

struct Suppression;
// Whether the line's pattern would match a finding with this evidence.
bool would_match(const Suppression& line, Rule rule, const std::vector<Evidence>& evidence);

// Those that are not suppressed, in the baseline or dismissed, oldest first.
std::vector<Finding> current_findings();
// The same, for a test framework that will show them to the user.
std::vector<Finding> hand_over_findings();
void dismiss_finding(std::uint64_t id);
// Lets the same mistakes be reported afresh. The journal keeps them.
void forget_findings();

// False while something captures that output, as pytest and CTest do. A signal handler may call it.
bool do_messages_reach_user(int descriptor = STDERR_FILENO);

// A test reads its findings itself, so they are held back from standard error.
void hold_back_findings(bool hold);
// For a process that dies during a test. A signal handler may call it.
void print_held_back_findings();

}  // namespace gpumock::core

#pragma once

#include "cli/arguments/command.hpp"
#include "cli/output/rows.hpp"
#include "protocol/reports.hpp"

/// The options and remarks that the commands with reports share.
namespace tally::cli {

/// `own`, and then the options that `choice_asked` reads.
std::vector<Option> with_choice_options(std::vector<Option> own);

inline const Option subaccounts_option{"--with-subaccounts", "", "With --account: also all accounts below those"};

protocol::JobChoice choice_asked(const Invocation& invocation);

/// The oldest version of `usage`'s and `jobs`'s requests that can carry the choice, so that older daemons serve it.
u16 version_for(const protocol::JobChoice& choice);

Format format_asked(const Invocation& invocation);

/// The members `private_data`, `purged_before` and `waiting_since`, each on a line of its own after a comma.
std::string limits_as_json(const protocol::ReportLimits& limits);

/// The limits that are findings, in words.
std::vector<std::string> doubts_in(const protocol::ReportLimits& limits);

/// Says on standard error why the report may lack jobs. Purged ones are a finding, lest a bill come out short
/// unnoticed.
Status explain_limits(const protocol::ReportLimits& limits);

}  // namespace tally::cli

#pragma once

#include "cli/arguments/command.hpp"
#include "common/client/daemon_client.hpp"
#include "protocol/reports.hpp"

namespace tally::cli {

/// Where `usage` and `jobs` get their figures: from the daemon or, with `--database`, from the same code in reports/ on
/// a read-only connection of their own. Whoever can log in to the database sees every job, whatever PrivateData says.
class ReportSource {
public:
    explicit ReportSource(const Invocation& invocation);

    bool reads_database() const { return db_.has_value(); }

    protocol::UsageReport usage(const protocol::UsageReportQuery& query);
    protocol::JobPage job_page(const protocol::JobPageQuery& query);

private:
    const Invocation& invocation_;
    std::optional<common::DaemonClient> daemon_;
    std::optional<storage::Connection> db_;
};

}  // namespace tally::cli

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "cli/commands/billing/scontrol.hpp"
#include "cli/commands/doctor/checkup.hpp"
#include "storage/billing/budget_limits.hpp"
#include "storage/billing/ledger.hpp"
#include "storage/usage/id_names.hpp"

namespace tally::cli {
namespace {

using storage::billing::Enforcing;

void check_overriding_qos(Checkup& checkup, storage::Connection& db, u32 tres, const std::string& limit) {
    const std::vector<std::string> names = storage::billing::overriding_qos(db, tres);
    if (names.empty()) return;
    checkup.warn(
        fmt::format("jobs of the QOS {} pass an account's {}, since the QOS has its own", join(names, ", "), limit),
        "clear that limit with sacctmgr modify qos, or take the QOS from accounts that have a budget; a "
        "partition's QOS counts too");
}

/// With holds, for each TRES in which something was granted.
void check_ways_round_holds(Checkup& checkup, storage::Connection& db) {
    const std::vector<protocol::LedgerEntry> entries = storage::billing::read_manual_entries(db);
    for (const auto& [id, tres] : storage::usage::tres_names(db)) {
        if (std::ranges::count(entries, tres, &protocol::LedgerEntry::tres) == 0) continue;
        if (std::ranges::count(protocol::held_tres, tres) > 0) {
            check_overriding_qos(checkup, db, id, "GrpTRESMins of " + tres);
        } else if (tres.starts_with("gres/gpu:")) {
            checkup.warn(
                fmt::format("budgets in {} get no hold, since a job that names no type would pass it", tres),
                "grant hours of gres/gpu or billing; these budgets still stop an account once they are used up");
        }
    }
}

void check_overruled_limits(Checkup& checkup, storage::Connection& db, const storage::ClusterName& cluster) {
    const auto holders = storage::billing::read_limit_holders(db, cluster);
    for (const auto& [place, limit] : storage::billing::remembered_limits(db, cluster)) {
        const auto holder = holders.find(place.assoc);
        if (holder == holders.end() || holder->second.limit(place.tres) <= limit.written) continue;
        checkup.warn(fmt::format("somebody raised the {} of {}{}, so the budget of {} does not bind there",
                                 place.tres ? "GrpTRESMins" : "GrpJobs",
                                 holder->second.user.empty() ? "" : holder->second.user + " in ",
                                 holder->second.account, limit.cause.account),
                     "see who did with sacctmgr show transactions; to take it over again, run tallyctl budget enforce "
                     "with --off and then without");
    }
}

void check_enforcing_controller(Checkup& checkup, const std::string& cluster, Enforcing enforcing) {
    if (!ask_what_is_enforced(cluster).limits) {
        checkup.warn("the controller enforces no limits, so no budget stops a job",
                     "set AccountingStorageEnforce=safe in slurm.conf, and restart slurmctld");
    } else if (const Text objection = enforcing == Enforcing::with_holds ? objection_to_holds(cluster) : Text()) {
        checkup.warn(*objection,
                     "mend slurm.conf, or run tallyctl budget enforce without --hold, which lifts the holds");
    }
    checkup.all_well("the controller enforces limits");
}

}  // namespace

void check_enforcement(Checkup& checkup, storage::Connection& db, const std::vector<storage::ClusterName>& clusters) {
    Enforcing enforcing = Enforcing::no;
    checkup.run("enforcement", "", cure_by_grant, [&] {
        enforcing = storage::billing::read_enforcing(db);
        if (enforcing == Enforcing::no) return;
        check_overriding_qos(checkup, db, 0, "GrpJobs");
        if (enforcing == Enforcing::with_holds) check_ways_round_holds(checkup, db);
        for (const storage::ClusterName& cluster : clusters) check_overruled_limits(checkup, db, cluster);
        checkup.all_well("no QOS and no changed limit leads round a budget");
    });
    if (enforcing == Enforcing::no) return;
    if (!has_scontrol())
        return checkup.skip("enforcement", "", "without scontrol, the controllers' settings were not seen");
    for (const storage::ClusterName& cluster : clusters) {
        checkup.run("enforcement", cluster.str(), "see that scontrol on this host reaches the controller",
                    [&] { check_enforcing_controller(checkup, cluster.str(), enforcing); });
    }
}

}  // namespace tally::cli

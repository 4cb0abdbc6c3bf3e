#include "reports/enforcement/enforce.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "reports/enforcement/wanted_limits.hpp"
#include "storage/schema/clusters.hpp"
#include "storage/usage/id_names.hpp"

namespace tally::reports {
namespace {

using protocol::LimitAction;
using storage::billing::LimitPlace;
using storage::billing::RememberedLimit;

/// What becomes of one limit.
struct LimitStep {
    LimitAction action;
    u64 value;
    std::optional<RememberedLimit> memory;
};

/// `in_doubt`: the budget that it was set for can now call for nothing, so it stays as it is.
std::optional<LimitStep> step_for(u64 present, std::optional<RememberedLimit> memory, const WantedLimit* wanted,
                                  bool in_doubt) {
    if (memory && (memory->overruled || present != memory->written)) {
        memory->overruled = true;
        return LimitStep{LimitAction::left_alone, present, wanted || in_doubt ? memory : std::nullopt};
    }
    if (!wanted)
        return in_doubt ? LimitStep{LimitAction::kept, present, memory}
                        : LimitStep{LimitAction::restored, memory->earlier, {}};
    if (!memory && present <= wanted->value) return {};  // The site's own limit is as strict.
    const u64 earlier = memory ? memory->earlier : present;
    u64 value = std::min(wanted->value, earlier);
    if (memory && std::max(value, present) - std::min(value, present) <= wanted->slack) value = present;
    return LimitStep{value == present ? LimitAction::kept : LimitAction::set, value,
                     RememberedLimit{earlier, value, false, wanted->cause}};
}

/// Once it has been given more, its old figure is void. An orphan must not then keep the account stopped.
bool is_still_in_doubt(const storage::billing::LimitCause& cause, const std::vector<protocol::Budget>& budgets) {
    return std::ranges::any_of(budgets, [&](const protocol::Budget& budget) {
        return budget.account == cause.account && budget.tres == cause.tres && !budget.doubts.empty() &&
               funds_of(budget) <= cause.funds;
    });
}

struct Enforcer {
    storage::Connection& db;
    storage::Change* change;
    const std::vector<protocol::Budget>& budgets;
    std::map<u32, std::string> tres_names = storage::usage::tres_names(db);
    std::vector<protocol::BudgetLimit> limits = {};
    std::set<std::string> notes = {};

    void run_on(const storage::ClusterName& cluster, const protocol::ControllerCounts* counts) {
        const storage::billing::LimitHolders holders = storage::billing::read_limit_holders(db, cluster);
        const auto remembered = storage::billing::remembered_limits(db, cluster);
        WantedLimits wanted = wanted_limits(budgets, holders, counts, tres_names);
        notes.merge(wanted.notes);
        std::set<LimitPlace> places;
        for (const auto& entry : remembered) places.insert(entry.first);
        for (const auto& entry : wanted.limits) places.insert(entry.first);

        for (const LimitPlace place : places) {
            const auto holder = holders.find(place.assoc);
            if (holder == holders.end()) {  // Its limits went with the association.
                if (change) storage::billing::remember_limit(*change, cluster, place, std::nullopt);
                continue;
            }
            const auto memory = remembered.contains(place) ? std::optional(remembered.at(place)) : std::nullopt;
            const WantedLimit* wish = wanted.limits.contains(place) ? &wanted.limits.at(place) : nullptr;
            // Without counts a hold could kill, so it goes whatever the doubt.
            const bool in_doubt = memory && (place.tres == 0 || counts) && is_still_in_doubt(memory->cause, budgets);
            const u64 present = holder->second.limit(place.tres);
            const std::optional<LimitStep> step = step_for(present, memory, wish, in_doubt);
            if (!step) continue;
            if (change && step->value != present)
                storage::billing::write_limit(*change, cluster, place, holder->second, step->value);
            if (change && step->memory != memory)
                storage::billing::remember_limit(*change, cluster, place, step->memory);
            const storage::billing::LimitCause& cause = wish ? wish->cause : memory->cause;
            limits.push_back({cluster.str(), holder->second.account, holder->second.user, holder->second.partition,
                              place.tres ? cause.tres : "", present, step->value, step->action, cause.account,
                              cause.tres});
        }
    }
};

}  // namespace

protocol::Enforcement enforce(storage::Connection& db, storage::Change* change, const protocol::EnforceRequest& request,
                              const std::vector<protocol::Budget>& budgets) {
    using storage::billing::Enforcing;
    Enforcer enforcer{db, change, budgets};
    std::vector<storage::ClusterName> clusters = storage::live_clusters(db);
    std::ranges::sort(clusters);
    for (const storage::ClusterName& cluster : clusters) {
        const auto counts = std::ranges::find(request.holds, cluster.str(), &protocol::ControllerCounts::cluster);
        enforcer.run_on(cluster, counts == request.holds.end() ? nullptr : &*counts);
    }
    const Enforcing way = request.holds.empty() ? Enforcing::by_stops : Enforcing::with_holds;
    if (change) storage::billing::write_enforcing(*change, request.budgets ? way : Enforcing::no);

    protocol::Enforcement result{.limits = std::move(enforcer.limits),
                                 .notes = {enforcer.notes.begin(), enforcer.notes.end()}};
    for (const protocol::Budget& budget : budgets) {
        if (budget.begun && !budget.doubts.empty())
            result.findings.push_back(fmt::format("{} is in doubt, so no limit is set for it: {}",
                                                  budget_in_words(budget), join(budget.doubts, "; ")));
    }
    return result;
}

}  // namespace tally::reports

#include "reports/billing/corrections.hpp"

#include "base/text.hpp"
#include "storage/usage/id_names.hpp"

namespace tally::reports {
namespace {

using protocol::BilledRun;
using storage::billing::RunPage;
using storage::reports::IndexRange;

BilledRun reversal_of(BilledRun run) {
    run.reversed = true;
    for (auto& item : run.items) item.seconds = -item.seconds;
    for (auto& use : run.uses) use.seconds = -use.seconds;
    return run;
}

/// One cluster's part of a closed month, which it compares a page at a time.
class Recheck {
public:
    Recheck(storage::Connection& db, const storage::ClusterName& cluster, Day month, Tariff& tariff, RunDoubts& doubts,
            BilledRunVisitor visit)
        : db_(db),
          month_(month),
          tariff_(tariff),
          doubts_(doubts),
          visit_(std::move(visit)),
          pages_(storage::billing::pages_of_runs(db, month, cluster)),
          runs_(db, {cluster, all_jobs_, no_viewer_}, tariff.span(), billing_labels) {}

    void run() {
        // The ranges cover all that was billed and all that touches the month now, and each ends with a page.
        std::set<u64> ends;
        u64 first = infinite64;
        for (const RunPage& page : pages_) {
            ends.insert(page.last_index);
            first = std::min(first, page.first_index);
        }
        if (const auto extent = runs_.extent()) {
            ends.insert(extent->last);
            first = std::min(first, extent->first);
        }
        for (const u64 last : ends) compare({std::exchange(first, last + 1), last});
    }

private:
    /// Later pages hold corrections, and replace what earlier ones billed.
    std::map<u64, BilledRun> last_billed(IndexRange range) const {
        std::map<u64, BilledRun> billed;
        for (const RunPage& page : pages_) {
            if (page.last_index < range.first || page.first_index > range.last) continue;
            for (BilledRun& run : storage::billing::read_runs(db_, page)) {
                const u64 index = run.db_index;
                if (index < range.first || index > range.last) continue;
                billed.erase(index);
                if (!run.reversed) billed.emplace(index, std::move(run));
            }
        }
        return billed;
    }

    void compare(IndexRange range) {
        const std::vector<u64> present = runs_.indexes_in(range);
        if (present.empty()) return;
        std::map<u64, BilledRun> billed = last_billed(range);
        runs_.for_each(
            [&](storage::reports::Run run) {
                const auto old = billed.extract(run.db_index);
                // Suspensions are often purged long before their jobs.
                for (const Span pause : old ? old.mapped().suspensions : std::vector<Span>()) {
                    if (std::ranges::count(run.job.suspensions, pause.start, &Span::start) == 0)
                        run.job.suspensions.push_back(pause);
                }
                const BilledRun& now = tariff_.bill(run);
                if (old ? old.mapped().items == now.items && old.mapped().uses == now.uses : now.uses.empty()) return;
                if (old) correct(reversal_of(old.mapped()));
                if (!now.uses.empty()) correct(now);
                if (!run.has_owner) doubts_.add_ownerless(now);
                doubts_.add_unpriced(run, tariff_.unpriced());
            },
            range);
        // These rows are still there, but no longer touch the month.
        for (const u64 index : present) {
            if (const auto old = billed.extract(index)) correct(reversal_of(old.mapped()));
        }
    }

    void correct(BilledRun run) const {
        run.corrects = month_;
        visit_(run);
    }

    storage::Connection& db_;
    Day month_;
    Tariff& tariff_;
    RunDoubts& doubts_;
    BilledRunVisitor visit_;
    std::vector<RunPage> pages_;
    const protocol::JobChoice all_jobs_;
    const std::optional<storage::jobs::Viewer> no_viewer_;
    storage::reports::Runs runs_;
};

}  // namespace

void for_each_correction(const Source& source, Day closed_month, const storage::billing::AccountTree& present_tree,
                         RunDoubts& doubts, const BilledRunVisitor& visit) {
    const auto terms = storage::billing::read_terms(source.db, closed_month);
    auto tree = storage::billing::read_closed_tree(source.db, closed_month);
    tree.parents.insert(present_tree.parents.begin(), present_tree.parents.end());
    Tariff tariff(terms, tree, storage::usage::tres_names(source.db), source.settings.rules, for_ever);
    RunDoubts of_hidden_jobs;  // They would name the jobs of others.
    const auto visit_visible = [&](const BilledRun& run) {
        if (may_see(source, present_tree, run)) visit(run);
    };
    for (const storage::ClusterName& cluster : source.clusters({}))
        Recheck(source.db, cluster, closed_month, tariff, source.viewer ? of_hidden_jobs : doubts, visit_visible).run();
}

bool may_see(const Source& source, const storage::billing::AccountTree& tree, const BilledRun& run) {
    if (!source.viewer) return true;
    const auto& [user, accounts] = *source.viewer;
    return (user && equal_ignoring_case(*user, run.user)) ||
           (!accounts.empty() && tree.is_chosen(run.account, accounts));
}

}  // namespace tally::reports

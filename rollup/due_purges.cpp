#include "rollup/due_purges.hpp"

#include "base/log.hpp"
#include "rollup/purge.hpp"
#include "storage/schema/unfinished_work.hpp"

namespace tally::rollup {
namespace {

storage::UnfinishedWork unfinished_purge(storage::Connection& db, const storage::ClusterName& cluster, Period unit) {
    return {db, cluster, fmt::format("purge_by_{}", usage::name_of(unit))};
}

}  // namespace

/// slurmdbd runs ArchiveScript for a unit even if no setting has that unit.
bool DuePurges::has_work(Period unit) const {
    return purges_anything(in_unit(policy_, unit)) || !policy_.archive_script.empty();
}

void DuePurges::note_before_rollup(Time now) {
    storage::Connection& db = connection_.db();
    const auto marks = usage::read_marks(db, cluster_);
    const Time first = marks ? now : usage::first_registration(db, cluster_).value_or(now);
    for (const Period unit : usage::periods) {
        const Time mark = marks ? (*marks)[unit] : first;
        if (has_work(unit) && mark < calendar::floor(unit, now)) unfinished_purge(db, cluster_, unit).note();
    }
}

void DuePurges::run(const Report& rolled, Time now) {
    storage::Connection& db = connection_.db();
    std::exception_ptr failure;
    for (const Period unit : usage::periods) {
        const storage::UnfinishedWork unfinished = unfinished_purge(db, cluster_, unit);
        if (has_work(unit) && !rolled.spans[unit].empty()) {
            unfinished.note();
        } else if (unfinished.noted().empty()) {
            continue;
        }
        try {
            if (has_work(unit)) purge(connection_, cluster_, in_unit(policy_, unit), policy_, now);
            unfinished.clear();
        } catch (const std::runtime_error& error) {
            if (!db.usable()) throw;
            if (failure) log::error("cluster {}: {}", cluster_.str(), error.what());
            if (!failure) failure = std::current_exception();
        }
    }
    if (failure) std::rethrow_exception(failure);
}

}  // namespace tally::rollup

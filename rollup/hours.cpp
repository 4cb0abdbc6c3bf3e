#include <cmath>
#include <map>

#include "rollup/arithmetic.hpp"
#include "rollup/saturating.hpp"

namespace tally::rollup {
namespace {

namespace tres_id = protocol::tres_id;
using protocol::TresCount;
using usage::Amounts;
using usage::Event;
using usage::Job;
using usage::Reservation;
using usage::Series;
using usage::TresCounts;

u64 count_of(const TresCounts& counts, u32 id) {
    const auto found = std::ranges::find(counts, id, &TresCount::id);
    return found == counts.end() ? 0 : found->count;
}

/// Jobs share nodes, so neither a cluster nor a reservation has a capacity in nodes.
bool has_capacity(const TresCount& tres) { return tres.id != tres_id::node; }

/// The seconds that lie in at least one of the spans.
u64 covered_seconds(std::vector<Span> spans) {
    std::ranges::sort(spans, {}, &Span::start);
    u64 seconds = 0;
    Time reached = 0;
    for (const Span span : spans) {
        seconds += Span{std::max(span.start, reached), span.end}.seconds();
        if (!span.empty()) reached = std::max(reached, span.end);
    }
    return seconds;
}

/// Calls `visit(hour, part)` for each hour in which the job is charged.
void split_run(const Job& job, const Periods& hours, const auto& visit) {
    if (job.start == 0) return;
    hours.split({job.start, job.end}, [&](std::size_t hour, Span part) {
        if (job.eligible < hours[hour].end) visit(hour, part);
    });
}

/// A capacity in TRES-seconds for part of an hour, from which outages and jobs are subtracted.
struct Pool {
    Span span;
    TresCounts left;

    Pool(Span part, const TresCounts& counts) : span(part) {
        for (const TresCount& tres : counts) {
            if (has_capacity(tres)) left.push_back({tres.id, times(tres.count, part.seconds())});
        }
    }

    /// Takes away what `counts` amount to while `during` lasts.
    void take(Span during, const TresCounts& counts) {
        const u64 seconds = (span & during).seconds();
        for (TresCount& tres : left) shrink(tres.count, times(count_of(counts, tres.id), seconds));
    }
};

struct ReservedHour {
    const Reservation* reservation;
    Pool unused;
};

struct ClusterHour {
    struct Totals {
        u64 capacity = 0;
        Amounts amounts;
    };

    Span registered;
    std::map<u32, Totals> tres;
    std::vector<Pool> controller_away;
    std::vector<ReservedHour> reservations;

    /// A TRES that the cluster has not registered gets no row.
    void add(u64 Amounts::* column, u32 id, u64 amount) {
        if (const auto found = tres.find(id); found != tres.end()) grow(found->second.amounts.*column, amount);
    }

    void add(u64 Amounts::* column, const TresCounts& counts, u64 factor = 1) {
        for (const TresCount& one : counts) add(column, one.id, times(one.count, factor));
    }
};

/// Fits the claims on an hour into its capacity. Waiting demand that finds no room is `over`.
Amounts settle(const ClusterHour::Totals& totals) {
    Amounts row = totals.amounts;
    u64 free = totals.capacity;
    u64 excess = 0;
    for (u64* claim : {&row.alloc, &row.down, &row.planned_down}) {
        if (totals.capacity > 0) {
            *claim = std::min(*claim, free);
            free -= *claim;
        } else {
            grow(excess, *claim);  // Energy has no capacity, and is kept whole.
        }
    }
    row.over = plus(excess, minus(row.planned, free));
    row.planned = std::min(row.planned, free);
    row.idle = free - row.planned;
    return row;
}

class Sweep {
public:
    Sweep(const Periods& hours, UsageRules rules)
        : hours_(hours), exact_(rules == UsageRules::exact), cluster_(hours.size()) {}

    /// The `add_` methods must be called in the order in which they are declared.
    void add_cluster_event(const Event& event) {
        hours_.split(event.span, [&](std::size_t hour, Span part) {
            ClusterHour& cluster = cluster_[hour];
            if (event.kind == Event::Kind::controller_away) {
                cluster.controller_away.emplace_back(part, event.tres);
                return;
            }
            cluster.registered = cluster.registered | part;
            for (const TresCount& tres : event.tres) {
                if (!has_capacity(tres)) continue;
                cluster.tres[tres.id].amounts.count = tres.count;
                grow(cluster.tres[tres.id].capacity, times(tres.count, part.seconds()));
            }
        });
    }

    void add_reservation(const Reservation& reservation) {
        hours_.split(reservation.span, [&](std::size_t hour, Span part) {
            cluster_[hour].reservations.push_back({&reservation, Pool(part, reservation.tres)});
        });
    }

    void add_outage(const Event& outage) {
        hours_.split(outage.span, [&](std::size_t hour, Span part) {
            add_outage(outage, cluster_[hour], part & cluster_[hour].registered);
        });
    }

    /// What outages have left of a reservation is taken from the cluster, used or not.
    void charge_reservations() {
        for (ClusterHour& cluster : cluster_) {
            for (const auto& [reservation, capacity] : cluster.reservations) {
                if (reservation->ignores_jobs) continue;
                cluster.add(reservation->maintenance ? &Amounts::planned_down : &Amounts::alloc, capacity.left);
            }
        }
    }

    void add_job(const Job& job) {
        add_wait(job);
        for (const TresCount& tres : job.tres) {
            if (tres.count > 0) add_use(job, tres);
        }
        split_run(job, hours_, [&](std::size_t hour, Span part) {
            for (Pool& away : cluster_[hour].controller_away) away.take(part, job.tres);
            for (auto& [reservation, unused] : cluster_[hour].reservations) {
                if (reservation->id == job.reservation) unused.take(part, occupied(job, *reservation));
            }
        });
    }

    Usage finish() {
        Usage result;
        for (std::size_t hour = 0; hour < hours_.size(); ++hour) {
            ClusterHour& cluster = cluster_[hour];
            for (const ReservedHour& reserved : cluster.reservations) share_unused(reserved, hour);
            for (const Pool& away : cluster.controller_away) cluster.add(&Amounts::down, away.left);
            for (const auto& [id, totals] : cluster.tres) {
                result[Subject::cluster].push_back({{.tres = id}, cluster.registered.start, settle(totals)});
            }
        }
        std::ranges::sort(result[Subject::cluster], {}, &usage::Row::key);
        for (const Subject subject : usage::subjects) {
            for (const auto& [series, amounts] : charged_[subject]) {
                for (std::size_t hour = 0; hour < amounts.size(); ++hour) {
                    if (amounts[hour] > 0) result[subject].push_back({series, hours_[hour].start, {amounts[hour]}});
                }
            }
        }
        return result;
    }

private:
    std::vector<u64>& line(Subject subject, Series series) {
        return charged_[subject].try_emplace(series, hours_.size()).first->second;
    }

    void add_outage(const Event& outage, ClusterHour& cluster, Span part) const {
        std::vector<Span> reserved;
        std::vector<Span> maintained;
        for (auto& [reservation, capacity] : cluster.reservations) {
            if (!std::ranges::binary_search(reservation->nodes, outage.node)) continue;
            capacity.take(part, outage.tres);
            reserved.push_back(part & capacity.span);
            if (reservation->maintenance) maintained.push_back(reserved.back());
        }
        const u64 elsewhere = part.seconds() - covered_seconds(reserved);
        const bool planned = outage.kind == Event::Kind::node_planned_down;
        const u64 planned_seconds = covered_seconds(maintained) + (planned ? elsewhere : 0);
        cluster.add(&Amounts::planned_down, outage.tres, planned_seconds);
        cluster.add(&Amounts::down, outage.tres, part.seconds() - planned_seconds);

        // slurmdbd lets one node's outage stand for the whole cluster while the controller is away.
        if (cluster.controller_away.empty()) return;
        TresCounts whole_cluster;
        for (const auto& [id, totals] : cluster.tres) whole_cluster.push_back({id, totals.amounts.count});
        for (Pool& away : cluster.controller_away) away.take(part, exact_ ? outage.tres : whole_cluster);
    }

    /// A job that waits for a reservation is no demand on the cluster, unless the reservation sets nothing aside.
    void add_wait(const Job& job) {
        if (job.eligible == 0) return;
        const Span wait{job.eligible, job.start ? std::min(job.start, job.end) : job.end};
        hours_.split(wait, [&](std::size_t hour, Span part) {
            ClusterHour& cluster = cluster_[hour];
            part = part & cluster.registered;
            u64 seconds = job.reservation ? 0 : part.seconds();
            for (const auto& [reservation, pool] : cluster.reservations) {
                if (job.reservation && reservation->id == job.reservation && reservation->ignores_jobs) {
                    seconds += (part & pool.span).seconds();
                }
            }
            cluster.add(&Amounts::planned, tres_id::cpu, times(job.waiting_cpus, seconds));
        });
    }

    void add_use(const Job& job, TresCount tres) {
        const std::array lines{&line(Subject::association, {job.association, 0, tres.id}),
                               &line(Subject::qos, {job.association, job.qos, tres.id}),
                               &line(Subject::wckey, {job.wckey, 0, tres.id})};
        const auto charge = [&](std::size_t hour, Span part) {
            const u64 amount = use(job, tres, part);
            for (std::vector<u64>* amounts : lines) grow((*amounts)[hour], amount);
            ClusterHour& cluster = cluster_[hour];
            cluster.add(&Amounts::alloc, tres.id, job.reservation ? unreserved_use(job, tres, cluster, part) : amount);
        };
        if (tres.id != tres_id::energy || !exact_) {
            split_run(job, hours_, charge);
        } else if (job.start != 0 && hours_.whole().contains(job.end)) {
            charge(hours_.index_of(job.end), {});  // The total becomes known at the end, so that hour gets it.
        }
    }

    /// The use of a job in a reservation that the cluster has not been charged already, as the reservation's capacity.
    u64 unreserved_use(const Job& job, TresCount tres, const ClusterHour& cluster, Span part) const {
        u64 amount = exact_ ? use(job, tres, part) : 0;
        for (const auto& [reservation, pool] : cluster.reservations) {
            const Span inside = part & pool.span;
            if (reservation->id != job.reservation || inside.empty()) continue;
            if (!exact_ && reservation->ignores_jobs) grow(amount, use(Job{}, tres, inside));
            if (exact_ && !reservation->ignores_jobs && count_of(reservation->tres, tres.id) > 0) {
                shrink(amount, use(job, tres, inside));
            }
        }
        return amount;
    }

    /// slurmdbd lets a job of any size fill its reservation, in each TRES that it has.
    TresCounts occupied(const Job& job, const Reservation& reservation) const {
        TresCounts counts = job.tres;
        for (TresCount& tres : counts) {
            if (!exact_ && tres.count > 0) tres.count = count_of(reservation.tres, tres.id);
        }
        return counts;
    }

    void share_unused(const ReservedHour& reserved, std::size_t hour) {
        const auto& members = reserved.reservation->members;
        for (const auto& [id, unused] : reserved.unused.left) {
            if (unused == 0 && !exact_) break;  // slurmdbd takes the first TRES that is used up for all that follow.
            for (const auto& [association, qos] : members) {
                const u64 share = unused / members.size();
                grow(line(Subject::association, {association, 0, id})[hour], share);
                if (qos) grow(line(Subject::qos, {association, qos, id})[hour], share);
            }
        }
    }

    const Periods& hours_;
    const bool exact_;
    std::vector<ClusterHour> cluster_;
    usage::BySubject<std::map<Series, std::vector<u64>>> charged_;
};

/// The part of a reservation that a job takes, by the first TRES that they share.
double part_taken(const Job& job, const Reservation& reservation) {
    for (const TresCount& tres : reservation.tres) {
        const u64 count = count_of(job.tres, tres.id);
        if (has_capacity(tres) && tres.count > 0 && count > 0) {
            return static_cast<double>(count) / static_cast<double>(tres.count);
        }
    }
    return 0;
}

}  // namespace

bool is_counted(const Job& job, UsageRules rules) { return job.eligible != 0 || rules == UsageRules::exact; }

u64 use(const Job& job, TresCount tres, Span part) {
    if (tres.id == tres_id::energy) return tres.count;
    u64 seconds = part.seconds();
    if (tres.id == tres_id::cpu) {
        for (const Span suspension : job.suspensions) shrink(seconds, (suspension & part).seconds());
    }
    return times(tres.count, seconds);
}

Usage hourly_usage(const usage::Records& records, const Periods& hours, UsageRules rules) {
    Sweep sweep(hours, rules);
    for (const Event& event : records.events) {
        if (event.node.empty()) sweep.add_cluster_event(event);
    }
    for (const Reservation& reservation : records.reservations) sweep.add_reservation(reservation);
    for (const Event& event : records.events) {
        if (!event.node.empty()) sweep.add_outage(event);
    }
    sweep.charge_reservations();
    for (const Job& job : records.jobs) {
        if (is_counted(job, rules)) sweep.add_job(job);
    }
    return sweep.finish();
}

double unused_wall(const Reservation& reservation, const std::vector<Job>& jobs, const Periods& hours,
                   UsageRules rules) {
    std::vector<double> used(hours.size());
    for (const Job& job : jobs) {
        if (!is_counted(job, rules)) continue;
        const double taken = part_taken(job, reservation);
        split_run(job, hours, [&](std::size_t hour, Span part) {
            used[hour] += taken * static_cast<double>((part & reservation.span).seconds());
        });
    }
    // slurmdbd stores six decimals after each hour, and drops the fraction before the next.
    double unused = reservation.unused_wall;
    hours.split(reservation.span, [&](std::size_t hour, Span part) {
        unused = std::max(0.0, std::floor(unused) + static_cast<double>(part.seconds()) - used[hour]);
        unused = std::round(unused * 1e6) / 1e6;
    });
    return unused;
}

}  // namespace tally::rollup

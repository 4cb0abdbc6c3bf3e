#include "tests/rollup/reference.hpp"

#include <random>

#include "base/calendar.hpp"

namespace tally::test {
namespace {

using namespace rollup;
using namespace usage;
using Kind = Event::Kind;

constexpr u32 cpu = 1, energy = 3, node = 4, gpu = 1001;

i64 count(const TresCounts& counts, u32 id) {
    for (const auto& tres : counts) {
        if (tres.id == id) return static_cast<i64>(tres.count);
    }
    return 0;
}

/// One TRES in one hour.
struct Ledger {
    const Records& records;
    Span hour;
    u32 id;
    bool exact;

    bool listed = false;
    Time first_registered = 0;
    i64 size = 0, total = 0, alloc = 0, down = 0, planned_down = 0, planned = 0, away = 0;
    std::map<const Job*, i64> used;
    std::map<const Reservation*, i64> capacity, occupied;

    bool runs(const Job& job, Time now) const {
        return job.start && job.start <= now && now < job.end && (exact || job.eligible);
    }

    void tick(Time now) {
        bool registered = false;
        bool controller_away = false;
        for (const Event& event : records.events) {
            if (!event.span.contains(now) || !event.node.empty()) continue;
            if (event.kind == Kind::controller_away) {
                controller_away = true;
                away += count(event.tres, id);
                continue;
            }
            registered = true;
            listed = id != node;
            first_registered = first_registered ? first_registered : now;
            total += size = count(event.tres, id);
        }
        for (const Reservation& one : records.reservations) {
            if (one.span.contains(now)) capacity[&one] += count(one.tres, id);
        }
        for (const Event& event : records.events) {
            if (registered && !event.node.empty() && event.span.contains(now)) outage(event, now, controller_away);
        }
        for (const Job& job : records.jobs) {
            if (registered) wait(job, now);
            if (id != energy && runs(job, now)) run(job, now, controller_away);
        }
    }

    void outage(const Event& event, Time now, bool controller_away) {
        bool reserved = false;
        bool maintained = false;
        for (const Reservation& one : records.reservations) {
            if (!one.span.contains(now) || std::ranges::count(one.nodes, event.node) == 0) continue;
            reserved = true;
            maintained |= one.maintenance;
            capacity[&one] -= count(event.tres, id);
        }
        const bool was_planned = reserved ? maintained : event.kind == Kind::node_planned_down;
        (was_planned ? planned_down : down) += count(event.tres, id);
        if (controller_away && exact) away -= count(event.tres, id);
    }

    const Reservation* reservation_of(const Job& job, Time now) const {
        for (const Reservation& one : records.reservations) {
            if (one.id == job.reservation && one.span.contains(now)) return &one;
        }
        return nullptr;
    }

    void wait(const Job& job, Time now) {
        if (id != cpu || !job.eligible || now < job.eligible || now >= (job.start ? job.start : job.end)) return;
        const Reservation* inside = reservation_of(job, now);
        if (!job.reservation || (inside && inside->ignores_jobs)) planned += static_cast<i64>(job.waiting_cpus);
    }

    void run(const Job& job, Time now, bool controller_away) {
        const i64 held = count(job.tres, id);
        const bool suspended = std::ranges::any_of(job.suspensions, [&](Span span) { return span.contains(now); });
        const i64 charged = id == cpu && suspended ? 0 : held;
        used[&job] += charged;
        if (controller_away) away -= held;
        const Reservation* inside = reservation_of(job, now);
        if (inside && held) occupied[inside] += exact ? held : count(inside->tres, id);
        const bool covered = inside && !inside->ignores_jobs && count(inside->tres, id) > 0;
        if (!job.reservation || (exact && !covered)) alloc += charged;
        if (!exact && inside && inside->ignores_jobs) alloc += held;
    }

    void add_energy(const Job& job) {
        bool ran = false;
        bool unreserved = !job.reservation || exact;
        for (Time now = hour.start; now < hour.end; ++now) {
            const Reservation* inside = runs(job, now) ? reservation_of(job, now) : nullptr;
            ran |= runs(job, now);
            unreserved |= inside && inside->ignores_jobs;
        }
        if (exact ? !job.start || !hour.contains(job.end) : !ran) return;
        used[&job] = count(job.tres, energy);
        if (unreserved) alloc += used[&job];
    }

    Amounts cluster_row() {
        for (const auto& [one, left] : capacity) {
            if (!one->ignores_jobs) (one->maintenance ? planned_down : alloc) += std::max<i64>(left, 0);
        }
        down += std::max<i64>(away, 0);
        if (total > 0) {
            alloc = std::min(alloc, total);
            down = std::min(down, total - alloc);
            planned_down = std::min(planned_down, total - alloc - down);
        }
        const i64 free = total - alloc - down - planned_down;
        const i64 over = std::max<i64>(0, planned - free);
        const auto whole = [](i64 value) { return static_cast<u64>(std::max<i64>(value, 0)); };
        return {whole(alloc),          whole(size),           whole(down), whole(planned_down),
                whole(free - planned), whole(planned - over), whole(over)};
    }
};

}  // namespace

Usage usage_by_the_second(const Records& records, const Periods& hours, UsageRules rules) {
    BySubject<std::map<std::pair<Series, Time>, Amounts>> rows;
    for (std::size_t at = 0; at < hours.size(); ++at) {
        const Span period = hours[at];
        const auto charge = [&](Subject subject, Series series, i64 amount) {
            if (amount > 0) rows[subject][{series, period.start}].alloc += amount;
        };
        std::map<const Reservation*, bool> used_up;
        for (const u32 id : {cpu, energy, node, gpu}) {
            Ledger ledger{records, period, id, rules == UsageRules::exact};
            for (Time now = period.start; now < period.end; ++now) ledger.tick(now);
            for (const Job& job : records.jobs) {
                if (id == energy) ledger.add_energy(job);
                charge(Subject::association, {job.association, 0, id}, ledger.used[&job]);
                charge(Subject::qos, {job.association, job.qos, id}, ledger.used[&job]);
                charge(Subject::wckey, {job.wckey, 0, id}, ledger.used[&job]);
            }
            for (const auto& [one, capacity] : ledger.capacity) {
                if (count(one->tres, id) == 0 || used_up[one]) continue;
                const i64 unused = capacity - ledger.occupied[one];
                used_up[one] = unused <= 0 && !ledger.exact;
                for (const auto& member : one->members) {
                    const i64 share = unused / std::ssize(one->members);
                    charge(Subject::association, {member.association, 0, id}, share);
                    charge(Subject::qos, {member.association, member.qos, id}, share);
                }
            }
            if (ledger.listed) rows[Subject::cluster][{{.tres = id}, ledger.first_registered}] = ledger.cluster_row();
        }
    }
    Usage usage;
    for (const Subject subject : subjects) {
        for (const auto& [key, amounts] : rows[subject]) usage[subject].push_back({key.first, key.second, amounts});
    }
    return usage;
}

Records random_records(unsigned seed, Span span) {
    std::mt19937 random(seed);
    const auto below = [&](u64 limit) { return static_cast<u32>(random() % limit); };
    const auto moment = [&] {
        const Time time = span.start + below(span.seconds());
        return below(5) == 0 ? calendar::floor(Period::hour, time) : time;
    };
    const auto stretch = [&] {
        const Time one = moment();
        const Time other = moment();
        return Span{std::min(one, other), std::max(one, other)};
    };

    Records records;
    const Time begun = span.start + below(1'000);
    const Time resized = begun + 1 + below(span.seconds());
    records.events.push_back({Kind::registration, {begun, resized}, "", {{cpu, 60}, {energy, 0}, {node, 3}, {gpu, 6}}});
    records.events.push_back({Kind::registration, {resized, for_ever}, "", {{cpu, 80}, {energy, 0}, {gpu, 8}}});
    // Odd seeds have a controller that is away, which Slurm's rules cannot combine with an outage second by second.
    if (seed % 2) records.events.push_back({Kind::controller_away, stretch(), "", {{cpu, 60}, {gpu, 6}}});
    for (const char* name : {"n1", "n2"}) {
        records.events.push_back(
            {below(2) ? Kind::node_down : Kind::node_planned_down, stretch(), name, {{cpu, 10}, {gpu, 1}}});
    }
    for (u32 id = 1; id <= 2; ++id) {
        const Span when = stretch();
        records.reservations.push_back({id, when.start, when, below(3) == 0, below(3) == 0, {"n1"}, {{cpu, 20}}});
        if (below(2)) records.reservations.back().tres.push_back({gpu, 2});
        for (u32 member = 0; member <= below(3); ++member)
            records.reservations.back().members.push_back({member + 1, 1});
    }
    while (records.jobs.size() < 8) {
        const Span run = stretch();
        Job& job = records.jobs.emplace_back(Job{1 + below(3), 1 + below(2), below(2), below(2) ? 0 : 1 + below(2)});
        job.eligible = below(8) == 0 ? 0 : run.start - below(4'000);
        job.start = below(6) == 0 ? 0 : run.start;
        job.end = below(4) == 0 ? for_ever : run.end;
        job.waiting_cpus = 1 + below(40);
        job.tres = {{cpu, 1 + below(16)}, {energy, below(2) * below(5'000)}, {node, 1}, {gpu, below(3)}};
        if (below(3) == 0) job.suspensions.push_back(stretch());
    }
    return records;
}

}  // namespace tally::test

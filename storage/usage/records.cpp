#include "storage/usage/records.hpp"

#include <charconv>
#include <set>
#include <unordered_map>

#include "base/log.hpp"
#include "protocol/hostlist.hpp"
#include "protocol/node_state.hpp"
#include "protocol/rules.hpp"
#include "storage/schema/shape.hpp"

namespace tally::storage::usage {
namespace {

namespace node_state = protocol::node_state;

constexpr u64 reservation_maintenance = 0x1;
constexpr u64 reservation_ignores_jobs = 0x40;

constexpr Literal job_columns =
    "id_assoc, id_qos, id_wckey, id_resv, time_eligible, time_start, time_end,"
    " cpus_req * greatest(array_task_pending, 1), tres_alloc, if(time_suspended, job_db_inx, 0)";

Time time_at(const Rows& rows, std::size_t column) {
    return static_cast<Time>(std::min<u64>(rows.get<u64>(column), for_ever));
}

/// An end of 0 is still open.
Time end_at(const Rows& rows, std::size_t column) {
    const Time end = time_at(rows, column);
    return end ? end : for_ever;
}

/// Slurm's marks for "not measured" count as 0.
TresCounts counts_at(const Rows& rows, std::size_t column) {
    TresCounts counts = protocol::parse_tres(rows.view(column));
    for (auto& tres : counts) tres.count = tres.count >= no_val64 ? 0 : tres.count;
    return counts;
}

Job job_at(const Rows& rows) {
    Job job{.eligible = time_at(rows, 4), .start = time_at(rows, 5), .end = end_at(rows, 6)};
    rows.read(job.association, job.qos, job.wckey, job.reservation);
    job.waiting_cpus = rows.get<u64>(7);
    job.tres = counts_at(rows, 8);
    return job;
}

std::vector<Job> read_jobs(Connection& db, const ClusterName& cluster, Span span) {
    auto suspensions = read_suspensions(db, cluster, span);
    const protocol::Rules rules = protocol::rules_of(shape_of(db, cluster));

    // This index, on the end and then the eligible time, leaves older history unread and rejects later jobs by itself.
    std::vector<Job> jobs;
    for (Rows rows = db.stream(Sql("select ? from ? force index (rollup2)"
                                   " where (time_end >= ? or time_end = 0) and time_eligible < ?",
                                   job_columns, cluster.table("job"), span.start, span.end));
         rows.next();) {
        Job& job = jobs.emplace_back(job_at(rows));
        if (!rules.plans_open_waits && job.start == 0 && job.end == for_ever) job.waiting_cpus = 0;
        if (!rules.plans_reserved_waits && job.reservation) job.waiting_cpus = 0;
        const auto found = suspensions.find(rows.get<u64>(9));
        if (found != suspensions.end()) job.suspensions = std::move(found->second);
    }
    return jobs;
}

/// Calls `take(sign, number)` for each item of a list such as `,1,+2,-3,`.
void for_each_id(std::string_view list, const auto& take) {
    for (std::size_t at = 0; (at = list.find_first_of("0123456789", at)) != list.npos;) {
        u32 id = 0;
        const char sign = at > 0 ? list[at - 1] : ',';
        at = std::from_chars(list.data() + at, list.data() + list.size(), id).ptr - list.data();
        take(sign, id);
    }
}

/// The QOS that a job of each association would get if it asked for none.
class DefaultQos {
public:
    DefaultQos(Connection& db, const ClusterName& cluster)
        : db_(db), table_(cluster.table("assoc")), parent_(absent_columns(db, cluster, "assoc").or_null("id_parent")) {
        const auto of_root =
            db.value<u32>(Sql("select nullif(def_qos_id, 0) from ? where acct = 'root' and user = ''", table_));
        const auto normal = db.value<u32>(Sql("select id from qos_table where name = 'normal' and deleted = 0"));
        fallback_ = of_root.value_or(normal.value_or(0));
    }

    u32 of(u32 association) {
        const Limits& limits = inherited(association);
        if (!limits.of_user) return fallback_;
        if (limits.preferred) return limits.preferred;
        return limits.allowed.size() == 1 ? *limits.allowed.begin() : fallback_;
    }

private:
    struct Limits {
        bool of_user = false;
        u32 preferred = 0;
        std::set<u32> allowed;
    };

    const Limits& inherited(u32 association) {
        // Entered before its parents are read, so that a loop in a damaged tree ends.
        const auto [entry, added] = known_.try_emplace(association);
        Limits& limits = entry->second;
        if (!added) return limits;
        Rows rows =
            db_.query(Sql("select ?, user != '', def_qos_id, qos, delta_qos from ? where id_assoc = ? and deleted = 0",
                          parent_, table_, association));
        if (!rows.next()) return limits;
        limits = inherited(rows.get<u32>(0));
        limits.of_user = rows.get<bool>(1);
        if (rows.get<u32>(2)) limits.preferred = rows.get<u32>(2);
        if (!rows.view(3).empty()) limits.allowed.clear();
        for_each_id(rows.view(3), [&](char sign, u32 qos) {
            if (sign != '-') limits.allowed.insert(qos);
        });
        for_each_id(rows.view(4), [&](char sign, u32 qos) {
            if (sign == '+') limits.allowed.insert(qos);
            if (sign == '-') limits.allowed.erase(qos);
        });
        return limits;
    }

    Connection& db_;
    Identifier table_;
    Literal parent_;  ///< The releases without it keep no usage by QOS.
    u32 fallback_ = 0;
    std::map<u32, Limits> known_;
};

std::vector<std::string> sorted_nodes(u32 reservation, std::string_view nodelist) {
    try {
        std::vector<std::string> nodes = protocol::expand_hostlist(nodelist);
        std::ranges::sort(nodes);
        return nodes;
    } catch (const protocol::Error& error) {
        log::warning("reservation {} is taken to hold no nodes: {}", reservation, error.what());
        return {};
    }
}

Event::Kind event_kind(std::string_view node, u32 state, const protocol::Rules& rules) {
    using enum Event::Kind;
    if (node.empty()) return state ? controller_away : registration;
    const bool is_off = state & node_state::powered_down && (rules.plans_every_power_down || state & node_state::cloud);
    const bool is_planned = is_off || (state & node_state::base) == node_state::future;
    return is_planned && rules.plans_some_outages ? node_planned_down : node_down;
}

}  // namespace

std::vector<Reservation> read_reservations(Connection& db, const ClusterName& cluster, Span span) {
    std::vector<Reservation> reservations;
    std::optional<DefaultQos> default_qos;
    const Literal forced = absent_columns(db, cluster, "resv").or_null("time_force");
    for (Rows rows = db.query(Sql("select id_resv, time_start, ?, time_end, flags, nodelist, tres, assoclist,"
                                  " unused_wall from ? where time_end > ? and time_start < ?",
                                  forced, cluster.table("resv"), span.start, span.end));
         rows.next();) {
        Reservation& row = reservations.emplace_back(Reservation{
            .id = rows.get<u32>(0),
            .key_start = time_at(rows, 1),
            .span = {std::max(time_at(rows, 1), time_at(rows, 2)), time_at(rows, 3)},
            .maintenance = (rows.get<u64>(4) & reservation_maintenance) != 0,
            .ignores_jobs = (rows.get<u64>(4) & reservation_ignores_jobs) != 0,
            .nodes = sorted_nodes(rows.get<u32>(0), rows.view(5)),
            .tres = counts_at(rows, 6),
            .unused_wall = rows.get<double>(8),
        });
        if (!default_qos) default_qos.emplace(db, cluster);
        std::set<u32> members;
        for_each_id(rows.view(7), [&](char, u32 association) { members.insert(association); });
        for (const u32 association : members) row.members.push_back({association, default_qos->of(association)});
    }
    return reservations;
}

Records read_records(Connection& db, const ClusterName& cluster, Span span) {
    return {read_jobs(db, cluster, span), read_events(db, cluster, span), read_reservations(db, cluster, span)};
}

std::unordered_map<u64, std::vector<Span>> read_suspensions(Connection& db, const ClusterName& cluster, Span span) {
    std::unordered_map<u64, std::vector<Span>> suspensions;
    for (Rows rows = db.stream(Sql("select job_db_inx, time_start, time_end from ? where time_start > 0"
                                   " and time_start < ? and (time_end > ? or time_end = 0)",
                                   cluster.table("suspend"), span.end, span.start));
         rows.next();) {
        suspensions[rows.get<u64>(0)].push_back({time_at(rows, 1), end_at(rows, 2)});
    }
    return suspensions;
}

std::vector<Event> read_events(Connection& db, const ClusterName& cluster, Span span) {
    const protocol::Rules rules = protocol::rules_of(shape_of(db, cluster));
    // Nodes in maintenance are accounted for by their reservation.
    std::vector<Event> events;
    for (Rows rows = db.stream(Sql("select node_name, state, time_start, time_end, tres from ? where not state & ?"
                                   " and time_start < ? and (time_end > ? or time_end = 0) order by time_start",
                                   cluster.table("event"), node_state::maintenance, span.end, span.start));
         rows.next();) {
        events.push_back({event_kind(rows.view(0), rows.get<u16>(1), rules),
                          {time_at(rows, 2), end_at(rows, 3)},
                          rows.get<std::string>(0),
                          counts_at(rows, 4)});
    }
    return events;
}

std::vector<Job> read_reserved_jobs(Connection& db, const ClusterName& cluster, u32 reservation, Span span) {
    std::vector<Job> jobs;
    for (Rows rows = db.stream(Sql("select ? from ? where id_resv = ? and time_start > 0 and time_start < ?"
                                   " and (time_end > ? or time_end = 0)",
                                   job_columns, cluster.table("job"), reservation, span.end, span.start));
         rows.next();) {
        jobs.push_back(job_at(rows));
    }
    return jobs;
}

double read_unused_wall(Connection& db, const ClusterName& cluster, const Reservation& reservation) {
    const Sql stored("select unused_wall from ? where id_resv = ? and time_start = ?", cluster.table("resv"),
                     reservation.id, reservation.key_start);
    return db.value<double>(stored).value_or(reservation.unused_wall);
}

void store_unused_wall(Connection& db, const ClusterName& cluster, const Reservation& reservation) {
    db.execute(Sql("update ? set unused_wall = ? where id_resv = ? and time_start = ?", cluster.table("resv"),
                   reservation.unused_wall, reservation.id, reservation.key_start));
}

Time oldest_end(Connection& db, const ClusterName& cluster, std::string_view table) {
    Rows rows = db.query(Sql("select min(time_end) from ? where time_end > 0", cluster.table(table)));
    return rows.next() ? end_at(rows, 0) : for_ever;
}

std::map<u32, Time> first_submissions(Connection& db, const ClusterName& cluster, Time time) {
    std::map<u32, Time> first;
    for (Rows rows = db.query(Sql("select id_assoc, min(time_submit) from ? where time_eligible < ? group by id_assoc",
                                  cluster.table("job"), time));
         rows.next();)
        first.emplace(rows.get<u32>(0), time_at(rows, 1));
    return first;
}

std::optional<Time> first_registration(Connection& db, const ClusterName& cluster) {
    return db.value<Time>(Sql("select min(time_start) from ? where node_name = ''", cluster.table("event")));
}

}  // namespace tally::storage::usage

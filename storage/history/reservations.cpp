#include "storage/history/reservations.hpp"

#include <algorithm>

#include "protocol/tres_text.hpp"
#include "storage/db/columns.hpp"
#include "storage/history/conditions.hpp"
#include "storage/history/node_filter.hpp"
#include "storage/schema/shape.hpp"

namespace tally::storage {
namespace {

using namespace protocol;

constexpr auto reservation_columns = [](auto& column, Is<Reservation> auto& reservation) {
    column("assoclist", reservation.assocs);
    column("comment", reservation.comment);
    column("flags", reservation.flags);
    column("id_resv", reservation.id);
    column("node_inx", reservation.node_inx);
    column("nodelist", reservation.nodes);
    column("resv_name", reservation.name);
    column("time_end", reservation.end);
    column("time_force", reservation.force);
    column("time_start", reservation.start);
    column("tres", reservation.tres);
    column("unused_wall", reservation.unused_wall);
};

void add_usage(Connection& db, Reservation& reservation, const std::optional<jobs::Viewer>& viewer, Time now) {
    const JobQuery inside{.clusters = std::vector{*reservation.cluster},
                          .flags = job_query_flag::no_steps | job_query_flag::duplicates,
                          .resv_ids = std::vector{std::to_string(reservation.id)},
                          .usage_end = reservation.end,
                          .usage_start = reservation.start};
    jobs::for_each_job(db, inside, viewer, now, [&](const Job& job) {
        const Time seconds = std::min(job.end, reservation.end) - std::max(job.start, reservation.start);
        if (seconds <= 0) return;
        std::vector<Tres>& usage = reservation.tres_usage ? *reservation.tres_usage : reservation.tres_usage.emplace();
        for (const auto& [id, count] : parse_tres(job.tres_alloc.value_or(""))) {
            auto tres = std::ranges::find(usage, id, &Tres::id);
            if (tres == usage.end()) tres = usage.insert(usage.begin(), {.count = count, .id = id});
            tres->alloc_secs += count * static_cast<u64>(seconds);
        }
    });
}

}  // namespace

std::vector<Reservation> list_reservations(Connection& db, const ClusterName& cluster, const ReservationQuery& query,
                                           const std::optional<jobs::Viewer>& viewer, Time now) {
    const Time end = query.end || !query.start ? query.end : now;
    Filter filter;
    filter.any_number("id_resv", query.ids).any_of("resv_name", query.names);
    if (end) filter.require("?", overlapping(query.start, end));
    auto reservations =
        select<Reservation>(db, reservation_columns,
                            Sql("from ? where ? order by time_start, resv_name", cluster.table("resv"), filter.sql()),
                            absent_columns(db, cluster, "resv"));
    if (query.nodes) {
        const NodeFilter nodes(db, cluster, *query.nodes, query.start, end);
        std::erase_if(reservations,
                      [&](const Reservation& each) { return !nodes.matches(*each.node_inx, each.start); });
    }
    for (Reservation& reservation : reservations) {
        reservation.cluster = cluster.str();
        if (query.with_usage) add_usage(db, reservation, viewer, now);
    }
    return reservations;
}

}  // namespace tally::storage

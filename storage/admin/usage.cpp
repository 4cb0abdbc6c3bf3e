#include "storage/admin/usage.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "base/calendar.hpp"

namespace tally::storage::admin {

namespace {

constexpr Time hour_seconds = 3600;
constexpr Time day_seconds = 24 * hour_seconds;

/// The start of the hour that holds `time`; or, if that is 0, midnight `days_back` days before `now`.
Time window_bound(Time time, Time now, int days_back) {
    if (!calendar::has_date(time)) throw Error(Code::invalid_argument, fmt::format("{} is not a time", time));
    return time ? calendar::query_floor(Period::hour, time) : calendar::query_floor(Period::day, now, -days_back);
}

class TresNames {
public:
    explicit TresNames(Connection& db) {
        for (Rows rows = db.query(Sql("select id, type, name from tres_table where deleted = 0")); rows.next();) {
            const auto id = rows.get<u32>(0);
            known_[id] = {.id = id, .name = null_if_empty(rows.get<std::string>(2)), .type = rows.get<Text>(1)};
        }
    }

    Tres operator()(u32 id) const {
        const auto found = known_.find(id);
        return found == known_.end() ? Tres{.id = id} : found->second;
    }

private:
    std::unordered_map<u32, Tres> known_;
};

/// `from` and `where` for a window. `kind` is the beginning of the table's name, such as "assoc_".
Sql within(const ClusterName& cluster, std::string_view kind, Time start, Time end) {
    const UsageWindow window = usage_window(start, end, calendar::now());
    return Sql("from ? where time_start >= ? and time_start < ?",
               cluster.table(fmt::format("{}usage_{}", kind, window.period)), window.start, window.end);
}

/// A record that wants usage: its id, and its list.
struct Receiver {
    u32 id;
    std::vector<Usage>* usage;
};

/// Who receives the rows of each id in a usage table.
using Receivers = std::unordered_map<u32, std::vector<Receiver>>;

/// Reads the rows once, however many receive each.
void distribute(Connection& db, const Sql& source, Filter filter, const Receivers& receivers) {
    constexpr std::size_t named_ids_max = 5000;
    if (receivers.empty()) return;
    if (receivers.size() <= named_ids_max) {
        std::vector<u32> ids;
        for (const auto& entry : receivers) ids.push_back(entry.first);
        filter.any_of("id", ids);
    }
    const TresNames tres(db);
    Rows rows = db.stream(
        Sql("select id, id_alt, id_tres, time_start, alloc_secs ? and ? order by time_start, id, id_alt, id_tres",
            source, filter.sql()));
    while (rows.next()) {
        const auto found = receivers.find(rows.get<u32>(0));
        if (found == receivers.end()) continue;
        for (const Receiver& receiver : found->second) {
            receiver.usage->push_back(
                {rows.get<u64>(4), tres(rows.get<u32>(2)), receiver.id, rows.get<u32>(1), rows.get<Time>(3)});
        }
    }
}

template <class Record>
Receivers each_its_own(std::span<Record> records) {
    Receivers receivers;
    for (Record& record : records) receivers[record.id].push_back({record.id, &record.usage.emplace()});
    return receivers;
}

/// By lineage, so that the usage of deleted associations still counts for the accounts that were above them.
Receivers each_with_heirs(Connection& db, const ClusterName& cluster, std::span<Association> assocs) {
    std::unordered_multimap<std::string, Receiver> by_lineage;
    for (Association& assoc : assocs)
        by_lineage.emplace(folded(text(assoc.lineage)), Receiver{assoc.id, &assoc.usage.emplace()});
    Receivers receivers;
    for (Rows rows = db.stream(Sql("select id_assoc, lineage from ?", cluster.table("assoc"))); rows.next();) {
        const std::string lineage = folded(rows.view(1));
        for (auto slash = lineage.find('/'); slash != std::string::npos; slash = lineage.find('/', slash + 1)) {
            auto [next, end] = by_lineage.equal_range(lineage.substr(0, slash + 1));
            for (; next != end; ++next) receivers[rows.get<u32>(0)].push_back(next->second);
        }
    }
    return receivers;
}

}  // namespace

UsageWindow usage_window(Time start, Time end, Time now) {
    UsageWindow window{window_bound(start, now, 1), window_bound(end, now, 0), "day"};
    window.end = std::max(window.end, window.start + hour_seconds);
    const bool whole_days = calendar::is_first_hour(window.start) && calendar::is_first_hour(window.end);
    if (!whole_days || window.end - window.start < day_seconds || window.end > now) {
        window.period = "hour";
    } else if (calendar::is_first_day(window.start) && calendar::is_first_day(window.end)) {
        window.period = "month";
    }
    return window;
}

bool wants_usage(const AssociationQuery& query) {
    return query.flags & (assoc_query_flag::with_usage | assoc_query_flag::ungrouped_usage);
}

void fill_usage(Connection& db, const ClusterName& cluster, std::span<Association> assocs,
                const AssociationQuery& query) {
    const bool by_qos = query.flags & assoc_query_flag::qos_usage;
    const bool ungrouped = !by_qos && query.flags & assoc_query_flag::ungrouped_usage;
    distribute(db, within(cluster, by_qos ? "qos_" : "assoc_", query.usage_start, query.usage_end),
               by_qos ? Filter().any_number("id_alt", query.qos_ids) : Filter(),
               ungrouped ? each_its_own(assocs) : each_with_heirs(db, cluster, assocs));
}

void fill_usage(Connection& db, const ClusterName& cluster, std::span<Wckey> wckeys, Time start, Time end) {
    distribute(db, within(cluster, "wckey_", start, end), Filter(), each_its_own(wckeys));
}

std::vector<ClusterUsage> cluster_usage(Connection& db, const ClusterName& cluster, Time start, Time end) {
    const TresNames tres(db);
    std::vector<ClusterUsage> found;
    Rows rows = db.stream(
        Sql("select id_tres, count, time_start, alloc_secs, down_secs, pdown_secs, idle_secs, plan_secs, over_secs ?"
            " order by id_tres, time_start",
            within(cluster, "", start, end)));
    while (rows.next()) {
        ClusterUsage& usage = found.emplace_back(ClusterUsage{.tres = tres(rows.get<u32>(0))});
        rows.read(usage.tres.id, usage.tres.count, usage.period_start, usage.alloc_secs, usage.down_secs,
                  usage.planned_down_secs, usage.idle_secs, usage.planned_secs, usage.over_secs);
    }
    return found;
}

}  // namespace tally::storage::admin

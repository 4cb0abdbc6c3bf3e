#include "storage/usage/purge_account.hpp"

#include "storage/schema/own_tables.hpp"
#include "storage/server/catalog.hpp"

namespace tally::storage::usage {
namespace {

/// More rows than can ever be loaded back.
constexpr i64 unknown_rows = i64{1} << 60;

}  // namespace

PurgeAccount::PurgeAccount(Connection& db, const ClusterName& cluster, std::string_view table)
    : db_(db),
      has_totals_(has_table(db, "tallydbd_purges")),
      has_hours_(has_totals_ && has_table(db, "tallydbd_purged_hours")) {
    // A cluster that is removed and added again starts with a clean account.
    const Time created =
        db.value<Time>(Sql("select creation_time from cluster_table where name = ?", cluster.str())).value_or(0);
    key_values_ = Sql("?, ?, ?", cluster.str(), created, table);
    key_ = Sql("cluster = ? and cluster_created = ? and records = ?", cluster.str(), created, table);
}

bool PurgeAccount::is_open() const {
    return has_totals_ && db_.query(Sql("select 1 from tallydbd_purges where ?", key_)).next();
}

void PurgeAccount::open(Time inherited) {
    schema::prepare_own_tables(db_);
    has_totals_ = has_hours_ = true;
    db_.execute(
        Sql("insert ignore into tallydbd_purges (cluster, cluster_created, records, latest_end, rows_gone) values (?, "
            "?, ?)",
            key_values_, inherited, inherited ? unknown_rows : 0));
    Transaction transaction(db_);
    reconcile();
    transaction.commit();
}

i64 PurgeAccount::rows_in(Literal table) const {
    return db_.value<i64>(Sql("select cast(sum(rows_gone) as signed) from ? where ?", table, key_)).value_or(0);
}

Time PurgeAccount::latest_counted_end(Span range) const {
    if (!has_hours_ || rows_in("tallydbd_purges") == 0) return 0;
    return db_
        .value<Time>(Sql("select max(latest_end) from tallydbd_purged_hours where ? and end_hour > 0 and rows_gone > 0"
                         " and latest_end > ? and earliest_begin < ?",
                         key_, range.start, range.end))
        .value_or(0);
}

Time PurgeAccount::latest_uncounted_end() const {
    if (!has_totals_) return 0;
    // One statement, so that a purge under way cannot come between the total and the hours.
    const Sql hours =
        has_hours_ ? Sql("(select ifnull(sum(rows_gone), 0) from tallydbd_purged_hours where ?)", key_) : Sql("0");
    const Sql unknown_hours =
        has_hours_
            ? Sql("(select latest_end from tallydbd_purged_hours where ? and end_hour = 0 and rows_gone > 0)", key_)
            : Sql("0");
    return db_
        .value<Time>(Sql("select if(rows_gone > ?, latest_end, ?) from tallydbd_purges where ? and rows_gone > 0",
                         hours, unknown_hours, key_))
        .value_or(0);
}

void PurgeAccount::add(Time hour, const PurgedHour& purged) {
    db_.execute(
        Sql("insert into tallydbd_purged_hours (cluster, cluster_created, records, end_hour, earliest_begin, "
            "latest_end, rows_gone)"
            " values (?, ?, ?, ?, ?) on duplicate key update earliest_begin = least(earliest_begin, "
            "values(earliest_begin)),"
            " latest_end = greatest(latest_end, values(latest_end)), rows_gone = rows_gone + values(rows_gone)",
            key_values_, hour, purged.earliest_begin, purged.latest_end, purged.rows));
}

void PurgeAccount::reconcile() {
    Rows total = db_.query(Sql("select rows_gone, latest_end from tallydbd_purges where ? for update", key_));
    if (!total.next()) return;
    const auto rows = total.get<i64>(0);
    if (rows == 0) db_.execute(Sql("delete from tallydbd_purged_hours where ?", key_));
    if (const i64 beyond = rows - rows_in("tallydbd_purged_hours"); beyond > 0) add(0, {0, total.get<Time>(1), beyond});
}

void PurgeAccount::count_out(const PurgedHours& hours, i64 total) {
    if (total == 0 || !has_hours_) return;
    Time latest_end = 0;
    for (const auto& [hour, purged] : hours) latest_end = std::max(latest_end, purged.latest_end);
    db_.execute(
        Sql("update tallydbd_purges set latest_end = greatest(latest_end, ?), rows_gone = rows_gone + ? where ?",
            latest_end, total, key_));
    for (const auto& [hour, purged] : hours) add(hour, purged);
}

void PurgeAccount::count_back_in(const std::map<Time, i64>& rows_by_hour) {
    if (!has_hours_ || !is_open()) return;
    reconcile();
    i64 counted = 0;
    for (auto [hour, rows] : rows_by_hour) {
        // Rows beyond those counted for their hour are from a purge whose hours are not known, or from elsewhere.
        for (const Time from : {hour, Time{0}}) {
            if (rows == 0) break;
            const Sql row("? and end_hour = ? and latest_end >= ?", key_, from, hour);
            const i64 back = std::min(
                rows, db_.value<i64>(Sql("select rows_gone from tallydbd_purged_hours where ?", row)).value_or(0));
            if (back > 0)
                db_.execute(Sql("update tallydbd_purged_hours set rows_gone = rows_gone - ? where ?", back, row));
            rows -= back;
            counted += back;
        }
    }
    db_.execute(Sql("update tallydbd_purges set rows_gone = greatest(rows_gone - ?, 0) where ?", counted, key_));
}

}  // namespace tally::storage::usage

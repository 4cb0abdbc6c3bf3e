#include "common/state/journal/journal.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <thread>

#include "base/calendar.hpp"

namespace tally::common::journal {
namespace {

namespace fs = std::filesystem;
using Row = Sqlite::Row;

constexpr i64 format_version = 1;
constexpr const char* file_name = "journal.sqlite";
constexpr const char* tables =
#include "sql/journal.sql.inc"
    ;

/// Commits do not wait for the disk unless we ask. Deleted scripts are overwritten.
constexpr const char* connection_settings =
    "pragma synchronous = normal; pragma secure_delete = on; pragma trusted_schema = off;"
    "pragma wal_autocheckpoint = 8192; pragma journal_size_limit = 33554432";

constexpr u64 records_read_at_once = 1000;
constexpr u64 bytes_read_at_once = 4 << 20;
constexpr Time gaps_joined_within = 60;

/// The database may be on the same disk, so a twentieth of it is left free, up to this.
constexpr u64 disk_reserve_max = u64{1} << 30;

/// SQLite would make the file readable by all. The others that it makes take their mode and owner from this one.
fs::path file_in(const fs::path& folder, bool may_make) {
    if (may_make) make_private_file(folder / file_name);
    return folder / file_name;
}

i64 checksum_of(std::string_view body) {
    return static_cast<i64>(::crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

i64 microseconds_now() {
    using namespace std::chrono;
    return duration_cast<microseconds>(system_clock::now().time_since_epoch()).count();
}

}  // namespace

Journal::Journal(fs::path folder, Use use)
    : folder_(std::move(folder)),
      ownership_(use == Use::own ? std::optional<Witness>(folder_) : std::nullopt),
      file_(file_in(folder_, use == Use::own)) {
    // This has SQLite pass over pages that are missing at the file's end.
    if (use == Use::salvage) file_.run_script("pragma writable_schema = on");
    file_.run_script(connection_settings);
    const Witness::Word expected = Witness::read(folder_);
    const i64 version = file_.number("pragma user_version");
    if (version > format_version) throw JournalError(folder_.string() + " was written by a newer release of tallydbd");
    if (version == 0 && expected.journal == 0 && ownership_) {
        file_.run_script("pragma auto_vacuum = incremental; pragma journal_mode = wal");
        write_durably([&] {
            file_.run_script(tables);
            file_.run("insert into journal values (random() & 0x7fffffffffffffff, ?, 0, 0)", {calendar::now()});
        });
    }
    id_ = static_cast<u64>(file_.number("select id from journal"));
    page_bytes_ = static_cast<u64>(file_.number("pragma page_size"));
    created_ = file_.number("select created from journal");
    if (use != Use::salvage && last_acknowledged() < expected.acknowledged)
        throw JournalError(folder_.string() + " has lost the last records that it took", true);
    if (ownership_) ownership_->note({id_, last_acknowledged()});
}

bool Journal::exists(const fs::path& folder) {
    std::error_code failure;
    if (!fs::exists(folder / file_name, failure) && failure == std::errc::permission_denied)
        throw JournalError("you may not read " + folder.string());
    const auto size = fs::file_size(folder / file_name, failure);
    return (!failure && size > 0) || Witness::read(folder).journal != 0;
}

u64 Journal::last_acknowledged() { return static_cast<u64>(file_.number("select max(acknowledged) from lanes")); }

void Journal::write(const std::function<void()>& work) {
    if (retired_) throw JournalError(folder_.string() + " was found damaged");
    file_.transaction(work);
}

void Journal::write_durably(const std::function<void()>& work) {
    file_.run_script("pragma synchronous = full");
    write([&] {
        work();
        file_.run("update journal set syncs = syncs + 1");  // SQLite syncs only if a page has changed.
    });
    file_.run_script("pragma synchronous = normal");
}

u64 Journal::append(const Entry& entry, u64 limit_bytes) {
    const i64 checksum = checksum_of(entry.body);
    const std::scoped_lock lock(mutex_);
    free_room(entry.body.size(), limit_bytes);
    i64 id = 0;
    write([&] {
        file_.run(
            "insert into lanes (lane, waiting, waiting_bytes) values (?1, ?2, ?3) on conflict (lane)"
            " do update set waiting = waiting + ?2, waiting_bytes = waiting_bytes + ?3",
            {entry.lane, u64{entry.records}, entry.body.size()});
        id = file_.number(
            "select max(?, ifnull((select max(id) from entries), 0) + 1, stored + 1) from lanes where lane = ?",
            {microseconds_now(), entry.lane});
        file_.run("insert into entries (id, lane, arrived, version, records, bytes) values (?, ?, ?, ?, ?, ?)",
                  {id, entry.lane, entry.arrived, u64{entry.version}, u64{entry.records}, entry.body.size()});
        file_.run("insert into bodies values (?, ?, ?)", {id, checksum, entry.body});
    });
    return static_cast<u64>(id);
}

void Journal::make_room(u64 bytes, u64 limit_bytes) {
    const std::scoped_lock lock(mutex_);
    free_room(bytes, limit_bytes);
}

void Journal::free_room(u64 bytes, u64 limit_bytes) {
    std::error_code failure;
    const fs::space_info disk = fs::space(folder_, failure);
    if (failure) throw JournalError(fmt::format("{}: {}", folder_.string(), failure.message()));
    const u64 size = page_bytes_ * static_cast<u64>(file_.number("pragma page_count"));
    const u64 reserve = std::min<u64>(disk.capacity / 20, disk_reserve_max);
    const u64 disk_allows = size + disk.available - std::min(size + disk.available, reserve);
    const u64 room = std::min(limit_bytes, disk_allows);
    const auto used = [&] { return size - page_bytes_ * static_cast<u64>(file_.number("pragma freelist_count")); };
    while (size + bytes > room && used() + bytes > room) {
        // History is not given up in vain, as when something else has filled the disk.
        const bool could_fit = bytes + static_cast<u64>(file_.number("select total(waiting_bytes) from lanes")) < room;
        if (could_fit && forget_oldest(for_ever)) continue;
        throw JournalError(limit_bytes <= disk_allows
                               ? "it is full; JournalMaxSize limits it"
                               : "it is full, as little is free on the disk of " + folder_.string());
    }
}

void Journal::flush() {
    if (!flushing_file_) flushing_file_.emplace(folder_ / file_name);
    flushing_file_->run("pragma wal_checkpoint(passive)");
}

void Journal::try_writing() {
    const std::scoped_lock lock(mutex_);
    write_durably([] {});
}

void Journal::acknowledge(const std::string& lane, u64 entry) {
    const std::scoped_lock lock(mutex_);
    write_durably(
        [&] { file_.run("update lanes set acknowledged = max(acknowledged, ?) where lane = ?", {entry, lane}); });
    if (ownership_) ownership_->note({id_, last_acknowledged()});
}

std::vector<Entry> Journal::read(const std::string& lane, u64 first, u64 last) {
    const std::scoped_lock lock(mutex_);
    std::vector<Entry> entries;
    for (u64 records = 0, bytes = 0; records < records_read_at_once && bytes < bytes_read_at_once;) {
        Entry entry{.lane = lane};
        file_.run(
            "select id, arrived, version, records, checksum, body from entries left join bodies using (id)"
            " where lane = ? and id between ? and ? order by id limit 1",
            {lane, first, last}, [&](const Row& row) {
                entry = {static_cast<u64>(row.number(0)), lane,        row.number(1), static_cast<u16>(row.number(2)),
                         static_cast<u32>(row.number(3)), row.bytes(5)};
                if (entry.body.empty() || checksum_of(entry.body) != row.number(4))
                    throw JournalError(fmt::format("{}: entry {} fails its checksum", folder_.string(), entry.id),
                                       true);
            });
        if (entry.id == 0) break;
        first = entry.id + 1;
        records += entry.records;
        bytes += entry.body.size();
        entries.push_back(std::move(entry));
    }
    return entries;
}

std::vector<u64> Journal::waiting_ids(const std::string& lane) {
    const std::scoped_lock lock(mutex_);
    std::vector<u64> ids;
    file_.run("select id from entries where lane = ? and id > ? order by id", {lane, read_lane(lane).stored},
              [&](const Row& row) { ids.push_back(static_cast<u64>(row.number(0))); });
    return ids;
}

void Journal::note_commit(const Batch& batch) {
    const std::scoped_lock lock(mutex_);
    if (ownership_) complete_until_ = calendar::now();
    write([&] {
        file_.run(
            "update entries set batch = ?1, stored_at = ?2, turn = (select max(id) from entries),"
            " given_ids = case id when ?1 then ?3 end where lane = ?4 and id between ?5 and ?1",
            {batch.last, batch.stored_at, batch.given_ids, batch.lane, batch.first});
        file_.run("update journal set complete_until = ?1 where complete_until < ?1", {complete_until_});
    });
}

void Journal::write_mark(const std::string& lane, u64 last) {
    const i64 stored = file_.number("select stored from lanes where lane = ?", {lane});
    // These were stored by a replay, or while the disk was full.
    file_.run(
        "update entries set batch = id, stored_at = ?, turn = (select max(id) from entries)"
        " where lane = ? and id > ? and id <= ? and batch is null",
        {calendar::now(), lane, stored, last});
    file_.run(
        "update lanes set stored = ?1, (waiting, waiting_bytes) ="
        " (select waiting - total(records), waiting_bytes - total(bytes)"
        " from entries where lane = ?2 and id > ?3 and id <= ?1)"
        " where lane = ?2 and stored < ?1",
        {last, lane, stored});
}

void Journal::mark_stored(const std::string& lane, u64 last) {
    const std::scoped_lock lock(mutex_);
    u64& mark = unwritten_marks_[lane];
    mark = std::max(mark, last);
    try {
        write([&] { write_mark(lane, mark); });
        unwritten_marks_.erase(lane);
    } catch (const JournalError& error) {
        if (error.damage) throw;
    }
}

void Journal::drop_waiting(const std::string& lane) {
    const std::scoped_lock lock(mutex_);
    const Lane state = read_lane(lane);
    if (state.waiting == 0) return;
    write([&] {
        write_mark(lane, state.stored);
        file_.run("delete from bodies where id in (select id from entries where lane = ? and id > ?)",
                  {lane, state.stored});
        file_.run("delete from entries where lane = ? and id > ?", {lane, state.stored});
        file_.run("update lanes set waiting = 0, waiting_bytes = 0 where lane = ?", {lane});
    });
}

Lane Journal::read_lane(const std::string& name) {
    Lane lane{name};
    file_.run("select waiting, stored, acknowledged, forgotten, forgotten_at, waiting_bytes from lanes where lane = ?",
              {name}, [&](const Row& row) {
                  const auto count = [&](int column) { return static_cast<u64>(row.number(column)); };
                  lane = {name, count(0), 0, count(1), count(2), count(3), row.number(4), count(5)};
              });
    if (const auto mark = unwritten_marks_.find(name); mark != unwritten_marks_.end()) {
        lane.stored = std::max(lane.stored, mark->second);
        lane.waiting = static_cast<u64>(
            file_.number("select total(records) from entries where lane = ? and id > ?", {name, lane.stored}));
    }
    if (lane.waiting > 0)
        lane.waiting_since = file_.number("select arrived from entries where lane = ? and id > ? order by id limit 1",
                                          {name, lane.stored});
    return lane;
}

Lane Journal::lane(const std::string& name) {
    const std::scoped_lock lock(mutex_);
    return read_lane(name);
}

std::vector<Lane> Journal::lanes() {
    const std::scoped_lock lock(mutex_);
    std::vector<Lane> all;
    file_.run("select lane from lanes order by lane", {},
              [&](const Row& row) { all.push_back(read_lane(row.bytes(0))); });
    return all;
}

std::vector<Batch> Journal::batches_after(const std::map<std::string, u64>& positions) {
    const std::scoped_lock lock(mutex_);
    std::vector<Batch> batches;
    // A change's turn is its own id, so it comes before the records that were committed while it was the last entry.
    file_.run(
        "select lane, min(id), max(id), total(records), stored_at, max(given_ids) from entries join lanes using (lane)"
        " where id <= stored group by batch order by max(turn), length(lane) > 0, batch",
        {}, [&](const Row& row) {
            Batch batch{row.bytes(0),
                        static_cast<u64>(row.number(1)),
                        static_cast<u64>(row.number(2)),
                        static_cast<u64>(row.number(3)),
                        row.number(4),
                        row.bytes(5)};
            const auto position = positions.find(batch.lane);
            if (position == positions.end() || position->second < batch.last) batches.push_back(std::move(batch));
        });
    return batches;
}

Time Journal::stored_after(const std::string& lane, u64 position) {
    const std::scoped_lock lock(mutex_);
    return file_.number("select stored_at from entries where lane = ? and id > ? order by id limit 1",
                        {lane, position});
}

Time Journal::begins() {
    const std::scoped_lock lock(mutex_);
    return file_.number("select arrived from entries order by id limit 1");
}

/// Deletes the stored batch that arrived first, if that was before `before`.
bool Journal::forget_oldest(Time before) {
    Batch oldest;
    // Each lane's first entry is found by the index, however many wait before it.
    file_.run(
        "select e.lane, min(e.batch, l.stored), e.stored_at from lanes l"
        " join entries e on e.id = (select min(id) from entries where lane = l.lane)"
        " where e.id <= l.stored and e.arrived < ? order by e.id limit 1",
        {before}, [&](const Row& row) {
            oldest = {.lane = row.bytes(0), .last = static_cast<u64>(row.number(1)), .stored_at = row.number(2)};
        });
    if (oldest.last == 0) return false;
    write([&] {
        file_.run("delete from bodies where id in (select id from entries where lane = ? and id <= ?)",
                  {oldest.lane, oldest.last});
        file_.run("delete from entries where lane = ? and id <= ?", {oldest.lane, oldest.last});
        file_.run("update lanes set forgotten = ?, forgotten_at = ? where lane = ?",
                  {oldest.last, oldest.stored_at, oldest.lane});
    });
    return true;
}

/// Gives back some of the pages that are free.
bool Journal::release_space() {
    const i64 free_pages = file_.number("pragma freelist_count");
    if (free_pages > 0) file_.run_script("pragma incremental_vacuum(2048)");
    return file_.number("pragma freelist_count") < free_pages;
}

void Journal::forget_before(Time time) {
    // The lock is given up after each step, so that records keep coming.
    for (bool has_forgotten = false;; has_forgotten = true) {
        std::this_thread::yield();
        const std::scoped_lock lock(mutex_);
        if (forget_oldest(time) || release_space()) continue;
        // The write-ahead log would keep copies of what was deleted.
        if (has_forgotten) file_.run_script("pragma wal_checkpoint(truncate)");
        return;
    }
}

u64 Journal::bytes() {
    const std::scoped_lock lock(mutex_);
    return page_bytes_ * static_cast<u64>(file_.number("pragma page_count") - file_.number("pragma freelist_count"));
}

Time Journal::complete_until() {
    const std::scoped_lock lock(mutex_);
    return std::max(complete_until_, file_.number("select complete_until from journal"));
}

void Journal::advance() {
    const std::scoped_lock lock(mutex_);
    complete_until_ = calendar::now();
    write([&] {
        for (const auto& [lane, last] : unwritten_marks_) write_mark(lane, last);
        file_.run("update journal set complete_until = ?", {complete_until_});
    });
    unwritten_marks_.clear();
}

void Journal::note_gap(const Gap& gap) {
    const std::scoped_lock lock(mutex_);
    const auto cause = static_cast<i64>(gap.cause);
    write([&] {
        const i64 near = file_.number("select max(rowid) from gaps where cause = ? and until >= ?",
                                      {cause, gap.span.start - gaps_joined_within});
        near ? file_.run("update gaps set start = min(start, ?), until = max(until, ?) where rowid = ?",
                         {gap.span.start, gap.span.end, near})
             : file_.run("insert into gaps values (?, ?, ?)", {gap.span.start, gap.span.end, cause});
    });
}

std::vector<Gap> Journal::gaps_since(Time time) {
    const std::scoped_lock lock(mutex_);
    std::vector<Gap> gaps;
    file_.run("select start, until, cause from gaps where until > ? order by start", {time}, [&](const Row& row) {
        gaps.push_back({{row.number(0), row.number(1)}, static_cast<Gap::Cause>(row.number(2))});
    });
    return gaps;
}

void Journal::retire() {
    const std::scoped_lock lock(mutex_);
    retired_ = true;
}

}  // namespace tally::common::journal

#pragma once

#include <mutex>

#include "base/span.hpp"
#include "common/state/journal/sqlite.hpp"
#include "common/state/journal/witness.hpp"

/// The journal in `StateDir`: what controllers have sent and what has been changed, first so that it can wait for the
/// database, and then so that a restore can replay it. See docs/journal.md.
namespace tally::common::journal {

/// The lane of changes such as sacctmgr's. Each other lane has a cluster's name, and holds its records.
inline const std::string change_lane;

/// Records that came together, or one change.
struct Entry {
    u64 id = 0;
    std::string lane;
    Time arrived = 0;
    u16 version = 0;
    u32 records = 0;
    std::string body;
};

struct Lane {
    std::string name;
    u64 waiting = 0;  ///< Records that are not stored yet.
    Time waiting_since = 0;
    u64 stored = 0, acknowledged = 0, forgotten = 0;  ///< The last entry of each kind.
    Time forgotten_at = 0;
    u64 waiting_bytes = 0;

    /// Whether it holds records that the database lacks, and that no controller has any more.
    bool is_behind() const { return stored < acknowledged; }
};

/// Entries of one lane that were committed together.
struct Batch {
    std::string lane;
    u64 first = 0, last = 0;
    u64 records = 0;
    Time stored_at = 0;
    std::string given_ids;
};

/// A time in which the database took something that a replay cannot bring back. The numbers are in the file.
struct Gap {
    enum class Cause {
        other_daemon = 1,
        not_journaled = 2,
        archive_loaded = 3,
        put_back = 4,
        before_journal = 5,
        forgotten = 6,
        records_replayed = 7
    };

    Span span;
    Cause cause{};
};

/// Any thread may use it. Calls throw JournalError.
class Journal {
public:
    enum class Use {
        own,      ///< Stores what waits, which one process may do at a time. Makes the journal if there is none.
        share,    ///< Reads, and may add changes.
        salvage,  ///< Reads what it can of a damaged one.
    };

    Journal(std::filesystem::path folder, Use use);

    static bool exists(const std::filesystem::path& folder);

    const std::filesystem::path& folder() const { return folder_; }
    u64 id() const { return id_; }
    Time created() const { return created_; }

    // Taking and storing

    /// Returns the entry's id. It outlasts the process, but a power cut only after `acknowledge` or `flush`.
    /// Stored entries make way for it, oldest first, if the limit or the free disk demand that.
    u64 append(const Entry& entry, u64 limit_bytes);

    /// Throws as `append` would for an entry of that size, and makes way in the same manner.
    void make_room(u64 bytes, u64 limit_bytes);

    /// Puts what was written on disk, and holds up no other call meanwhile. For one thread only.
    void flush();

    /// Throws unless a write reaches the disk.
    void try_writing();

    /// Returns once all that was appended is on disk.
    void acknowledge(const std::string& lane, u64 entry);

    /// The lane's entries from the id `first` on, up to `last`, and at most about a controller's largest batch.
    std::vector<Entry> read(const std::string& lane, u64 first, u64 last = for_ever);

    std::vector<u64> waiting_ids(const std::string& lane);

    /// Just before the commit, while the transaction holds its locks.
    void note_commit(const Batch& batch);

    /// If the disk is full, the mark stays in memory until the next one. The database has it too.
    void mark_stored(const std::string& lane, u64 last);

    /// Drops the lane's entries that are not stored. For changes, whose senders have been told of the failure.
    void drop_waiting(const std::string& lane);

    Lane lane(const std::string& name);
    std::vector<Lane> lanes();

    // History

    /// The stored batches after each lane's position, in the order of their commits.
    std::vector<Batch> batches_after(const std::map<std::string, u64>& positions);

    /// When the lane's first entry after `position` was stored.
    Time stored_after(const std::string& lane, u64 position);

    /// When the oldest entry arrived; 0 if there is none.
    Time begins();

    /// Deletes the stored entries that arrived before `time`, and gives their space back.
    void forget_before(Time time);

    u64 bytes();

    /// Up to this second, all that the database took is in an entry or a gap. 0 if it has never met the database.
    Time complete_until();

    /// Sets that to now.
    void advance();

    /// It is joined to the last gap of its cause, if that is near.
    void note_gap(const Gap& gap);
    std::vector<Gap> gaps_since(Time time);

    /// Refuses every later write, since another journal takes this one's place.
    void retire();

private:
    u64 last_acknowledged();
    void write(const std::function<void()>& work);
    void write_durably(const std::function<void()>& work);
    void free_room(u64 bytes, u64 limit_bytes);
    bool forget_oldest(Time before);
    bool release_space();
    Lane read_lane(const std::string& name);
    void write_mark(const std::string& lane, u64 last);

    const std::filesystem::path folder_;
    std::optional<Witness> ownership_;
    std::mutex mutex_;
    Sqlite file_;
    std::optional<Sqlite> flushing_file_;
    u64 id_ = 0;
    u64 page_bytes_ = 0;
    Time created_ = 0;
    bool retired_ = false;
    // What a full disk has kept out of the file.
    Time complete_until_ = 0;
    std::map<std::string, u64> unwritten_marks_;
};

}  // namespace tally::common::journal

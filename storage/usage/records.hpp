#pragma once

#include <map>

#include "base/span.hpp"
#include "protocol/tres.hpp"
#include "protocol/tres_text.hpp"
#include "storage/cluster_name.hpp"
#include "storage/db/connection.hpp"

/// The records from which usage is computed, with only the columns that matter to it.
namespace tally::storage::usage {

using TresCounts = std::vector<protocol::TresCount>;

struct Job {
    u32 association = 0;
    u32 qos = 0;
    u32 wckey = 0;
    u32 reservation = 0;
    Time eligible = 0;  ///< 0 if it never was.
    Time start = 0;     ///< 0 if it has not run.
    Time end = for_ever;
    u64 waiting_cpus = 0;  ///< For all the tasks that the row stands for.
    TresCounts tres;
    std::vector<Span> suspensions;
};

struct Event {
    enum class Kind { registration, controller_away, node_down, node_planned_down };

    Kind kind = Kind::registration;
    Span span;
    std::string node;
    TresCounts tres;
};

/// One row; a reservation that was edited has several.
struct Reservation {
    struct Member {
        u32 association = 0;
        u32 qos = 0;  ///< The one that its share of unused time is booked to; 0 for none.
    };

    u32 id = 0;
    Time key_start = 0;  ///< With `id`, the row's key.
    Span span;
    bool maintenance = false;
    bool ignores_jobs = false;
    std::vector<std::string> nodes;  ///< Sorted.
    TresCounts tres;
    std::vector<Member> members;
    double unused_wall = 0;
};

struct Records {
    std::vector<Job> jobs;
    std::vector<Event> events;  ///< In order of their start.
    std::vector<Reservation> reservations;
};

/// Everything that bears on the usage in `span`.
Records read_records(Connection& db, const ClusterName& cluster, Span span);

std::vector<Event> read_events(Connection& db, const ClusterName& cluster, Span span);
std::vector<Reservation> read_reservations(Connection& db, const ClusterName& cluster, Span span);

/// The jobs that ran in one reservation during `span`, without their suspensions.
std::vector<Job> read_reserved_jobs(Connection& db, const ClusterName& cluster, u32 reservation, Span span);

double read_unused_wall(Connection& db, const ClusterName& cluster, const Reservation& reservation);
void store_unused_wall(Connection& db, const ClusterName& cluster, const Reservation& reservation);

/// The earliest end in the table of jobs, events, reservations or suspensions; `for_ever` if nothing has ended.
Time oldest_end(Connection& db, const ClusterName& cluster, std::string_view table);

/// For each association, its earliest submission among the jobs that were eligible before `time`.
std::map<u32, Time> first_submissions(Connection& db, const ClusterName& cluster, Time time);

std::optional<Time> first_registration(Connection& db, const ClusterName& cluster);

/// The suspensions that overlap the span, by their job's index.
std::unordered_map<u64, std::vector<Span>> read_suspensions(Connection& db, const ClusterName& cluster, Span span);

}  // namespace tally::storage::usage

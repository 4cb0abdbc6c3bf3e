#pragma once

#include <chrono>
#include <cstddef>

/// The limits on what a client can make the daemon hold or wait for. docs/reliability.md lists them.
namespace tally::daemon::limits {

using std::chrono::seconds;

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;

// Frames. protocol/wire.hpp has the sizes of a handshake and of a controller's frame.
inline constexpr std::size_t user_frame_bytes = 32 * mib;
inline constexpr std::size_t frame_bytes_in_flight_per_user = 2 * user_frame_bytes;
inline constexpr std::size_t frame_bytes_in_flight = 4 * frame_bytes_in_flight_per_user;

// Connections. Those of root and SlurmUser are not counted.
inline constexpr seconds handshake_time{10};
inline constexpr std::size_t connections_unauthenticated = 4096;
inline constexpr std::size_t connections_per_user = 4096;
inline constexpr std::size_t connections_of_users = 16384;

// Replies.
inline constexpr std::size_t reply_bytes_in_memory = 1 * mib;
inline constexpr std::size_t reply_bytes_on_disk_per_user = 4096 * mib;
inline constexpr std::size_t reply_bytes_on_disk = 4 * reply_bytes_on_disk_per_user;
inline constexpr seconds stall_time{300};

// Work.
inline constexpr std::size_t queries_at_once = 16;
inline constexpr std::size_t queries_at_once_per_user = 4;
inline constexpr std::size_t look_ups_at_once = 16;
/// Beyond those, for users who have nothing else running.
inline constexpr std::size_t spare_queries = 8;
inline constexpr std::size_t spare_look_ups = 16;
inline constexpr std::size_t jobs_in_a_look_up = 16;
inline constexpr std::size_t requests_waiting_per_user = 1024;
inline constexpr seconds lock_wait{20};

// Work that takes a connection to the database for each cluster. A server allows 151 by default, to all its clients.
inline constexpr std::size_t clusters_storing_at_once = 32;
inline constexpr std::size_t controllers_asking_at_once = 16;
inline constexpr std::size_t rollups_at_once = 16;

/// How long a client with an uncommitted change may be idle before it makes way for another change.
inline constexpr std::chrono::milliseconds writer_idle{500};
/// The same for a change that cannot be repeated. sacctmgr's prompt gives up after 30 s.
inline constexpr seconds writer_silence{35};
inline constexpr seconds writer_wait{40};
/// The requests of a user below operator that are kept in case they must be repeated.
inline constexpr std::size_t uncommitted_bytes_per_user_session = 4 * mib;
/// What one `modify job` of such a user may hold until its commit.
inline constexpr std::size_t job_change_bytes_per_user_request = 64 * mib;
/// After a refusal for lack of rights, changes that come within this time are parts of the same command.
inline constexpr seconds refused_command{3};

// Updates to controllers.
inline constexpr seconds update_wait{4};
inline constexpr std::size_t update_bytes_per_controller = 32 * mib;

// The journal.
/// How long a controller waits for the commit of its records before it is answered from the journal.
inline constexpr seconds commit_patience{3};
/// For its requests outside the queue. Each is tried four times.
inline constexpr seconds controller_lock_wait{2};
inline constexpr seconds store_retry{1};
inline constexpr seconds journal_forgetting_interval{60};
/// How long a controller that starts while the database is away gets no answer, so that it reads its state files.
inline constexpr seconds turned_away{5};
/// How long the port stays shut at the start for a database that neither answers nor fails.
inline constexpr seconds start_patience{10};

/// How often a daemon shows in the database that it is active.
inline constexpr seconds heartbeat_interval{3};

// Monitoring.
inline constexpr seconds network_silence{15};
inline constexpr seconds intake_stall{15};
inline constexpr seconds intake_given_up{60};
inline constexpr seconds cluster_metrics_interval{30};
inline constexpr unsigned metrics_connections = 256;

inline constexpr seconds shutdown_time{4};

}  // namespace tally::daemon::limits

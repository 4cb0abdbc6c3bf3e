#include <algorithm>

#include "daemon/handlers/connection.hpp"
#include "daemon/handlers/intake.hpp"
#include "daemon/handlers/registration.hpp"
#include "daemon/handlers/status.hpp"
#include "daemon/route.hpp"

namespace tally::daemon {

// A rank here is the least that may ask at all. Rules about single rows, such as those for coordinators and
// PrivateData, are in daemon/permissions.
std::span<const Route> routes() {
    using Type = protocol::MessageType;
    // clang-format off
    static const std::vector<Route> table{
        // The daemon
        route(Type::fini,                  Rank::user,          Lane::none,       finish),
        route(Type::get_config,            Rank::user,          Lane::none,       get_config),
        route(Type::get_stats,             Rank::administrator, Lane::query,      get_stats, Type::got_stats),
        route(Type::clear_stats,           Rank::administrator, Lane::query,      clear_stats),
        route(Type::reconfig,              Rank::administrator, Lane::background, reconfigure),
        route(Type::shutdown,              Rank::administrator, Lane::query,      shut_down),

        // Controllers
        route(Type::register_ctld,         Rank::slurm_user,    Lane::intake,     register_controller),
        route(Type::cluster_tres,          Rank::slurm_user,    Lane::intake,     report_cluster_tres),
        route(Type::add_tres,              Rank::operator_,     Lane::intake,     add_tres),
        route(Type::get_tres,              Rank::user,          Lane::query,      get_tres, Type::got_tres),
        route(Type::send_mult_msg,         Rank::slurm_user,    Lane::intake,     take_batch),
        route(Type::send_mult_job_start,   Rank::slurm_user,    Lane::intake,     take_job_starts, Type::got_mult_job_start),
        Route{Type::job_start,             Rank::slurm_user,    Lane::intake,     take_record},
        Route{Type::job_heavy,             Rank::slurm_user,    Lane::intake,     take_record},
        Route{Type::job_suspend,           Rank::slurm_user,    Lane::intake,     take_record},
        Route{Type::job_complete,          Rank::slurm_user,    Lane::intake,     take_record},
        Route{Type::step_start,            Rank::slurm_user,    Lane::intake,     take_record},
        Route{Type::step_complete,         Rank::slurm_user,    Lane::intake,     take_record},
        Route{Type::flush_jobs,            Rank::slurm_user,    Lane::intake,     take_record},
        Route{Type::node_state,            Rank::slurm_user,    Lane::intake,     take_record},
        Route{Type::add_resv,              Rank::slurm_user,    Lane::intake,     take_record},
        Route{Type::modify_resv,           Rank::slurm_user,    Lane::intake,     take_record},
        Route{Type::remove_resv,           Rank::slurm_user,    Lane::intake,     take_record},

        // Jobs, events and reservations

        // Accounts, users, associations and the other entities

        // Usage and archives
    };
    // clang-format on
    return table;
}

const Route* find_route(protocol::MessageType type) {
    const auto found = std::ranges::find(routes(), type, &Route::type);
    return found == routes().end() ? nullptr : &*found;
}

}  // namespace tally::daemon

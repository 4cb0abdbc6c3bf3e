#pragma once

#include "common/auth/identity.hpp"
#include "storage/db/connection.hpp"

namespace tally::daemon {

/// Each rank may do all that those below it may. It is also what a route demands.
enum class Rank {
    user,           ///< Anyone who has authenticated.
    operator_,      ///< `AdminLevel=Operator`
    administrator,  ///< `AdminLevel=Administrator`
    slurm_user,     ///< Root and SlurmUser.
};

/// Slurm's words for a rank that is too low.
inline constexpr const char* usual_refusal = "Your user doesn't have privilege to perform this action";
inline constexpr const char* runaway_refusal = "You must have an AdminLevel>=Operator to fix runaway jobs";

/// Who is asking.
struct Caller {
    u32 uid = no_val;
    Rank rank = Rank::user;
    std::string unix_name;  ///< "nobody" if the uid has none.
    Text user;              ///< The name in user_table, if there is one.

    bool is(Rank least) const { return rank >= least; }
};

/// Read afresh for each request, so that a change of rights counts at once, whoever made it.
Caller find_caller(storage::Connection& db, const common::Identity& identity);

/// Root or SlurmUser, whose rights do not come from the database.
Caller privileged_caller(const common::Identity& identity);

}  // namespace tally::daemon

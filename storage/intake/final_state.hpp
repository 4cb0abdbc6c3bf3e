#pragma once

#include "protocol/job_state.hpp"
#include "storage/db/sql.hpp"

namespace tally::storage::intake {

/// For a repair that ends a job or step whose end never arrived: the row's own state if that is final, or else
/// `otherwise`. A start record carries a final state if the job was over by the time that it was sent.
inline Sql final_state_or(const Sql& otherwise) {
    return Sql("if(state & ? >= ?, state, ?)", protocol::job_state::base, protocol::job_state::complete, otherwise);
}

}  // namespace tally::storage::intake

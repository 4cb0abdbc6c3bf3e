#pragma once

#include "protocol/events.hpp"
#include "storage/intake/context.hpp"

/// A reservation is one row for each period in which it stayed the same.
namespace tally::storage::intake {

void add_reservation(Context& context, const protocol::Reservation& reservation);
void modify_reservation(Context& context, protocol::Reservation reservation, Time arrived);

/// `previous_start` holds the time of the removal.
void remove_reservation(Context& context, const protocol::Reservation& reservation);

}  // namespace tally::storage::intake

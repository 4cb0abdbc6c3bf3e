#pragma once

#include <span>

#include "storage/intake/context.hpp"
#include "storage/intake/decoded_record.hpp"

namespace tally::storage::intake {

/// Gives the rows that writing the records one by one would give, with a few bulk statements. Only `store` calls it.
void write_records(Context& context, std::span<DecodedRecord> records, bool track_wckey);

}  // namespace tally::storage::intake

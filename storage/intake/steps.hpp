#pragma once

#include <map>

#include "protocol/controller.hpp"
#include "storage/intake/context.hpp"

namespace tally::storage::intake {

/// Gathers the records of steps, to write each row once. The records must outlive it.
class StepWrites {
public:
    explicit StepWrites(Context& context) : context_(context) {}

    void add(const protocol::StepStart& start);
    void add(const protocol::StepComplete& complete);

    /// Writes what has been gathered.
    void flush();

private:
    using Key = std::tuple<u64, i32, u32>;
    struct Records {
        const protocol::StepStart* start = nullptr;
        const protocol::StepComplete* complete = nullptr;
    };

    Context& context_;
    std::map<Key, Records> records_;
};

}  // namespace tally::storage::intake

#pragma once

#include <string>
#include <vector>

#include "base/types.hpp"

/// Which clusters have records that are not getting stored, though the database may seem well. Any thread may use this.
namespace tally::daemon::health {

/// Lasts for one try to store a cluster's records. Unless `succeed` is called, the try has failed.
class IntakeAttempt {
public:
    explicit IntakeAttempt(std::string cluster);
    IntakeAttempt(const IntakeAttempt&) = delete;
    IntakeAttempt& operator=(const IntakeAttempt&) = delete;
    ~IntakeAttempt();

    void succeed() { succeeded_ = true; }

private:
    const std::string cluster_;
    bool succeeded_ = false;
};

struct Stall {
    std::string cluster;
    Time seconds = 0;  ///< Since the first try that has not succeeded.
};

/// Those that have tried for 15 s or more. A controller that has given up for a minute no longer counts.
std::vector<Stall> intake_stalls();

}  // namespace tally::daemon::health

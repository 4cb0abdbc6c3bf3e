#pragma once

#include "protocol/reports.hpp"
#include "rollup/calendar.hpp"
#include "storage/usage/records.hpp"

namespace tally::rollup {

/// Adds up runs for a report, by label, period and TRES. It charges a run as the rollup charges its association.
class UsageSums {
public:
    /// `bounds` rise, and each pair of neighbours is a period. Nothing after `until` is counted.
    UsageSums(std::vector<Time> bounds, Time until, UsageRules rules);

    Span span() const { return span_; }

    /// Throws once there are more groups than a reply should hold.
    void add(const protocol::UsageLabels& labels, const usage::Job& job);

    std::vector<protocol::UsageGroup> take_groups();

private:
    std::vector<Time> bounds_;
    Span span_;
    UsageRules rules_;
    std::map<protocol::UsageLabels, std::map<u32, usage::TresCounts>> sums_;
    std::size_t groups_ = 0;
};

}  // namespace tally::rollup

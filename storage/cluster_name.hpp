#pragma once

#include "storage/db/sql.hpp"

namespace tally::storage {

/// A cluster's name, checked so that it can be part of the names of tables.
class ClusterName {
public:
    /// Throws, naming the cause, if it cannot.
    explicit ClusterName(std::string name);

    static bool is_valid(std::string_view name);

    const std::string& str() const { return name_; }

    /// `table("job")` is CLUSTER_job_table.
    Identifier table(std::string_view kind) const { return Identifier(name_ + '_' + std::string(kind) + "_table"); }

    /// An object of our own: `object("job_tres")` is CLUSTER_job_tres.
    Identifier object(std::string_view kind) const { return Identifier(name_ + '_' + std::string(kind)); }

    auto operator<=>(const ClusterName&) const = default;

private:
    std::string name_;
};

}  // namespace tally::storage

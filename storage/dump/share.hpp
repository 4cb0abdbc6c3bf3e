#pragma once

#include "storage/dump/text.hpp"

namespace tally::storage::dump {

/// The statements that must wait until all importers have finished. Only the foreign keys differ between importers.
struct Remainder {
    std::vector<std::string> settings, foreign_keys, views;
};

/// Picks from a dump what one of several importers runs. Each reads all of it, and takes the tables that it reaches
/// first. No I/O.
class Share {
public:
    /// `claim` is asked once for each table, with the table's place in the dump.
    Share(std::function<bool(std::size_t)> claim, std::function<void(std::string_view statement)> run)
        : claim_(std::move(claim)), run_(std::move(run)) {}

    void take(std::string_view part);

    /// After the last part.
    Remainder finish();

private:
    void create_table(std::string_view statement);
    void add_indexes();

    std::function<bool(std::size_t)> claim_;
    std::function<void(std::string_view)> run_;
    std::size_t tables_seen_ = 0;
    bool is_ours_ = true;  ///< Every importer needs the settings at the top.
    bool is_at_views_ = false;
    std::string indexes_;  ///< The ALTER TABLE that is due after the table's rows.
    Remainder remainder_;
};

}  // namespace tally::storage::dump

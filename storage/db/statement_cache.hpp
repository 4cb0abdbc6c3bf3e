#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <unordered_map>

namespace tally::storage {

class Statement;

/// The prepared statements that one connection keeps, by their text. Each cluster's tables need statements of their
/// own, so there may be thousands.
class StatementCache {
public:
    /// How many the server allows to all its clients together.
    void set_server_limit(std::size_t count) { server_limit_ = count; }

    /// Null unless it is kept, and none of its rows are being read.
    std::shared_ptr<Statement> find(const std::string& text);

    /// Does so if there is room. Statements that are in use never make way, since with more of them than fit, each
    /// would be dropped just before its next turn.
    void keep(const std::string& text, std::shared_ptr<Statement> statement);

    void clear() { kept_.clear(); }

private:
    using Clock = std::chrono::steady_clock;

    struct Kept {
        std::shared_ptr<Statement> statement;
        Clock::time_point used;
    };

    std::unordered_map<std::string, Kept> kept_;
    Clock::time_point next_sweep_;
    std::size_t server_limit_ = 0;
};

}  // namespace tally::storage

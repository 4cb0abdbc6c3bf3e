#include "storage/db/statement_cache.hpp"

#include "storage/db/statement.hpp"

namespace tally::storage {
namespace {

/// A connection keeps more than this many only while those of the whole process fit `all_statements_bytes_max`, and
/// a quarter of the server's limit.
constexpr std::size_t statements_kept_anyway = 96;
constexpr std::size_t all_statements_bytes_max = 64 << 20;
/// Longer statements hold a list of values, and are unlikely to come again.
constexpr std::size_t kept_text_bytes_max = 16 << 10;
constexpr std::chrono::minutes unused_time_max{1};

}  // namespace

std::shared_ptr<Statement> StatementCache::find(const std::string& text) {
    const auto found = kept_.find(text);
    if (found == kept_.end() || found->second.statement.use_count() > 1) return nullptr;
    found->second.used = Clock::now();
    return found->second.statement;
}

void StatementCache::keep(const std::string& text, std::shared_ptr<Statement> statement) {
    if (text.size() > kept_text_bytes_max) return;
    const Clock::time_point now = Clock::now();
    if (kept_.size() >= statements_kept_anyway && now >= next_sweep_) {
        std::erase_if(kept_, [&](const auto& entry) { return now - entry.second.used > unused_time_max; });
        next_sweep_ = now + unused_time_max;
    }
    const bool has_room =
        Statement::bytes_of_all() <= all_statements_bytes_max && Statement::count_of_all() <= server_limit_ / 4;
    if (kept_.size() < statements_kept_anyway || has_room) kept_.try_emplace(text, Kept{std::move(statement), now});
}

}  // namespace tally::storage

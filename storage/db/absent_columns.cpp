#include "storage/db/absent_columns.hpp"

#include <algorithm>

namespace tally::storage {

bool AbsentColumns::named_in(std::string_view expression) const {
    constexpr std::string_view name_letters = "abcdefghijklmnopqrstuvwxyz0123456789_";
    while (!names_.empty() && !expression.empty()) {
        const std::size_t length = std::min(expression.find_first_not_of(name_letters), expression.size());
        if (std::ranges::count(names_, expression.substr(0, length)) > 0) return true;
        expression.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return false;
}

}  // namespace tally::storage

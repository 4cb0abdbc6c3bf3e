#include "storage/admin/tres.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "storage/db/columns.hpp"
#include "storage/schema/name_clashes.hpp"

namespace tally::storage {
namespace {

using namespace protocol;

constexpr auto tres_columns = [](auto& column, Is<Tres> auto& tres) {
    column("id", tres.id);
    column("nullif(type, '')", tres.type);
    column("nullif(name, '')", tres.name);
};

bool takes_name(const std::string& type) {
    return std::ranges::any_of(std::array{"gres", "bb", "license", "fs", "ic"},
                               [&](const char* named) { return equal_ignoring_case(type, named); });
}

/// A type, or "type/name".
Sql matching_type(const std::string& text) {
    const std::size_t slash = text.find('/');
    Sql condition = text_in("type", {text.substr(0, slash)});
    return slash == std::string::npos ? condition
                                      : condition.append(" and ?", text_in("name", {text.substr(slash + 1)}));
}

}  // namespace

std::vector<Tres> list_tres(Connection& db, const TresQuery& query) {
    Filter filter;
    if (!query.with_deleted) filter.require("deleted = 0");
    filter.any_number("id", query.ids).any_of("name", query.names).any(query.types, matching_type);
    return select<Tres>(db, tres_columns, Sql("from tres_table where ? order by id", filter.sql()));
}

void add_tres(Change& change, std::vector<Tres> wanted, const std::string& cluster) {
    if (wanted.empty()) throw Error(Code::empty_list);
    for (Tres& tres : wanted) {
        if (!filled(tres.type)) throw Error(Code::error, "A TRES needs a type");
        if (!takes_name(*tres.type)) {
            tres.name.reset();
        } else if (!tres.name) {
            throw Error(Code::error, fmt::format("A TRES of type {0} needs a name, as in {0}/NAME", *tres.type));
        }
        if (const Text other = find_clashing_name(change.db, Identifier("tres_table"), "name", tres.name.value_or(""),
                                                  text_in("type", {*tres.type}))) {
            // A refusal would keep the controller from starting.
            note_name_clash(change.db,
                            {cluster, "TRES", *tres.type + '/' + *tres.name, *tres.type + '/' + *other, change.now});
            continue;
        }
        const Outcome outcome =
            change.db.execute(Sql("insert into tres_table (creation_time, type, name) values (?, ?, ?)"
                                  " on duplicate key update deleted = 0, id = last_insert_id(id)",
                                  change.now, tres.type, tres.name.value_or("")));
        if (outcome.affected_rows == 0) continue;
        const std::string named = tres.name ? fmt::format(", name='{}'", *tres.name) : "";
        change.audit(MessageType::add_tres, fmt::format("id={}", outcome.insert_id), cluster,
                     fmt::format("type='{}'{}", *tres.type, named));
    }
}

}  // namespace tally::storage

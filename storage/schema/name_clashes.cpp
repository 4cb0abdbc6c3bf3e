#include "storage/schema/name_clashes.hpp"

#include "base/log.hpp"
#include "storage/db/columns.hpp"
#include "storage/server/catalog.hpp"

namespace tally::storage {
namespace {

constexpr std::size_t key_characters = 42;

constexpr auto clash_columns = [](auto& column, Is<NameClash> auto& clash) {
    column("cluster", clash.cluster);
    column("kind", clash.kind);
    column("name", clash.name);
    column("other_name", clash.other_name);
    column("seen", clash.seen);
};

}  // namespace

std::string NameClash::describe() const {
    const std::string_view loss = kind == "node"    ? "an outage that began in the same second is not stored"
                                  : kind == "wckey" ? "its jobs count under no wckey"
                                                    : "it is not tracked";
    return fmt::format(
        "the {} {} has the same first {} characters as {}, which is all that the database's key compares, so {}", kind,
        name, key_characters, other_name, loss);
}

Text find_clashing_name(Connection& db, const Identifier& table, Literal column, const std::string& name,
                        const Sql& rest_of_key) {
    if (name.size() < key_characters) return {};
    // As bytes, since the column's character set may lack a character of the name.
    return db.value<std::string>(
        Sql("select ? from ? where ? and cast(lower(left(?, ?)) as binary) = cast(lower(left(?, ?)) as binary) and not "
            "(?) limit 1",
            column, table, rest_of_key, column, key_characters, name, key_characters, text_in(column, {name})));
}

void note_name_clash(Connection& db, const NameClash& clash) {
    log::warning("{}{}", clash.cluster.empty() ? "" : "cluster " + clash.cluster + ": ", clash.describe());
    if (!has_table(db, "tallydbd_name_clashes")) return;
    db.execute(Sql("replace into tallydbd_name_clashes ?", insertion(clash_columns, clash)));
}

std::vector<NameClash> list_name_clashes(Connection& db, const std::string& cluster) {
    if (!has_table(db, "tallydbd_name_clashes")) return {};
    return select<NameClash>(db, clash_columns,
                             Sql("from tallydbd_name_clashes where cluster in (?, '') order by kind, name", cluster));
}

}  // namespace tally::storage

#include "storage/intake/wckeys.hpp"

#include "storage/admin/wckeys.hpp"
#include "storage/log.hpp"

namespace tally::storage::intake {

u32 JobWckeys::id_for(u32 assoc_id, const std::string& name) {
    const auto [entry, is_new] = known_.try_emplace({assoc_id, name});
    if (!is_new) return entry->second;
    const Text user = context_.db.value<std::string>(
        Sql("select user from ? where id_assoc = ?", context_.cluster.table("assoc"), assoc_id));
    if (filled(user)) entry->second = find_or_add(*user, name);
    return entry->second;
}

std::optional<u32> JobWckeys::find(const std::string& user, const std::string& name) {
    return context_.db.value<u32>(Sql("select id_wckey from ? where deleted = 0 and ? and ?",
                                      context_.cluster.table("wckey"), text_in("wckey_name", {name}),
                                      text_in("user", {user})));
}

u32 JobWckeys::find_or_add(const std::string& user, const std::string& name) {
    if (const auto id = find(user, name)) return *id;
    const auto named = [&](const std::string& key) {
        return protocol::Wckey{.cluster = context_.cluster.str(), .is_default = 0, .name = key, .user = user};
    };
    std::vector<protocol::Wckey> missing;
    if (name.starts_with('*') && !find(user, name.substr(1))) missing.push_back(named(name.substr(1)));
    missing.push_back(named(name));

    // Users choose these names, and one that cannot be stored must not cost us the job.
    const protocol::Updates updates_before = context_.change.updates;
    context_.db.execute(Sql("savepoint wckey"));
    try {
        admin::Edit edit{context_.change};
        admin::add_wckeys(edit, missing);
    } catch (const DbError& error) {
        if (error.fault() != Fault::bad_data) throw;
        undo(updates_before, name, error);
    } catch (const protocol::Error& error) {
        undo(updates_before, name, error);
    }
    return find(user, name).value_or(0);
}

void JobWckeys::undo(const protocol::Updates& updates_before, const std::string& name, const std::exception& error) {
    log::error("cannot add the wckey '{}', so its jobs count under none: {}", name, error.what());
    context_.db.execute(Sql("rollback to savepoint wckey"));
    context_.change.updates = updates_before;
}

}  // namespace tally::storage::intake

#include "daemon/session/caller.hpp"

#include "base/os/unix_users.hpp"

namespace tally::daemon {
namespace {

Text name_of(const common::Identity& identity) { return identity.name ? identity.name : os::unix_name(identity.uid); }

Rank rank_of(u16 admin_level) {
    if (admin_level == 3) return Rank::administrator;
    return admin_level == 2 ? Rank::operator_ : Rank::user;
}

}  // namespace

Caller find_caller(storage::Connection& db, const common::Identity& identity) {
    const Text name = name_of(identity);
    Caller caller{.uid = identity.uid, .unix_name = name.value_or("nobody")};
    if (!name) return caller;
    storage::Rows rows = db.query(storage::Sql("select name, admin_level from user_table where deleted = 0 and ?",
                                               storage::text_in("name", {*name})));
    while (rows.next()) {
        // The column ignores case and accents, but "Admin" need not be the Unix user "admin".
        const auto stored = rows.get<std::string>(0);
        if (stored != name && os::unix_uid(stored) != identity.uid) continue;
        caller.user = stored;
        caller.rank = rank_of(rows.get<u16>(1));
    }
    return caller;
}

Caller privileged_caller(const common::Identity& identity) {
    static const Text root = os::unix_name(0);
    const Text name = identity.uid == 0 && !identity.name ? root : name_of(identity);
    return {identity.uid, Rank::slurm_user, name.value_or("nobody"), name};
}

}  // namespace tally::daemon

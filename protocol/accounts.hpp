#pragma once

#include "protocol/associations.hpp"
#include "protocol/messages.hpp"
#include "protocol/wckeys.hpp"

namespace tally::protocol {

/// In an account, a user who coordinates it; in a user, an account that they coordinate.
struct Coordinator {
    Text name;
    u16 direct = 0;  ///< 0 if the right comes from an account above.
};

namespace account_flag {
inline constexpr u32 deleted = 1 << 0;
inline constexpr u32 with_assocs = 1 << 1;
inline constexpr u32 with_coordinators = 1 << 2;
inline constexpr u32 no_users_are_coords = 1 << 3;
inline constexpr u32 transient = 0xffff;  ///< These bits are never stored.
inline constexpr u32 users_are_coords = 1 << 16;
}  // namespace account_flag

struct Account {
    List<Association> assocs;
    List<Coordinator> coordinators;
    Text description;
    u32 flags = 0;
    Text name;
    Text organization;
};

struct AccountQuery {
    AssociationQuery assoc;
    List<std::string> descriptions;
    u32 flags = 0;
    List<std::string> organizations;
};

enum class AdminLevel : u16 { not_set, none, operator_, administrator };

namespace user_flag {
inline constexpr u32 deleted = 1 << 0;
}

struct User {
    bool present = true;  ///< False for a null record.
    AdminLevel admin_level = AdminLevel::not_set;
    List<Association> assocs;
    List<Coordinator> coordinated;
    u32 default_qos = no_val;
    Text default_account;
    Text default_wckey;
    u32 flags = 0;
    Text name;
    Text old_name;
    u32 uid = 0;
    List<Wckey> wckeys;
};

struct UserQuery {
    AdminLevel admin_level = AdminLevel::not_set;
    AssociationQuery assoc;
    List<std::string> default_accounts;
    List<std::string> default_wckeys;
    u16 with_assocs = 0;
    u16 with_coordinators = 0;
    u16 with_deleted = 0;
    u16 with_wckeys = 0;
};

/// Adds or removes coordinators.
struct CoordinatorChange {
    std::vector<std::string> accounts;
    UserQuery users;
};

using AddAccounts = Modify<AssociationPattern, Account>;
using AddUsers = Modify<AssociationPattern, User>;

}  // namespace tally::protocol

#pragma once

#include "daemon/session/call.hpp"
#include "protocol/updates.hpp"

/// What sacctmgr adds, modifies and removes. All of it waits in the session's open transaction.
namespace tally::daemon::entities {

using namespace protocol;

ReturnCode add_accounts_by_pattern(Call& call, const AddAccounts& request);
void add_accounts(Call& call, const ListOf<Account>& request);
Names modify_accounts(Call& call, const Modify<AccountQuery, Account>& request);
Names remove_accounts(Call& call, const AccountQuery& query);

ReturnCode add_users_by_pattern(Call& call, const AddUsers& request);
void add_users(Call& call, const ListOf<User>& request);
Names modify_users(Call& call, const Modify<UserQuery, User>& request);
Names remove_users(Call& call, const UserQuery& query);

void add_coordinators(Call& call, const CoordinatorChange& request);
Names remove_coordinators(Call& call, const CoordinatorChange& request);

void add_associations(Call& call, const ListOf<Association>& request);
Names modify_associations(Call& call, const Modify<AssociationQuery, Association>& request);
Names remove_associations(Call& call, const AssociationQuery& query);

void add_clusters(Call& call, const ListOf<Cluster>& request);
Names modify_clusters(Call& call, const Modify<ClusterQuery, Cluster>& request);
Names remove_clusters(Call& call, const ClusterQuery& query);

void add_federations(Call& call, const ListOf<Federation>& request);
Names modify_federations(Call& call, const Modify<FederationQuery, Federation>& request);
Names remove_federations(Call& call, const FederationQuery& query);

void add_qos(Call& call, const ListOf<Qos>& request);
Names modify_qos(Call& call, const Modify<QosQuery, Qos>& request);
Names remove_qos(Call& call, const QosQuery& query);

void add_resources(Call& call, const ListOf<Resource>& request);
Names modify_resources(Call& call, const Modify<ResourceQuery, Resource>& request);
Names remove_resources(Call& call, const ResourceQuery& query);

void add_wckeys(Call& call, const ListOf<Wckey>& request);
Names modify_wckeys(Call& call, const Modify<WckeyQuery, Wckey>& request);
Names remove_wckeys(Call& call, const WckeyQuery& query);

}  // namespace tally::daemon::entities

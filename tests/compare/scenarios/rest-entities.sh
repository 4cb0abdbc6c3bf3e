# slurmrestd sends whole records, where sacctmgr sends patterns.
#: slurmdbd.conf TrackWCKey=yes
post() { rest POST "/slurmdb/API/$1/" "$2" | json; }
get() { rest GET "/slurmdb/API/$1" | json; }
delete() { rest DELETE "/slurmdb/API/$1" | json; }
start_rest
TOKEN=$(token root)
export TOKEN

post clusters '{"clusters": [{"name": "a100"}]}'
post accounts '{"accounts": [{"name": "physics", "description": "physics", "organization": "campus"}]}'
post accounts '{"accounts": [{"name": "physics", "description": "plasma", "organization": "campus"}]}'
post users '{"users": [{"name": "user1"}, {"name": "user2", "administrator_level": ["Operator"]}]}'
post accounts_association '{"association_condition": {"accounts": ["physics"], "clusters": ["v100"]}, "account": {}}'
post associations '{"associations": [{"account": "physics", "cluster": "v100", "user": "user1", "shares_raw": 3}]}'
post associations '{"associations": [{"account": "physics", "cluster": "v100", "user": "user1", "max": {"jobs": {"active": 4}}}]}'
post wckeys '{"wckeys": [{"name": "fusion", "cluster": "v100", "user": "user1"}]}'
post qos '{"qos": [{"name": "high", "priority": 5, "preempt": {"list": ["normal"]}}]}'
post qos '{"qos": [{"name": "high", "usage_factor": 2.5}]}'
get 'accounts/?with_associations=true&with_coordinators=true'
get 'user/user1?with_assocs=true&with_wckeys=true'
get 'associations/?user=user1'
get wckeys/
get qos/high
get cluster/a100
delete 'association/?cluster=v100&account=physics&user=user1'
delete user/user1
delete account/physics
delete cluster/a100
delete account/missing
delete user/missing
delete qos/missing
delete cluster/missing
delete wckey/missing

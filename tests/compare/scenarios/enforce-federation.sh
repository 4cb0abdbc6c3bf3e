# Two live controllers on one daemon: each takes its own updates, and both learn of their federation.
#: slurm.conf AccountingStorageEnforce=associations,limits
#: tables no
sed -e 's/^ClusterName=.*/ClusterName=a100/; s/^SlurmctldPort=.*/SlurmctldPort=6827/; s/^SlurmdPort=.*/SlurmdPort=6828/' \
  -e "s,^StateSaveLocation=.*,StateSaveLocation=$INSIDE/work/state,; s,slurmctld.pid,a100.pid," \
  "$LAB_DIR/etc/slurm.conf" >"$LAB_DIR/etc/a100.conf"
install -d -m 777 state
lab run --user slurm env SLURM_CONF=/etc/slurm/a100.conf "$PREFIX/sbin/slurmctld" -D &>"$LAB_DIR/log/a100.log" 3>&- &
await sshare -M a100
sacctmgr -P show cluster format=cluster,controlhost,controlport

sacctmgr -i add account physics fairshare=7
sacctmgr -i add account arts cluster=a100
sacctmgr -i add user user1 account=physics
sacctmgr -i add user user2 account=arts cluster=a100
sacctmgr -i modify user user1 where cluster=a100 set fairshare=3
sacctmgr -i modify account physics set rawusage=0
sacctmgr -i modify qos normal set rawusage=0
sshare -M v100,a100 -aP -o account,user,rawshares

members() { scontrol -M "$1" show federation | sed 's/ PersistConn.*//'; }
sacctmgr -i add federation campus clusters=v100,a100
sacctmgr -i modify cluster a100 set features=nvlink fedstate=drain
members v100
members a100
sacctmgr -i modify federation campus set clusters-=a100
members v100
members a100
# A drained controller takes itself out, and never asks for a commit.
sacctmgr -i modify federation campus set clusters+=a100
silently sacctmgr -i modify cluster a100 set fedstate=drain+remove
await prints '^a100\|$' sacctmgr -nP show cluster format=cluster,federation
sacctmgr -i delete federation campus
members v100

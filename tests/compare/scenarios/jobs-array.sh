# Job arrays: pending as one record, split as tasks start, partly cancelled.
# A task inherits the last reason for waiting that a run of the scheduler has noted, so each reason must last for one.
# shellcheck disable=SC2016
as user1 sbatch -J sweep --hold --array=1-3,7,10-14:2%2 --gres=gpu:v100:1 --mem=1G \
  --wrap './gate.sh go; exit $((SLURM_ARRAY_TASK_ID == 3))'
await_job 1 PENDING
sacct -aP -j 1 -o jobid,jobidraw,state,reqtres
sacct -aP -j 1 --array -o jobid,state
await_scheduler
as user1 scancel 1_7
settle
as user1 scontrol release 1
await prints JobArrayTaskLimit squeue -h -o %r
await_scheduler
touch go
await_idle
sacct -aP -j 1 -o jobid,jobidraw,jobname,state,exitcode,alloctres
sacct -aXP -j 1_3,1_12 -o jobid,state
sacct -aXP -j 1_99 -o jobid,state

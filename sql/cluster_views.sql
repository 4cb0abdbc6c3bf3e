-- Our own objects for one cluster. {name} stands for the quoted name CLUSTER_name.

-- One row for each job and each TRES that it requested or was allocated.
create sql security invoker view {job_tres} as
select j.job_db_inx, j.id_job, j.id_user, j.id_assoc, j.account, j.`partition`, j.state, j.time_start, j.time_end,
    t.id as id_tres,
    if(t.name = '', t.type, concat(t.type, '/', t.name)) as tres,
    -- 2^64-2 means "not measured".
    nullif(cast(nullif(regexp_substr(concat(',', j.tres_alloc), concat('(?<=,', t.id, '=)[0-9]+')), '') as unsigned),
        18446744073709551614) as allocated,
    cast(nullif(regexp_substr(concat(',', j.tres_req), concat('(?<=,', t.id, '=)[0-9]+')), '') as unsigned) as requested
from {job_table} j
join tres_table t on locate(concat(',', t.id, '='), concat(',', j.tres_alloc, ',', j.tres_req)) > 0
where j.deleted = 0;

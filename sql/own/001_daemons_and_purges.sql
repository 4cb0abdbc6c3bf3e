-- The tables of tallydbd 0.2.0. That release names no columns when it inserts a purge, so add none to these.

-- One row for each active daemon, which it updates every 3 seconds.
create table if not exists tallydbd_daemons (
    instance bigint unsigned not null,
    host varbinary(255) not null,
    port smallint unsigned not null,
    pid int unsigned not null,
    started bigint not null,
    seen bigint not null,
    beat bigint unsigned not null,
    primary key (instance)
) engine = InnoDB;

-- What tallydbd has purged, so that it does not roll those hours up again from the records that are left.
-- If it is dropped, the purge settings and the stored usage stand in for it.
create table if not exists tallydbd_purges (
    cluster varbinary(255) not null,
    cluster_created bigint unsigned not null,
    records varbinary(32) not null,
    latest_end bigint unsigned not null,
    rows_gone bigint not null,
    primary key (cluster, cluster_created, records)
) engine = InnoDB;

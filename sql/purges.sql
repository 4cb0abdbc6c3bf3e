-- What tallydbd has purged, so that it does not roll those hours up again from the records that are left.
-- Stock ignores this table. If it is dropped, the purge settings and the stored usage stand in for it.
create table if not exists tallydbd_purges (
    cluster varbinary(255) not null,
    cluster_created bigint unsigned not null,
    records varbinary(32) not null,
    latest_end bigint unsigned not null,
    rows_gone bigint not null,
    primary key (cluster, cluster_created, records)
) engine = InnoDB

-- The rows that tallydbd_purges counts, by the hour in which they ended, so that one month can be loaded back alone.
-- Hour 0 stands for purges of which no hours are known: those of slurmdbd and of tallydbd 0.2.0.
create table if not exists tallydbd_purged_hours (
    cluster varbinary(255) not null,
    cluster_created bigint unsigned not null,
    records varbinary(32) not null,
    end_hour bigint unsigned not null,
    earliest_begin bigint unsigned not null,
    latest_end bigint unsigned not null,
    rows_gone bigint not null,
    primary key (cluster, cluster_created, records, end_hour)
) engine = InnoDB;

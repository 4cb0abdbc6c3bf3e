-- Work that was begun or fell due, and has not yet succeeded. The daemon makes up for it, after a restart too.
create table if not exists tallydbd_unfinished_work (
    cluster varbinary(255) not null,
    work varbinary(32) not null,
    since bigint not null,
    primary key (cluster, work, since)
) engine = InnoDB;

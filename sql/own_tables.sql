-- Our own tables. Stock ignores them, and they may be dropped at any time.

-- One row for each active daemon, which it touches every few seconds.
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

-- Names that could not be stored because slurmdbd's keys compare only their first 42 characters, for tallyctl doctor.
-- Delete a row once its cause is gone.
create table if not exists tallydbd_name_clashes (
    cluster varbinary(255) not null,
    kind varbinary(16) not null,
    name varbinary(255) not null,
    other_name varbinary(255) not null,
    seen bigint not null,
    primary key (cluster, kind, name)
) engine = InnoDB;

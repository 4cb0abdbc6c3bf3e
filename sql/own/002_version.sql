-- One row, with the number of the last step in sql/own/ that has run. Without it, the database is as 0.2.0 left it.
create table if not exists tallydbd_version (
    id tinyint unsigned not null,
    last_step int unsigned not null,
    primary key (id)
) engine = InnoDB;

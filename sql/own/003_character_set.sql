-- At most one row: the character set of the daemon's connections, unless that is utf8mb4. slurmdbd's own trace of it
-- is a stored procedure, which a dump leaves out.
create table if not exists tallydbd_character_set (
    name varbinary(32) not null,
    primary key (name)
) engine = InnoDB;

-- Choices that belong to the database and not to one host's slurmdbd.conf. The row job_tres_views says that every
-- cluster is to have that view.
create table if not exists tallydbd_settings (
    name varbinary(64) not null,
    value varbinary(255) not null,
    primary key (name)
) engine = InnoDB;

-- The rows that every database has. Running this again changes nothing.

insert into convert_version_table (version) select 16 from dual where not exists (select 1 from convert_version_table);

-- The deleted row 1000 makes the TRES that a site adds begin at 1001.
insert into tres_table (creation_time, id, deleted, type, name) values
    (unix_timestamp(), 1, 0, 'cpu', ''),
    (unix_timestamp(), 2, 0, 'mem', ''),
    (unix_timestamp(), 3, 0, 'energy', ''),
    (unix_timestamp(), 4, 0, 'node', ''),
    (unix_timestamp(), 5, 0, 'billing', ''),
    (unix_timestamp(), 6, 0, 'fs', 'disk'),
    (unix_timestamp(), 7, 0, 'vmem', ''),
    (unix_timestamp(), 8, 0, 'pages', ''),
    (unix_timestamp(), 1000, 1, 'dynamic_offset', '')
on duplicate key update deleted = values(deleted);

-- If an administrator has deleted these two, they stay deleted.
insert into user_table (creation_time, mod_time, name, admin_level)
values (unix_timestamp(), unix_timestamp(), 'root', 3)
on duplicate key update name = name;

insert into acct_table (creation_time, mod_time, name, description, organization)
values (unix_timestamp(), unix_timestamp(), 'root', 'default root account', 'root')
on duplicate key update name = name;

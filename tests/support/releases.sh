# shellcheck shell=bash
# For tests that pass one database between tallydbd and the slurmdbd of several releases. Source it after alone.sh.

# A release or an install prefix.
export OLDER=${OLDER_SLURM:-24.11}

tallyctl() { record "tallyctl $*" lab host "$TALLYCTL" "$@"; }
use_tallydbd() { lab use "$TALLYDBD -D"; }

# use_stock RELEASE
use_stock() {
  lab stop dbd
  echo "$1" >"$LAB_DIR/dbd-slurm"
  lab use stock
}

# use_stock_unaltered RELEASE: that daemon must start without one ALTER TABLE.
use_stock_unaltered() {
  local before
  lab stop dbd
  before=$(alterations)
  use_stock "$1"
  gives "$before" alterations
}

alterations() { sql -Ne "show global status like 'Com_alter_table'" | cut -f2; }

# shape [DATABASE]: the columns and indexes of slurmdbd's tables, and what slurmdbd has noted of them.
# shellcheck disable=SC2120
shape() {
  local ours="table_schema = database() and table_name like '%\_table'"
  lab sql -BN "${1:-slurm_acct_db}" -e "
    select table_name, column_name, column_type, is_nullable, column_default, extra from information_schema.columns
      where $ours order by table_name, ordinal_position;
    select table_name, index_name, non_unique, column_name, sub_part from information_schema.statistics
      where $ours order by table_name, index_name, seq_in_index;
    select table_name, definition from table_defs_table order by table_name"
}

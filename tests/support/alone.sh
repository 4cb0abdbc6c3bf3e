# shellcheck shell=bash
# For a test in the language of tests/compare that runs on tallydbd alone, because stock would fail it.
# Source this, then call `enter_lab [OPTION...]`: the test starts again inside a new lab, with the options of `up`.

enter_lab() {
  [[ ! ${LAB:-} ]] || return 0
  local tests status=0
  tests=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/..
  export SLURM_LAB=$tests/lab/slurm-lab LAB=${COMPARE_LAB_PREFIX:-alone}$$
  trap '"$SLURM_LAB" down "$LAB"' EXIT
  "$tests/support/avoid-the-hour"
  "$SLURM_LAB" up "$LAB" --dbd "${TALLYDBD:?the path of tallydbd} -D" "$@" || exit
  SUPPORT=$tests/support bash "$tests/compare/helpers.sh" "$(readlink -f "$0")" || status=$?
  exit $status
}

# gives TEXT COMMAND...: the command succeeds and prints exactly this, with blanks for line ends.
gives() {
  local output
  output=$("${@:2}" | paste -sd ' ')
  [[ $output == "$1" ]] || { echo "expected '$1' but got '$output'" && exit 1; }
}

# refused REGEX COMMAND...: the command fails, says this, and changes no table.
refused() {
  local before output
  before=$(checksums)
  if output=$("${@:2}" 3>&1); then echo "not refused: $output" && exit 1; fi
  grep -Eq -- "$1" <<<"$output" || { echo "expected '$1' in: $output" && exit 1; }
  [[ $(checksums) == "$before" ]] || { echo "a refused change left a trace: $output" && exit 1; }
}

checksums() { sql -Ne "checksum table $(sql -Ne 'show tables' | grep -E '(acct|coord|user|qos|res|txn|assoc|wckey)_table$' | paste -sd ,)"; }

#!/bin/sh
# Usage: candidates.sh YSB WORD... CURRENT
# Says what may come next on a ysb command line, for the completion of every shell. It reads ysb's own --help.
# Prints "files", "directories", "command N" (another command starts at the Nth word), or "words" and then a line
# "WORD<tab>DESCRIPTION" for each.
set -eu

ysb=$1
shift
subcommand=
value=
operands=0
position=0
workspace=
state_root=

read_help() {
    # shellcheck disable=SC2086 # `maintain verify` is two words
    help=$("$ysb" $subcommand --help 2>/dev/null) || exit 0
    usage=$(printf '%s\n' "$help" | head -n 1)
}

# Each row of the help is a name, its operands, two spaces and a description.
rows() {
    echo words
    printf '%s\n' "$help" | awk -F '   *' -v start="^  $1" '$0 ~ start { sub(/ .*/, "", $2); print $2 "\t" $3 }'
}

value_of() {
    printf '%s\n' "$help" | option=$1 awk -F '   *' 'split($2, word, " ") > 1 && word[1] == ENVIRON["option"] { print word[2] }'
}

ids() {
    echo words
    "$ysb" "$1" ${workspace:+--workspace "$workspace"} ${state_root:+--state-root "$state_root"} 2>/dev/null |
        sed -n 's/^\([[:alnum:]][[:alnum:]._-]*\)   */\1	/p' | tr -s ' '
}

# Takes the help's word for an operand or a value.
offer() {
    case $1 in
    *DRAFT*) ids drafts ;;
    *TRANSACTION*) ids log ;;
    *DIR*) echo directories ;;
    *FILE* | *PATH*) echo files ;;
    [a-z]*) printf 'words\n%s\n' "$1" ;;
    esac
}

take_value() {
    case $option in
    --workspace) workspace=$1 ;;
    --state-root) state_root=$1 ;;
    esac
    value=
}

take_operand() {
    case $usage in
    *SUBCOMMAND*) subcommand="$subcommand $1" && read_help ;;
    *COMMAND*) echo "command $position" && exit 0 ;;
    *) operands=$((operands + 1)) ;;
    esac
}

read_help
while [ $# -gt 1 ]; do
    position=$((position + 1))
    case ${value:+value}:$1 in
    # Bash makes three words of --option=value, and of HOST:PORT.
    value:=) ;;
    value:*) take_value "$1" ;;
    := | ::) value=REST ;;
    :--) case $usage in *" COMMAND"*) echo "command $((position + 1))" && exit 0 ;; esac ;;
    :--*=*) option=${1%%=*} && take_value "${1#*=}" ;;
    :-*) option=$1 && value=$(value_of "$1") ;;
    *) take_operand "$1" ;;
    esac
    shift
done

case ${value:+value}:$1:$usage in
value:*) if [ "$option" = --draft ]; then ids drafts; else offer "$value"; fi ;;
:-*) rows -- ;;
*SUBCOMMAND*) rows '[a-z]' ;;
*" COMMAND"*) echo "command $((position + 1))" ;;
*) [ $operands -gt 0 ] || offer "$(echo "${usage#*...}" | tr -d ' ')" ;;
esac

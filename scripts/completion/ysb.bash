# Completion of ysb for bash, with bash-completion.

_ysb() {
    local current=${COMP_WORDS[COMP_CWORD]} words=("${COMP_WORDS[@]:0:COMP_CWORD}") answer line
    [[ $current == = ]] && current=
    words=("${words[@]/#\~\//$HOME/}")
    mapfile -t answer < <(sh "${BASH_SOURCE[0]%/*}/../../ycode-sandbox/candidates.sh" "${words[@]}" "$current")
    COMPREPLY=()
    case ${answer[0]-} in
    files) compopt -o default ;;
    directories) compopt -o dirnames ;;
    command*) _command_offset "${answer[0]#command }" ;;
    words)
        for line in "${answer[@]:1}"; do
            [[ $line != "$current"* ]] || COMPREPLY+=("${line%%$'\t'*}")
        done
        ;;
    esac
}

complete -F _ysb ysb

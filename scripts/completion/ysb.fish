# Completion of ysb for fish.

set -g __ysb_candidates (status dirname)/../../ycode-sandbox/candidates.sh

function __ysb_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor | string replace -r '^~/' $HOME/)
    set -l current (commandline --current-token --cut-at-cursor)
    set -l option (string match -r -- '^--[^=]+(?==)' $current)
    set -l prefix $option=
    set current (string sub --start (math (string length -- "$prefix") + 1) -- "$current")
    set -l answer (sh $__ysb_candidates $words $option "$current")
    switch "$answer[1]"
        case files
            __fish_complete_path "$current"
        case directories
            __fish_complete_directories "$current"
        case 'command *'
            set -l start (math (string split ' ' $answer[1])[2] + 1)
            complete --do-complete=(string join ' ' -- (string escape -- $words[$start..]) "$current")
        case words
            string join \n -- $answer[2..]
    end | string replace -r -- '^' "$prefix"
end

complete --command ysb --no-files --keep-order --arguments '(__ysb_complete)'

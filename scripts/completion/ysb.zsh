#compdef ysb

local -a answer before=("${(@Q)words[1,CURRENT-1]}")
local script=${functions_source[_ysb]:h:h:h}/ycode-sandbox/candidates.sh
compset -P '--[^=]##=' && before+=("${IPREFIX%=}")
answer=("${(@f)$(sh $script "${(@)before/#\~\//$HOME/}" "$PREFIX")}")

case $answer[1] in
files) _files ;;
directories) _files -/ ;;
command*)
    local -i start=${answer[1]#command }
    shift start words
    (( CURRENT -= start ))
    _normal
    ;;
words)
    answer=("${(@)answer[2,-1]//$'\t'/:}")
    _describe ysb answer
    ;;
esac

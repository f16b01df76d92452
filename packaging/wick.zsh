#compdef wick
# Completion for zsh. wick itself says what fits; src/cli/completion.h describes its answer.

local -a answer choices
local line
answer=("${(@f)$("${(Q)words[1]}" --complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)}")

case $answer[1] in
words | list)
    [[ $answer[1] == list ]] && compset -P '*,'
    for line in "${(@)answer[2,-1]}"; do
        choices+=("${${${line%%$'\t'*}//:/\\:}}${${line#*$'\t'}:+:${line#*$'\t'}}")
    done
    _describe wick choices
    ;;
pids) _pids ;;
command\ *)
    shift ${answer[1]#command } words
    ((CURRENT -= ${answer[1]#command }))
    _normal
    ;;
*) _files ;;
esac

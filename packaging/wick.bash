# shellcheck shell=bash
# Completion for bash. wick itself says what fits; src/cli/completion.h describes its answer.

_wick() {
    local cur words cword what line
    # Kinds and probes contain colons.
    _get_comp_words_by_ref -n =: cur words cword
    local answer=()
    mapfile -t answer < <("$1" --complete "${words[@]:1:cword}" 2>/dev/null)
    what=${answer[0]-}
    COMPREPLY=()
    case $what in
    words | list)
        local chosen=
        [[ $what == list && $cur == *,* ]] && chosen=${cur%,*},
        for line in "${answer[@]:1}"; do
            line=$chosen${line%%$'\t'*}
            [[ $line == "$cur"* ]] && COMPREPLY+=("$line")
        done
        __ltrim_colon_completions "$cur"
        ;;
    pids) _pids ;;
    command\ *)
        # Bash numbers its own words, which it also splits at = and :.
        local number=${what#command } position=1 length=0 before
        printf -v before %s "${words[@]:1:number-1}"
        while ((length < ${#before})); do
            ((length += ${#COMP_WORDS[position]}, position++))
        done
        _command_offset "$position"
        ;;
    *) _filedir ;;
    esac
}

complete -F _wick wick

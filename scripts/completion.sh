# shellcheck shell=bash
# Bash completion for heapsamplectl and heapsampled. Each lists the words that may come next when given --complete.

_heapsample() {
    local program=${1/#\~\//$HOME/} current=${2#=} previous=$3 command=() word i
    COMPREPLY=()
    for ((i = 2; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] || continue
        declare -F _command_offset >/dev/null && _command_offset $((i + 1))
        return 0
    done

    if [[ $program == *heapsamplectl ]]; then
        command=("")
        ((COMP_CWORD > 1)) && command=("${COMP_WORDS[1]}")
    fi
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    # Options are offered only after a dash, so that a bare word completes as a file.
    while read -r word; do
        [[ -n $word && $word == "$current"* && ($word != -* || -n $current) ]] && COMPREPLY+=("$word")
    done < <("$program" --complete "${command[@]}" "$previous" 2>/dev/null)
    return 0
}

# Where nothing is offered, the shell completes file names.
complete -o default -F _heapsample heapsamplectl heapsampled

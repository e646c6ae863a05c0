# shellcheck shell=bash
# Bash completion for heapsamplectl and heapsampled. Commands, options and their values are read from --help.

# _heapsample_options PROGRAM [COMMAND]: a line "OPTION VALUE" for each option, without VALUE for a switch.
_heapsample_options() {
    "$@" --help 2>/dev/null |
        sed -nE 's/^ {2,6}((-[[:alnum:]]), )?(--[a-z-]+)( [^ ]+)?.*/\3\4\n\2\4/p' | grep '^-'
}

# _heapsample_offer WORDS: offers those that start like the caller's $current. Unlike compgen -W, it expands nothing.
_heapsample_offer() {
    local word
    while read -r word; do
        [[ -n $word && $word == "$current"* ]] && COMPREPLY+=("$word")
    done <<<"$1"
}

_heapsample() {
    local program=${1/#\~\//$HOME/} current=${2#=} previous=$3 command=() options value i
    COMPREPLY=()
    if [[ $program == *heapsamplectl ]]; then
        if ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == help ]]; then
            _heapsample_offer "$("$program" --help | sed -nE '/^Commands:/,/^$/s/^  ([a-z-]+).*/\1/p')"
            [[ $current == -* ]] && _heapsample_offer $'--help\n--version'
            return 0
        fi
        command=("${COMP_WORDS[1]}")
    fi
    for ((i = 2; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] || continue
        declare -F _command_offset >/dev/null && _command_offset $((i + 1))
        return 0
    done

    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    options=$(_heapsample_options "$program" "${command[@]}")
    value=$(awk -v option="$previous" '$1 == option { print $2 }' <<<"$options")
    if [[ $value == [a-z]* ]]; then
        _heapsample_offer "${value//|/$'\n'}"
    elif [[ -z $value && $current == -* ]]; then
        _heapsample_offer "$(cut -d ' ' -f 1 <<<"$options")"
    fi
    return 0
}

# Where nothing is offered, the shell completes file names.
complete -o default -F _heapsample heapsamplectl heapsampled

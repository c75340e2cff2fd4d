# Completion for bash. It reads the commands, options and choices from weft's own help.
_weft() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} help words=
    if ((COMP_CWORD == 1)); then
        words=$("$1" --help | sed -n 's/^  \([a-z]*\)   .*/\1/p')
    elif [[ $before == --device ]]; then
        words="auto cpu $("$1" devices | cut -d' ' -f1)"
    else
        help=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null)
        if [[ $word == -* ]]; then
            words=$(grep -oE '^  (-[a-z], )?--[a-z-]+' <<<"$help" | sed 's/.* //')
        elif [[ $before =~ ^--[a-z-]+$ ]]; then
            words=$(grep -oE -- "^  $before [a-z0-9]+(\|[a-z0-9-]+)+" <<<"$help" | sed 's/.* //; s/|/ /g')
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _weft weft

# Completion for bash. It asks weft for its commands, options and choices, so it is never stale.

# _weft_choices WEFT COMMAND OPTION: prints the words that may follow the option.
_weft_choices() {
    case $3 in
    --device) echo auto cpu && "$1" devices | cut -d' ' -f1 ;;
    # These lists are too long for the help, and the error for an empty value has them.
    --projection | --pix-fmt) "$1" "$2" "$3=" 2>&1 | sed -n 's/.*expected one of \(.*\);.*/\1/p' ;;
    # Words in capitals, such as FILE, stand for the user's own.
    *) "$1" "$2" --help=all 2>/dev/null | sed -En "s/^  (\S+, )?$3(, \S+)? (\S*\|\S*).*/\3/p" |
        tr '|' '\n' | grep -E '^[a-z0-9-]+$' ;;
    esac
}

_weft() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} words=
    if ((COMP_CWORD == 1)); then
        words=$("$1" --help | sed -n 's/^  \([a-z]*\)   .*/\1/p')
    elif [[ $word == -* ]]; then
        words=$("$1" "${COMP_WORDS[1]}" --help=all 2>/dev/null |
            grep -oE '^  -[a-z-]+(, --[a-z-]+)?' | tr , ' ')
    # Bash offers files only if no word fits, so an option that takes either waits for a letter.
    elif [[ $before =~ ^--[a-z-]+$ && ! $before$word =~ ^--(rig|motion|profile)$ ]]; then
        words=$(_weft_choices "$1" "${COMP_WORDS[1]}" "$before")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _weft weft

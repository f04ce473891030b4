# Bash completion for shoal. Every word that it offers is read from the programs' own help.

# Commands and keys: the first word of each entry. A variant is no key, nor is a metric.
_shoal_names() {
    awk '/^[^ ]/ { wanted = !/^(Usage|Variants|Metrics|What Shoal|Example|.*Options)/ }
        wanted && /^  [a-z]/ { if (sub(/\.NAME$/, ".", $1)) print $1; else print $1 ending }' \
        ending="$1"
}

_shoal_options() {
    awk '/^  -/ && match($0, /--[a-z-]+=?/) { print substr($0, RSTART, RLENGTH) }'
}

# The words that a key may be, which help gives as "(one, two or three; default one)".
_shoal_choices() {
    awk -v key="$1" '/^  [^ ]/ { wanted = $1 == key }
        key == "workload" && /^[a-z]+: / { print substr($1, 1, length($1) - 1) }
        wanted && match($0, /^ +\([a-z0-9_]+(, [a-z0-9_]+)* or [a-z0-9_]+[;)]/) {
            $0 = substr($0, 1, RLENGTH)
            gsub(/ or |[(,;)]/, " ")
            print
        }'
}

# _shoal_keys_help PROGRAM COMMAND: a sweep has the keys of the workload on the line, or of all.
_shoal_keys_help() {
    local named='[[:space:]]workload=([a-z]+)[[:space:]]'
    case $2 in
    run | plan | submit | import)
        if [[ $COMP_LINE =~ $named ]]; then "$1" list "${BASH_REMATCH[1]}"; else "$1" list; fi |
            sed '/^Keys of \[slurm\]/,$ s/^  \([a-z]\)/  slurm.\1/'
        ;;
    race) "$1" list command | sed '/^Keys of \[slurm\]/,$ d' ;;
    *) "$1" "$2" --help ;;
    esac
}

# _shoal_words PROGRAM COMMAND WORD: what may stand in place of the word, other than files.
_shoal_words() {
    case $2:$3 in
    :-*) echo --help --version ;;
    :* | help:*) "$1" --help | _shoal_names ;;
    init:--from=* | init:[!-]* | init:) "$1" init --help | awk '/^  [a-z]/ && NF == 1' ;;
    *:-*=*) ;;
    *:-*) "$1" "$2" --help | _shoal_options ;;
    list:*) "$1" list | _shoal_choices workload ;;
    *:*=*) _shoal_keys_help "$1" "$2" | _shoal_choices "${3%%=*}" ;;
    status:* | cancel:* | drop:* | report:* | compare:* | history:*) ;;
    *) _shoal_keys_help "$1" "$2" | _shoal_names '=' ;;
    esac
}

_shoal() {
    # Bash splits words at = too, so the whole word is taken from the line.
    local line=${COMP_LINE:0:COMP_POINT} program=${1/#\~/$HOME} command='' word value kept=''
    word=${line##*[[:space:]]}
    ((COMP_CWORD < 2)) || command=${COMP_WORDS[1]}
    value=${word##*[=,]}
    [[ $word != *=* ]] || kept=${word#*=}
    kept=${kept%"$value"}
    COMPREPLY=()
    [[ $3 != -o && $3 != --output ]] || return 0
    mapfile -t COMPREPLY < <(compgen -P "$kept" \
        -W "$(_shoal_words "$program" "$command" "$word" 2>/dev/null)" -- "$value" | sort -u)
    if [[ ${COMPREPLY[0]-} == *[=.] && $word != *=* ]]; then
        # A file may begin like a key: sizes.ini and size=.
        [[ $word == -* ]] || mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(
            compgen -f -X '!*.ini' -- "$word"
            compgen -d -S / -- "$word"
        )
        compopt -o nospace 2>/dev/null
    fi
    return 0
}

complete -o default -F _shoal shoal

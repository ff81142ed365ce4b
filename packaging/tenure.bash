# shellcheck shell=bash
# Completes the command line of tenure. The options come from its --help.

_tenure_options() {
    local help
    help=$("$1" --help 2>/dev/null)
    sed -nE 's/^    -XX:[-+](\w+)$/-XX:+\1\n-XX:-\1/p; s/^    (-XX:\w+=).*/\1/p' <<<"$help"
    grep -v -e '-XX:' <<<"$help" | grep -oE '^ {1,4}--?[a-zA-Z][-a-z]*'
    echo --home --prepare --cache=clear -jar -cp -Xmx -Xms -Xss -Xlog:gc -verbose:gc -verbose:class
}

_tenure() {
    # Bash splits words at colons, so the whole word is taken from the line.
    local line=${COMP_LINE:0:COMP_POINT}
    local word=${line##*[[:space:]]}
    COMPREPLY=()
    [[ $word == --cache=* ]] && mapfile -t COMPREPLY < <(compgen -W clear -- "${word#*=}")
    [[ $word == -* && $word != *=* ]] || return 0
    mapfile -t COMPREPLY < <(compgen -W "$(_tenure_options "$1")" -- "$word" | sort -u)
    [[ ${COMPREPLY[0]-} == *[=] || ${COMPREPLY[0]-} == -X@(mx|ms|ss) ]] && compopt -o nospace 2>/dev/null
    [[ $word == *:* && $COMP_WORDBREAKS == *:* ]] && COMPREPLY=("${COMPREPLY[@]#"${word%:*}:"}")
    return 0
}

complete -o default -F _tenure tenure

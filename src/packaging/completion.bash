# shellcheck shell=bash
# Bash completion for nsys2prv-mpi. The build fills in the words from the text of --help.
# It needs nothing of the bash-completion package, which clusters often lack.

# Usage: _nsys2prv_mpi_value --OPTION= VALUE_SO_FAR
_nsys2prv_mpi_value() {
    local folder_options='@FOLDER_OPTIONS@' file_options='@FILE_OPTIONS@'
    if [[ $1 == --trace= ]]; then
        local last=${2##*,}
        mapfile -t COMPREPLY < <(compgen -P "${2%"$last"}" -W '@CATEGORIES@' -- "$last")
    elif [[ $1 == --clock= ]]; then
        mapfile -t COMPREPLY < <(compgen -W '@CLOCK_MODES@' -- "$2")
    elif [[ $folder_options == *"$1"* ]]; then
        compopt -o dirnames
    elif [[ $file_options == *"$1"* ]]; then
        compopt -o default
    fi
}

_nsys2prv_mpi() {
    local options='@OPTIONS@' word=$2 previous=$3
    local -A long_names='(@LONG_NAMES@)'
    COMPREPLY=()

    # Bash makes a word of the "=" in --option=value.
    if [[ ${COMP_WORDS[COMP_CWORD]} == = ]]; then
        word=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    if [[ $previous == -? && -n ${long_names[$previous]-} ]]; then
        _nsys2prv_mpi_value "${long_names[$previous]}" "$word"
    elif [[ " $options " == *" $previous= "* ]]; then
        _nsys2prv_mpi_value "$previous=" "$word"
    elif [[ $word == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$options" -- "$word")
        [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
    else
        # Reports are recognised by content, so any file may be one.
        compopt -o default
    fi
}

complete -F _nsys2prv_mpi nsys2prv-mpi

# shellcheck shell=bash
# What the other scripts share. They source it from the top of the checkout.

export PATH=${JAVA_HOME:+$JAVA_HOME/bin:}$PATH

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) && return
    echo "$output" >&2
    return 1
}

# configure_in FOLDER OPTION...: prepares a build in FOLDER. Once it is configured, make keeps it up to date.
configure_in() {
    local top=$PWD folder=$1
    shift
    if [[ -f config.status ]]; then
        echo "a build in the checkout itself rules out one in $folder; removing it with 'make distclean'" >&2
        quietly make distclean || return
    fi
    [[ -x configure ]] || quietly autoreconf --install || return
    mkdir -p "$folder"
    if [[ -f $folder/Makefile ]] && grep -qsF "$top/configure" "$folder/config.status"; then
        quietly make -C "$folder" Makefile config.h
    else
        (cd "$folder" && quietly "$top/configure" "$@")
    fi
}

#!/bin/bash
# install.sh PREFIX [BUILD PROGRAM...]: removes the Shoal that is there, and installs the given one.
set -euo pipefail

PREFIX=$1
MANIFEST=share/shoal/installed-files

# Whatever else the user keeps in these folders stays.
uninstall() {
    local file folder
    while IFS= read -r file; do rm -f "$PREFIX/$file"; done <"$PREFIX/$MANIFEST"
    rm "$PREFIX/$MANIFEST"
    for folder in "$PREFIX"/{lib/shoal,share/shoal,share/doc/shoal}; do
        [[ ! -d $folder ]] || find "$folder" -type d -empty -delete
    done
}

# put FILE PATH
put() {
    local mode=644
    [[ ! -x $1 ]] || mode=755
    echo "$2" >>"$PREFIX/$MANIFEST"
    install -D -m $mode "$1" "$PREFIX/$2"
}

# put_below FOLDER PATH...: the paths keep their names and their places relative to each other.
put_below() {
    local file
    find "${@:2}" -type f | sort | while IFS= read -r file; do put "$file" "$1/$file"; done
}

if [[ -e $PREFIX/$MANIFEST ]]; then
    uninstall
elif (($# == 1)); then
    echo "Shoal is not installed in $PREFIX; give the PREFIX and DESTDIR that make install had" >&2
    exit 1
fi
(($# > 1)) || exit 0

umask 022
mkdir -p "$PREFIX/share/shoal"
for program in "${@:3}"; do put "$program" "bin/${program##*/}"; done
for file in "$2"/{include/shoal.h,lib/libshoal.so.1,lib/pkgconfig/shoal.pc,lib/shoal/*}; do
    [[ $file == *'*' ]] || put "$file" "${file#"$2"/}"
done
echo lib/libshoal.so >>"$PREFIX/$MANIFEST"
ln -sf libshoal.so.1 "$PREFIX/lib/libshoal.so"
put "$2/shoal.1" share/man/man1/shoal.1
put share/completion.bash share/bash-completion/completions/shoal
put_below share/shoal configs examples jobs/*.sbatch
put_below share/doc/shoal README.md LICENSE docs
echo "installed $PREFIX/bin/shoal"

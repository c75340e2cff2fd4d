#!/bin/sh
# seal.sh ARCHIVE SEALED OBJCOPY AR CC...: a static library that defines only the public names.
# Left global, a name such as pool_create would clash with a program's own, or be replaced by it.
set -eu
archive=$1 sealed=$2 objcopy=$3 ar=$4
shift 4
object=${sealed%.a}.o
"$@" -r -nostdlib -Wl,--whole-archive "$archive" -o "$object"
"$objcopy" --localize-hidden "$object"
rm -f "$sealed"
"$ar" rcsD "$sealed" "$object"
rm "$object"

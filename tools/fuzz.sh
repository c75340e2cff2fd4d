#!/bin/sh
# tools/fuzz.sh BUILD SECONDS [NAME...]: runs the targets of tests/fuzz, each for that long.
# Corpora and findings stay in BUILD. What a run finds belongs in a test.
set -eu
build=$1 seconds=$2
shift 2
[ $# -gt 0 ] || set -- $(basename -s .c tests/fuzz/*.c)
[ -f "$build/build.ninja" ] ||
    CC=clang meson setup "$build" --auto-features=disabled -Dimport=enabled -Doptimization=1 \
        -Ddebug=true -Db_sanitize=address,undefined -Db_lundef=false \
        -Dc_args='-fsanitize=fuzzer-no-link -fno-sanitize-recover=all'
for name; do
    ninja -C "$build" "tests/fuzz/fuzz-$name"
    mkdir -p "$build/corpus-$name"
    python3 -B tests/fuzz/seeds.py "$name" "$build/corpus-$name"
    words=tests/fuzz/$name.dict
    "$build/tests/fuzz/fuzz-$name" -max_total_time="$seconds" -timeout=5 -artifact_prefix="$build/" \
        $([ ! -f "$words" ] || echo "-dict=$words") "$build/corpus-$name"
done

#!/bin/bash
# Stitches a long video in ranges with GNU parallel, and joins them with FFmpeg.
#
#   spread.sh OUTPUT FIRST_INPUT FRAMES_A_RANGE STITCH_ARGUMENTS...
#
# FIRST_INPUT gives the rate, the length and the sound, so it is one file and the last to start.
# To use other machines that see this folder, set PARALLEL="--sshlogin a,b,: --workdir $PWD".
set -euo pipefail
fail() {
    echo "spread.sh: $1" >&2
    exit "$2"
}
if (($# < 4)) || [[ ! $3 =~ ^[1-9][0-9]*$ ]]; then
    fail "expected OUTPUT FIRST_INPUT FRAMES_A_RANGE STITCH_ARGUMENTS..." 2
fi
output=$1 first=$2 length=$3
shift 3
for word; do
    [[ ! $word =~ ^--(start|frames|fps|also|sound)(=|$) ]] || fail "$word: it cannot be spread" 2
done
[[ $first == /* ]] || first=./$first
[[ ! $output -ef $first ]] || fail "$output: it is an input; give another name" 2
[[ ! -e $output || -f $output ]] || fail "$output: it is not a file; give another name" 2
# Only weft knows all the files that these arguments make it read, and it refuses to replace one.
weft stitch "$@" --dry-run -q -o "$output"

rate=$(weft info "$first" | sed -n 's/^rate: //p')
frames=$(ffprobe -v error -select_streams v:0 -count_packets -show_entries stream=nb_read_packets \
    -of default=nw=1:nk=1 "file:$first" | sed -n 1p)
[[ $rate && $frames -gt 0 ]] || fail "$first: it is not a video" 1

if weft info "$first" | grep -c 'layout: ambisonic' >/dev/null; then
    echo "spread.sh: $first: its ambisonic sound is neither turned nor marked; stitch it in one run" >&2
fi

# The joined file is made beside the output, which it replaces only once it is whole.
target=$(realpath -m -- "$output") type=${output##*.}
parts=$(mktemp -d parts.XXXXXX)
trap 'rm -rf "$parts" "${staging:-}"' EXIT
staging=$(mktemp -d "${target%/*}/.spread.XXXXXX")

# Whole commands go to parallel, so that it does not take a "{}" in a name for its own.
for ((frame = 0; frame < frames; frame += length)); do
    start=$(LC_ALL=C awk "BEGIN { printf \"%.6f\", $frame / $rate }")
    range=(--start "$start" --frames "$length")
    ((frame + length < frames)) || range=(--start "$start")
    printf -v part '%09d.%s' "$frame" "$type"
    echo "file '$part'" >>"$parts/list"
    printf '%q ' weft stitch "$@" --sound none "${range[@]}" -o "$parts/$part"
    echo
done | PARALLEL_SHELL=$BASH parallel --halt now,fail=1

# The ranges are kept if joining fails, since they took long to make.
trap 'rm -rf "$staging"; echo "spread.sh: the ranges are kept in $parts" >&2' EXIT
options=()
if [[ ${type,,} =~ ^(mp4|m4v|mov)$ ]]; then
    options=(-movflags +faststart+use_metadata_tags)
    options+=(-metadata major_brand= -metadata minor_version= -metadata compatible_brands=)
fi
# The first range's metadata comes first. FFmpeg copies spherical tags only with "-strict unofficial".
ffmpeg -nostdin -v error -f concat -i "$parts/list" -i "file:$first" -i "$parts/000000000.$type" \
    -map 0:v -map '1:a?' -map_metadata 2 -map_metadata 1 -map_chapters -1 -c copy \
    -strict unofficial "${options[@]}" "file:$staging/joined.$type"
mv -f "$staging/joined.$type" "$target"
trap - EXIT
rm -r "$parts" "$staging"

#!/bin/bash
# Stitches a long video in ranges with GNU parallel, and joins them with FFmpeg.
#
#   spread.sh OUTPUT FIRST_INPUT FRAMES_A_RANGE STITCH_ARGUMENTS...
#
# FIRST_INPUT gives the rate, the length and the sound, so it is one file and the last to start.
# To use other machines that see this folder, set PARALLEL="--sshlogin a,b,: --workdir $PWD".
set -euo pipefail
output=$1 first=$2 length=$3
shift 3
IFS=, read -r rate frames < <(ffprobe -v error -select_streams v:0 -count_packets \
    -show_entries stream=r_frame_rate,nb_read_packets -of csv=p=0 "$first")
parts=$(mktemp -d parts.XXXXXX)

for ((frame = 0; frame < frames; frame += length)); do
    awk -v frame=$frame -v rate="$rate" \
        'BEGIN { split(rate, r, "/"); printf "%09d\t%.6f\n", frame, frame * r[2] / r[1] }'
done | parallel --colsep '\t' --halt now,fail=1 -q \
    weft stitch "$@" --sound none --start '{2}' --frames "$length" -o "$parts/{1}.${output##*.}"

(cd "$parts" && printf "file '%s'\n" [0-9]*) >"$parts/list"
ffmpeg -v error -y -f concat -i "$parts/list" -i "$first" -map 0:v -map '1:a:0?' -c copy \
    -strict unofficial "$output"
rm -r "$parts"

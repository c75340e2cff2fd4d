#!/bin/bash
# Stitches a long video in ranges with GNU parallel, and joins them with FFmpeg.
#
#   spread.sh OUTPUT FIRST_INPUT FRAMES_A_RANGE STITCH_ARGUMENTS...
#
# FIRST_INPUT gives the rate and the length, so it is one file and the last to start.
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
# The run that makes the sound takes the same arguments, less those about the picture's coding.
sound_words=() sound='' until='' option=''
for word; do
    [[ ! $word =~ ^--(start|frames|fps|also)(=|$) ]] || fail "$word: it cannot be spread" 2
    if [[ ! $option && $word =~ ^--(size|width|pix-fmt|codec|codec-opt|stats|dump|sound|until)$ ]]; then
        option=$word=
        continue
    fi
    word=$option$word option=''
    case $word in
    --size=* | --width=* | --pix-fmt=* | --codec=* | --codec-opt=* | --stats=* | --dump=*) continue ;;
    --sound=*) sound=${word#*=} ;;
    --until=*) until=${word#*=} ;;
    esac
    sound_words+=("$word")
done
[[ $first == /* ]] || first=./$first
[[ ! $output -ef $first ]] || fail "$output: it is an input; give another name" 2
[[ ! -e $output || -f $output ]] || fail "$output: it is not a file; give another name" 2
# Only weft knows all the files that these arguments make it read, and it refuses to replace one.
weft stitch "$@" --dry-run -q -o "$output"

count_frames() {
    ffprobe -v error -select_streams v:0 -count_packets -show_entries stream=nb_read_packets \
        -of default=nw=1:nk=1 "file:$1" | sed -n 1p
}
rate=$(weft info "$first" | sed -n 's/^rate: //p')
frames=$(count_frames "$first")
[[ $rate && $frames -gt 0 ]] || fail "$first: it is not a video" 1

# The joined file is made beside the output, which it replaces only once it is whole.
target=$(realpath -m -- "$output") type=${output##*.}
parts=$(mktemp -d parts.XXXXXX)
trap 'rm -rf "$parts" "${staging:-}"' EXIT
staging=$(mktemp -d "${target%/*}/.spread.XXXXXX")

# One run over the whole length, with a tiny picture, makes the sound just as a single run would.
whole=$parts/sound.$type
sound_run=(weft stitch "${sound_words[@]}" --width 96 --seam centre --blend none --exposure none
    -o "$whole")
if [[ $until == shortest ]]; then
    # Only that run knows where the shortest input ends.
    "${sound_run[@]}"
    frames=$(count_frames "$whole")
elif [[ $sound != none ]]; then
    echo "${sound_run[*]@Q}" >"$parts/commands"
fi

# Whole commands go to parallel, so that it does not take a "{}" in a name for its own.
for ((frame = 0; frame < frames; frame += length)); do
    start=$(LC_ALL=C awk "BEGIN { printf \"%.6f\", $frame / $rate }")
    range=(--start "$start" --frames "$length")
    ((frame + length < frames)) || range=(--start "$start")
    printf -v part '%09d.%s' "$frame" "$type"
    echo "file '$part'" >>"$parts/list"
    printf '%q ' weft stitch "$@" --sound none "${range[@]}" -o "$parts/$part"
    echo
done >>"$parts/commands"
PARALLEL_SHELL=$BASH parallel --halt now,fail=1 <"$parts/commands"

# The ranges are kept if joining fails, since they took long to make.
trap 'rm -rf "$staging"; echo "spread.sh: the ranges are kept in $parts" >&2' EXIT
first_range=$parts/000000000.$type
[[ -e $whole ]] || whole=$first_range
options=()
if [[ ${type,,} =~ ^(mp4|m4v|mov)$ ]]; then
    options=(-movflags +faststart+use_metadata_tags)
    options+=(-metadata major_brand= -metadata minor_version= -metadata compatible_brands=)
fi
# For an .m4v, FFmpeg would choose a muxer that writes neither a spherical tag nor a timecode.
[[ ${type,,} != m4v ]] || options+=(-f mp4)
# FFmpeg copies spherical tags only with "-strict unofficial".
ffmpeg -nostdin -v error -f concat -i "$parts/list" -i "$whole" -i "$first_range" \
    -map 0:v -map '1:a?' -map_metadata 2 -map_chapters -1 -c copy \
    -strict unofficial "${options[@]}" "file:$staging/joined.$type"

# Says so if weft wrote a file with something that the joined file lacks.
check_kept() {
    local file=$1 what=$2
    shift 2
    if "$@" "$file" && ! "$@" "$staging/joined.$type"; then
        echo "spread.sh: $output: FFmpeg leaves out $what; write an .mkv, or stitch in one run" >&2
    fi
}
is_described() { grep -q "$1" < <(weft info "$2" 2>/dev/null); }
has_version_1() { grep -qaF GSpherical: < <(head -c 64M "$1"); }
if is_described '^panorama' "$staging/joined.$type"; then
    check_kept "$first_range" "the spherical tag's version 1, which old players need" has_version_1
else
    check_kept "$first_range" "the spherical tag" is_described '^panorama'
fi
check_kept "$whole" "the mark of ambisonic sound" is_described 'layout: ambisonic'
mv -f "$staging/joined.$type" "$target"
trap - EXIT
rm -r "$parts" "$staging"

#include "common_options.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static WeftStatus parse_raw(const Option *option, const char *text, void *field, WeftError *error) {
    (void)option;
    WeftReaderParams *reading = field;
    const WeftReaderParams earlier = *reading;
    TRY(weft_reader_parse_headerless(text, reading, error));
    const WeftImage *old = &earlier.headerless, *given = &reading->headerless;
    if (old->format && (old->format != given->format || old->width != given->width ||
                        old->height != given->height ||
                        memcmp(&earlier.rate, &reading->rate, sizeof earlier.rate) != 0))
        return FAIL_USAGE(error,
                          "it holds for all inputs, and was given before with another value");
    return WEFT_OK;
}

static WeftStatus parse_bytes(const Option *option, const char *text, void *field,
                              WeftError *error) {
    int bytes;
    TRY(parse_int(option, text, &bytes, error));
    *(size_t *)field = (size_t)bytes;
    return WEFT_OK;
}

static WeftStatus parse_rate(const Option *option, const char *text, void *field,
                             WeftError *error) {
    (void)option;
    /* The library reads a rate only as a part of this form. */
    char form[64];
    WeftReaderParams parsed = {0};
    snprintf(form, sizeof form, "gray:1x1@%s", text);
    if (weft_reader_parse_headerless(form, &parsed, NULL))
        return FAIL_USAGE(error, "expected frames a second, such as 25, 12.5 or 30000/1001");
    WeftReaderParams *reading = field;
    reading->rate = parsed.rate;
    reading->forces_rate = true;
    return WEFT_OK;
}

static WeftStatus parse_setting(const Option *option, const char *text, void *field,
                                WeftError *error) {
    if (*text == '=' || !strchr(text, '='))
        return FAIL_USAGE(error, "expected KEY=VALUE");
    return parse_text_list(option, text, field, error);
}

/* To someone who knows ffmpeg, a second name is a second output. */
static WeftStatus parse_output(const Option *option, const char *text, void *field,
                               WeftError *error) {
    const char *earlier = *(const char **)field;
    if (earlier && strcmp(earlier, text) != 0)
        log_message(WEFT_LOG_WARNING, "%.300s: not written, since only the last -o counts",
                    earlier);
    return parse_text(option, text, field, error);
}

static WeftStatus parse_sound(const Option *option, const char *text, void *field,
                              WeftError *error) {
    *(int *)field = -1;
    if (strcmp(text, "none") != 0 && parse_int(option, text, field, error))
        return FAIL_USAGE(error, "expected none, or an input's number, where the first is 1");
    return WEFT_OK;
}

const Option output_options[] = {
    OPTION("-o, --output", "FILE", parse_output, Options, job.outputs,
           "the file or URL to write, whose extension gives its type; - is standard output, and "
           "shot%04d.png is numbered pictures"),
    OPTION("--pix-fmt", "FORMAT", parse_format, Options, writing.format,
           "the pixel format, such as rgba or yuv420p10le; by default the input's, or the nearest "
           "that the file type holds"),
    OPTION("--profile", "srgb|p3|FILE.icc", parse_text, Options, writing.profile,
           "convert the colours to this profile; by default the input's, and sRGB for raw files"),
    OPTION("--codec", "NAME", parse_text, Options, writing.codec,
           "an FFmpeg encoder; by default libx264, or libx265 for more than 8 bits"),
    OPTION("--codec-opt", "KEY=VALUE", parse_setting, Options, codec_options,
           "an option of the encoder, such as crf=18; may be repeated"),
    OPTION("--format-opt", "KEY=VALUE", parse_setting, Options, format_options,
           "an option of FFmpeg's muxer, such as hls_time=4; may be repeated"),
    OPTION("--sphere-tag", "auto|always|none", parse_choice, Options, job.tagging,
           "whether to write the 360 metadata that players look for; auto leaves it off a video "
           "that does not go all the way round"),
    OPTION("--sound", "N|none", parse_sound, Options, job.sound,
           "keep the audio tracks of the Nth input; by default those of the first that has any",
           .low = 1, .high = INT_MAX),
    OPTION("--quality", "N", parse_int, Options, writing.quality,
           "the quality of a JPEG or another lossy still, 1 to 100; by default 92", .low = 1,
           .high = 100),
    OPTION("--pyramid", NULL, parse_flag, Options, writing.pyramid,
           "write a tiled, pyramidal TIFF"),
    OPTION("--title", "TEXT", parse_text, Options, writing.title,
           "the title of a web page, a still or a video; by default the input's, or a page's file "
           "name"),
    {0},
};

const Option input_options[] = {
    OPTION("--raw", "FORMAT:WxH[@FPS]", parse_raw, Options, reading,
           "the inputs are raw video (headerless frames), and - is standard input; FORMAT is gray, "
           "rgb24, nv12, yuv422p10le, bayer_rggb16le, bayer_rggb10p, ..."),
    OPTION("--stride", "BYTES", parse_bytes, Options, reading.stride,
           "the bytes from one row of a headerless frame to the next, if rows are padded", .low = 1,
           .high = INT_MAX),
    OPTION("--fps", "RATE", parse_rate, Options, reading,
           "the frame rate; by default a video's or a camera's own, and 30 for numbered pictures "
           "and headerless frames"),
    OPTION("--input-opt", "KEY=VALUE", parse_setting, Options, input_options,
           "an option of FFmpeg's demuxer or decoder, such as input_format=mjpeg; may be repeated"),
    OPTION("--start", "SECONDS", parse_seconds, Options, job.start,
           "where in a video to start: 90.5 or 1:30.5"),
    OPTION("--frames", "N", parse_int, Options, frames, "stop after this many frames", .low = 1,
           .high = INT_MAX),
    {0},
};

const Option work_options[] = {
    OPTION("--device", "D", parse_text, Options, device,
           "where to work: auto (the default), cpu, cpu:scalar, cpu:avx2, cpu:avx512, cpu:neon, "
           "cuda[:N] or opencl[:N]"),
    OPTION("--threads", "N", parse_int, Options, job.threads,
           "by default one for each core that the process may use", .high = WEFT_MAX_THREADS),
    OPTION("--dump", "DIR", parse_text, Options, job.dump_folder,
           "write the intermediate pictures there, as PNG"),
    OPTION("--stats", "FILE", parse_text, Options, job.report, "write the timings there, as JSON"),
    {0},
};

static WeftStatus parse_topic(const Option *option, const char *text, void *field,
                              WeftError *error) {
    (void)option;
    (void)error;
    *(const char **)field = text ? text : "";
    return WEFT_OK;
}

const Option log_options[] = {
    OPTION("-q, --quiet", NULL, parse_flag, Options, quiet, "print only errors"),
    OPTION("-v, --verbose", NULL, parse_flag, Options, verbose, "say what is being done"),
    OPTION("-h, --help", "[=GROUP]", parse_topic, Options, help,
           "explain the common options, those of one group, or with --help=all every one"),
    {0},
};

/* Counts the numbers in a list, and stores as many as there is room for. -1 if it is no list. */
static int read_numbers(const char *text, double *numbers, int room) {
    const double farthest = 1e7;
    for (int count = 1;; count++) {
        double number;
        if (!take_number(&text, -farthest, farthest, &number))
            return -1;
        if (count <= room)
            numbers[count - 1] = number;
        if (*text++ != ',')
            return text[-1] ? -1 : count;
    }
}

static WeftStatus parse_sync(const Option *option, const char *text, void *field,
                             WeftError *error) {
    (void)option;
    Options *options = field;
    WeftJobParams *job = &options->job;
    job->sync = strcasecmp(text, "audio") != 0 ? WEFT_SYNC_OFFSETS : WEFT_SYNC_SOUND;
    job->offsets = NULL;
    if (job->sync == WEFT_SYNC_SOUND || !strcasecmp(text, "timestamps"))
        return WEFT_OK;
    job->offsets = options->offsets;
    job->offset_count = read_numbers(text, options->offsets, WEFT_MAX_CAMERAS);
    if (job->offset_count < 0)
        return FAIL_USAGE(error, "expected timestamps, audio, or seconds such as 0,2.37");
    return WEFT_OK;
}

const Option sync_options[] = {
    COMPOUND_OPTION(
        "--sync", "timestamps|audio|S1,S2,...", parse_sync,
        "synchronise the videos: timestamps (the default) starts them together, audio matches "
        "their sound, and S1,S2,... is the time of one moment in each, in seconds"),
    OPTION("--until", "longest|shortest", parse_choice, Options, job.until,
           "which video the output ends with; by default the longest"),
    {0},
};

const Option mosaic_options[] = {
    OPTION("--pattern", "rggb|bggr|grbg|gbrg", parse_choice, Options, reading.pattern,
           "the input is a mosaic whose top-left 2x2 block has these colours, row by row",
           .low = WEFT_PATTERN_RGGB),
    OPTION("--bits", "N", parse_int, Options, reading.bits,
           "a sample fills only this many low bits of its word: 10, 12, 14, ...", .low = 8,
           .high = 16),
    OPTION("--method", "ahd|bilinear|fine", parse_choice, Options, demosaic.method,
           "the demosaicing method: ahd is the default, bilinear the fastest, and fine the most "
           "accurate"),
    OPTION("--radius", "1|2", parse_choice, Options, demosaic.radius,
           "the radius of AHD's homogeneity test; by default 1", .low = 1),
    OPTION("--median", "N", parse_int, Options, demosaic.median,
           "passes of a median filter against colour fringes, up to 8; by default 1 for ahd, and "
           "otherwise 0",
           .high = WEFT_MAX_MEDIAN_PASSES),
    {0},
};

static WeftStatus parse_white_balance(const Option *option, const char *text, void *field,
                                      WeftError *error) {
    double *gains = field;
    memset(gains, 0, 3 * sizeof *gains);
    if (!strcasecmp(text, "camera"))
        return WEFT_OK;
    const bool is_list = read_numbers(text, gains, 3) == 3;
    const double least = fmin(gains[0], fmin(gains[1], gains[2]));
    const double most = fmax(gains[0], fmax(gains[1], gains[2]));
    if (!is_list || least < 1e-6 || most > option->high * least)
        return FAIL_USAGE(error,
                          "expected camera, or positive gains for red, green and blue that lie "
                          "within a factor of %g, such as 2.1,1,1.5",
                          option->high);
    return WEFT_OK;
}

const Option balance_options[] = {
    OPTION("--white-balance", "camera|R,G,B", parse_white_balance, Options, reading.white_balance,
           "camera (the default) is a raw file's own; or give gains for the sensor's colours, such "
           "as 2.1,1,1.5",
           .high = 64),
    OPTION("--black", "N", parse_number, Options, reading.black,
           "the black level of a mosaic that is no camera raw file, such as 64 in 10 bits",
           .high = 65534),
    {0},
};

const Option raw_exposure_options[] = {
    OPTION("--ev", "STOPS", parse_number, Options, reading.ev,
           "make a camera raw file brighter, or darker, which recovers highlights",
           .low = -WEFT_MAX_EV, .high = WEFT_MAX_EV),
    {0},
};

void options_init(Options *options) {
    WeftJobParams *job = &options->job;
    weft_job_defaults(job, sizeof *job);
    weft_reader_defaults(&options->reading, sizeof options->reading);
    weft_writer_defaults(&options->writing, sizeof options->writing);
    weft_stitch_defaults(&options->stitch, sizeof options->stitch);
    weft_demosaic_defaults(&options->demosaic, sizeof options->demosaic);
    weft_scale_defaults(&options->scale, sizeof options->scale);
    weft_edges_defaults(&options->edges, sizeof options->edges);
    job->reading = &options->reading;
    job->writing = &options->writing;
    job->stitch = &options->stitch;
    job->demosaic = &options->demosaic;
    job->scale = &options->scale;
    job->edges = &options->edges;
    options->writing.codec_options = options->codec_options.items;
    options->writing.format_options = options->format_options.items;
    options->reading.options = options->input_options.items;
    job->is_aborted = was_terminated;
}

/* Finds the offsets between inputs from the whitened cross-correlation of their audio
 * (GCC-PHAT). */
#include "base/util.h"
#include "media/video/audio_decoder.h"
#include "media/video/audio_source.h"

#include <math.h>

enum {
    RATE = 8000,
    /* Together with MAX_LAG, this just fits a transform of 2^21 samples. */
    MAX_SAMPLES = 170 * RATE,
    MAX_LAG = 90 * RATE,
    FADE_SAMPLES = RATE / 20,
    /* Clocks drift, so a peak is spread over a few milliseconds. Its echoes reach further. */
    PEAK_RADIUS = RATE / 250,
    ECHO_RADIUS = RATE / 10,
    LOWEST_HZ = 60,
    HIGHEST_HZ = 3400,
};

#define MIN_CONFIDENCE 1.5
#define SILENT_LEVEL 1e-4

typedef struct Clip {
    float *samples;
    int count; /* This is 0 if the clip is silent. */
} Clip;

static WeftStatus decode_audio(Source *source, AudioReader *reader, AudioDecoder *decoder,
                               AVPacket *packet, WeftError *error) {
    const char *name = source->info.name;
    if (source->audio->is_queued)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s: a stream cannot be listened to in advance; give the offsets", name);
    TRY(audio_reader_open(reader, source, source->audio, 0, error));
    TRY_AV(audio_decoder_open(decoder, source->audio->codec), name, "cannot decode its sound");
    while (av_audio_fifo_size(decoder->samples) < MAX_SAMPLES) {
        if (source_is_stopped(source))
            return FAIL_STOPPED(error, source);
        TRY(audio_reader_read(reader, packet, error));
        if (!packet->size || packet->pts / source->audio->codec->sample_rate > MAX_SAMPLES / RATE)
            break;
        TRY_AV(audio_decoder_send(decoder, packet), name, "cannot decode its sound");
    }
    return WEFT_OK;
}

/* Fades a clip in and out, since abrupt ends would match each other. A silent clip is emptied. */
static void fade_ends(Clip *clip) {
    float loudest = 0;
    for (int at = 0; at < clip->count; at++) {
        clip->samples[at] *= (float)MIN(MIN(at, clip->count - 1 - at), FADE_SAMPLES) / FADE_SAMPLES;
        loudest = MAX(loudest, fabsf(clip->samples[at]));
    }
    if (!(loudest > SILENT_LEVEL))
        clip->count = 0;
}

static WeftStatus read_clip(Source *source, Clip *clip, WeftError *error) {
    if (!source->audio)
        return WEFT_OK;
    AudioReader reader = {0};
    AudioDecoder decoder = {.format = AV_SAMPLE_FMT_FLT, .rate = RATE, .channels = 1};
    AVPacket *packet = av_packet_alloc();
    clip->samples = malloc(MAX_SAMPLES * sizeof *clip->samples);
    const WeftStatus status = packet && clip->samples
                                  ? decode_audio(source, &reader, &decoder, packet, error)
                                  : FAIL_MEMORY(error);
    if (!status) {
        clip->count = av_audio_fifo_read(decoder.samples, (void **)&clip->samples, MAX_SAMPLES);
        fade_ends(clip);
    }
    av_packet_free(&packet);
    audio_decoder_close(&decoder);
    audio_reader_close(&reader);
    return status;
}

typedef struct Complex {
    float re, im;
} Complex;

typedef struct Correlation {
    int size, earliest, latest;
    Complex *input, *spectrum, *twiddles;
} Correlation;

/* Computes Stockham's FFT of `input`, which it overwrites, into `spectrum`. FFmpeg 5's own FFT
 * takes quadratic time at these sizes. */
static void fft(Correlation *work) {
    for (ptrdiff_t half = work->size / 2, span = 1; span <= half; span *= 2) {
        Complex *from = work->input, *to = work->spectrum;
        for (ptrdiff_t first = 0; first < half; first += span) {
            const Complex twiddle = work->twiddles[first];
            for (ptrdiff_t at = first; at < first + span; at++) {
                const Complex a = from[at], b = from[at + half], gap = {a.re - b.re, a.im - b.im};
                to[at + first] = (Complex){a.re + b.re, a.im + b.im};
                to[at + first + span] = (Complex){gap.re * twiddle.re - gap.im * twiddle.im,
                                                  gap.re * twiddle.im + gap.im * twiddle.re};
            }
        }
        work->input = span < half ? to : from;
        work->spectrum = span < half ? from : to;
    }
}

/* Leaves in `spectrum` how well each lag matches. Both clips go through one transform, as its real
 * and imaginary parts. */
static void correlate(const Clip *reference, const Clip *other, Correlation *work) {
    const int size = work->size;
    for (int at = 0; at < size / 2; at++)
        work->twiddles[at] =
            (Complex){(float)cos(2 * M_PI * at / size), (float)-sin(2 * M_PI * at / size)};
    for (int at = 0; at < size; at++)
        work->input[at] = (Complex){at < reference->count ? reference->samples[at] : 0,
                                    at < other->count ? other->samples[at] : 0};
    fft(work);
    memset(work->input, 0, (size_t)size * sizeof *work->input);
    for (int64_t bin = (int64_t)size * LOWEST_HZ / RATE + 1;
         bin * RATE < (int64_t)size * HIGHEST_HZ; bin++) {
        const Complex up = work->spectrum[bin], down = work->spectrum[size - bin];
        const double first[2] = {up.re + down.re, up.im - down.im};
        const double second[2] = {up.im + down.im, down.re - up.re};
        const double re = first[0] * second[0] + first[1] * second[1];
        const double im = first[1] * second[0] - first[0] * second[1];
        const double length = sqrt(re * re + im * im) + 1e-30;
        work->input[bin] = (Complex){(float)(re / length), (float)(im / length)};
    }
    fft(work);
}

static double power_at(const Correlation *work, int lag) {
    const Complex value = work->spectrum[lag & (work->size - 1)];
    return (double)value.re * value.re + (double)value.im * value.im;
}

/* Returns the lag that has the most power within PEAK_RADIUS of it, ignoring those near
 * `excluded`. */
static int strongest_lag(const Correlation *work, int excluded, double *most) {
    int best = work->earliest;
    double sum = 0;
    *most = 0;
    for (int lag = work->earliest - PEAK_RADIUS; lag < work->earliest + PEAK_RADIUS; lag++)
        sum += power_at(work, lag);
    for (int lag = work->earliest; lag <= work->latest; lag++) {
        sum += power_at(work, lag + PEAK_RADIUS);
        if (sum > *most && abs(lag - excluded) > ECHO_RADIUS) {
            *most = sum;
            best = lag;
        }
        sum -= power_at(work, lag - PEAK_RADIUS);
    }
    return best;
}

static WeftStatus match(const Clip *reference, const Clip *other, double *offset,
                        double *confidence, WeftError *error) {
    Correlation work = {.size = 4 * ECHO_RADIUS,
                        .earliest = -MIN(reference->count, MAX_LAG),
                        .latest = MIN(other->count, MAX_LAG)};
    const int needed = MAX(reference->count + work.latest, other->count - work.earliest);
    work.size = 2 << av_log2((unsigned)MAX(needed, work.size));
    work.input = av_malloc_array((size_t)work.size, sizeof *work.input);
    work.spectrum = av_malloc_array((size_t)work.size, sizeof *work.spectrum);
    work.twiddles = av_malloc_array((size_t)work.size / 2, sizeof *work.twiddles);
    const bool done = work.input && work.spectrum && work.twiddles;
    if (done) {
        correlate(reference, other, &work);
        double best, next;
        const int middle = strongest_lag(&work, 2 * MAX_LAG, &best);
        strongest_lag(&work, middle, &next);
        int peak = middle;
        for (int lag = middle - PEAK_RADIUS; lag <= middle + PEAK_RADIUS; lag++)
            peak = power_at(&work, lag) > power_at(&work, peak) ? lag : peak;
        *offset = (double)peak / RATE;
        *confidence = next > 0 ? sqrt(best / next) : 0;
    }
    av_free(work.twiddles);
    av_free(work.input);
    av_free(work.spectrum);
    return done ? WEFT_OK : FAIL_MEMORY(error);
}

static WeftStatus find_offsets(WeftReader *const *readers, int count, Clip *reference, Clip *other,
                               double *offsets, double *confidences, WeftError *error) {
    int reference_index = -1, silent = -1, matched = 0;
    for (int index = 0; index < count; index++) {
        Source *source = reader_source(readers[index]);
        Clip *clip = reference_index < 0 ? reference : other;
        double confidence = 0;
        free(clip->samples);
        *clip = (Clip){0};
        offsets[index] = 0;
        TRY(read_clip(source, clip, error));
        if (!clip->count) {
            silent = index;
        } else if (reference_index < 0) {
            reference_index = index;
            confidence = INFINITY;
        } else {
            TRY(match(reference, other, &offsets[index], &confidence, error));
            if (confidence < MIN_CONFIDENCE)
                return FAIL(error, WEFT_ERROR_DATA,
                            "%s: its sound has no clear match in that of %s: the best, at %.3f s, "
                            "is only %.2f times the next; give the offsets by hand",
                            source->info.name, weft_reader_info(readers[reference_index])->name,
                            offsets[index], confidence);
            matched++;
        }
        confidences[index] = confidence;
    }
    if (!matched && count > 1)
        return FAIL(error, WEFT_ERROR_DATA,
                    "%s: is silent, which leaves no two sounds to match; give the offsets by hand",
                    weft_reader_info(readers[silent])->name);
    for (int index = 0; index < count && matched; index++)
        if (confidences[index] == 0)
            SOURCE_WARN(reader_source(readers[index]),
                        "is silent, so it is taken to start with %s; else give the offsets by hand",
                        weft_reader_info(readers[reference_index])->name);
    return WEFT_OK;
}

WeftStatus weft_sync_by_sound(WeftReader *const *readers, int count, double *offsets,
                              double *confidences, WeftError *error) {
    if (!readers || count < 1 || !offsets || !confidences)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "syncing needs readers, and places for its results");
    for (int index = 0; index < count; index++)
        if (!readers[index])
            return FAIL(error, WEFT_ERROR_ARGUMENT, "reader %d is NULL", index);
    Clip reference = {0}, other = {0};
    const WeftStatus status =
        find_offsets(readers, count, &reference, &other, offsets, confidences, error);
    free(reference.samples);
    free(other.samples);
    return status;
}

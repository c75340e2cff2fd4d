/* Insta360's motion samples, their axes and their clock. */
#include "base/util.h"
#include "media/telemetry/insta360.h"
#include "media/telemetry/numbers.h"
#include "media/telemetry/protobuf.h"

/* Each of these starts with a time of eight bytes. */
enum { PACKED_BYTES = 20, PLAIN_BYTES = 56, EXPOSURE_BYTES = 16 };
enum { EXPOSURES_TIME_THE_FRAMES = 2 };

/* A photo's gravity comes from the readings within this many seconds of it. */
#define PHOTO_SECONDS 0.25

typedef struct Samples {
    Blob bytes;
    size_t size, count;
    double tick; /* in seconds */
    double force_range, rate_range;
} Samples;

typedef struct Sample {
    double time, force[3], rate[3];
} Sample;

/* A time on the camera's clock is (time - origin) / pace in the video. */
typedef struct Clock {
    double origin, pace;
} Clock;

static double sample_value(const Samples *samples, Blob values, size_t index) {
    const bool is_force = index < 3;
    if (samples->size == PLAIN_BYTES)
        return double_from_bits(blob_little_endian(values, 8 * index, 8)) *
               (is_force ? GRAVITY : 1);
    return ((double)blob_little_endian(values, 2 * index, 2) / 32768 - 1) *
           (is_force ? samples->force_range : samples->rate_range);
}

static Sample sample_at(const Samples *samples, size_t index) {
    const Blob bytes = blob_from(samples->bytes, index * samples->size);
    const Blob values = blob_from(bytes, 8);
    Sample sample = {.time = (double)blob_little_endian(bytes, 0, 8) * samples->tick};
    for (size_t axis = 0; axis < 3; axis++) {
        sample.force[axis] = sample_value(samples, values, axis);
        sample.rate[axis] = sample_value(samples, values, 3 + axis);
    }
    return sample;
}

/* A range that is not stated is 8 g or 16 g, and only the right one makes gravity 1 g. */
static void guess_force_range(Samples *samples) {
    samples->force_range = 16 * GRAVITY;
    double sum = 0;
    for (size_t index = 0; index < samples->count; index++) {
        const Sample sample = sample_at(samples, index);
        sum += sqrt(vector_dot(sample.force, sample.force));
    }
    if (sum > 1.6 * GRAVITY * (double)samples->count)
        samples->force_range /= 2;
}

static Samples samples_of(Blob message, Blob bytes) {
    const bool is_packed = protobuf_number(message, FIELD_IS_PACKED, 0) != 0;
    const Blob ranges = protobuf_bytes(message, FIELD_RANGES);
    Samples samples = {.bytes = bytes,
                       .size = is_packed ? PACKED_BYTES : PLAIN_BYTES,
                       .tick = is_packed ? 1e-6 : 1e-3,
                       .force_range = GRAVITY * protobuf_number(ranges, 1, 0),
                       .rate_range = RADIANS(protobuf_number(ranges, 2, 2000))};
    samples.count = bytes.bytes / samples.size;
    if (is_packed && !samples.force_range)
        guess_force_range(&samples);
    return samples;
}

/* Returns the rotation from the upright camera's axes to those of the first lens. */
static Matrix3 first_lens(const Findings *findings) {
    const WeftCamera *camera = &findings->cameras[0];
    return findings->camera_count ? matrix_from_pose(camera->yaw, camera->pitch, camera->roll)
                                  : IDENTITY;
}

/* Finds the rotation from the sensors' axes to the first lens's. Returns false if it is a guess. */
static bool find_axes(const Findings *findings, const Trailer *trailer, Matrix3 *axes) {
    const Blob model = protobuf_bytes(trailer->message, FIELD_MODEL);
    if (blob_starts(model, BLOB("Insta360 X"))) {
        const Matrix3 lens = first_lens(findings);
        matrix_from_letters("zXy", axes);
        *axes = matrix_product(&lens, axes);
        return true;
    }
    const bool is_one_x2 = blob_contains(model, BLOB("X2"));
    matrix_from_letters(is_one_x2 ? "xzy" : "xYz", axes);
    return is_one_x2;
}

static double exposure_time(const Trailer *trailer, double tick, size_t index) {
    return (double)blob_little_endian(trailer->exposures, index * EXPOSURE_BYTES, 8) * tick;
}

/* The exposures begin before the first frame. Returns the one that is nearest to it. */
static size_t first_exposure(const Trailer *trailer, double tick, double first_frame) {
    size_t nearest = 0;
    for (size_t index = 1; index < trailer->exposures.bytes / EXPOSURE_BYTES; index++)
        if (fabs(exposure_time(trailer, tick, index) - first_frame) <
            fabs(exposure_time(trailer, tick, nearest) - first_frame))
            nearest = index;
    return nearest;
}

/* The exposures give each frame's time on the samples' clock, which drifts against the MP4's. By
 * the maker's code, such a time marks the end of the middle row's exposure. */
static Clock fit_clock(const CameraFile *file, const Trailer *trailer, double tick,
                       double first_frame) {
    const size_t first = first_exposure(trailer, tick, first_frame);
    const size_t count =
        MIN(trailer->exposures.bytes / EXPOSURE_BYTES - first, (size_t)file->frame_count);
    LineFit fit = {0};
    double exposure = 0;
    for (size_t frame = 0; frame < count; frame++) {
        const size_t at = (first + frame) * EXPOSURE_BYTES;
        exposure += double_from_bits(blob_little_endian(trailer->exposures, at + 8, 8));
        line_fit_add(&fit, (double)frame * file->duration / (double)file->frame_count,
                     exposure_time(trailer, tick, first + frame) - first_frame);
    }
    exposure = exposure > 0 && exposure < (double)count ? exposure / (double)count : 0;
    const double pace = line_fit_slope(&fit), start = line_fit_at(&fit, 0);
    /* Slow motion has another pace. A line that misses the first frame shows lost frames. */
    const bool may_differ =
        protobuf_number(trailer->message, FIELD_FRAME_CLOCK, 0) == EXPOSURES_TIME_THE_FRAMES;
    const bool holds = fabs(start) < 0.005 && (may_differ ? pace > 0 : fabs(pace - 1) < MAX_DRIFT);
    return (Clock){first_frame + (holds ? start : 0) - exposure / 2, holds ? pace : 1};
}

static void read_log(Findings *findings, const Trailer *trailer, const Samples *samples,
                     const Matrix3 *axes) {
    const Blob message = trailer->message;
    const double stated = protobuf_number(message, FIELD_FIRST_FRAME_TIME, 0) * samples->tick;
    Clock clock = fit_clock(findings->file, trailer, samples->tick,
                            stated ? stated : sample_at(samples, 0).time);
    if (protobuf_number(message, FIELD_HAS_GYRO_DELAY, 1))
        clock.origin += protobuf_number(message, FIELD_GYRO_DELAY, 0) / 1000;
    for (size_t index = 0; index < samples->count; index++) {
        Sample sample = sample_at(samples, index);
        const double time = (sample.time - clock.origin) / clock.pace;
        for (int axis = 0; axis < 3; axis++)
            sample.rate[axis] *= clock.pace;
        findings_add(findings, &findings->rates, time, axes, sample.rate);
        findings_add(findings, &findings->forces, time, axes, sample.force);
    }
    findings->is_log_damaged |= !log_has_grown(&findings->rates) && !findings->is_too_long;
    findings_set_readout(findings, protobuf_number(message, FIELD_READOUT, 0) / 1000 / clock.pace);
}

/* Adds the forces within PHOTO_SECONDS of a time, whose scatter tells how still the camera was
 * held. With NAN, it adds all. Returns whether there are any, and without `axes` it only looks. */
static bool add_forces(Findings *findings, const Samples *samples, double time,
                       const Matrix3 *axes) {
    bool has_any = false;
    for (size_t index = 0; index < samples->count; index++) {
        const Sample sample = sample_at(samples, index);
        /* A camera that has no reading writes zeros, even as the time. */
        if (!(sample.time > 0) || fabs(sample.time - time) > PHOTO_SECONDS)
            continue;
        has_any = true;
        if (axes)
            findings_add(findings, &findings->forces, isnan(time) ? 0 : sample.time - time, axes,
                         sample.force);
    }
    return has_any;
}

static bool add_gravity(Findings *findings, const Trailer *trailer, const Samples *samples,
                        const Matrix3 *axes) {
    const Blob message = trailer->message;
    const double time = protobuf_number(message, FIELD_FIRST_FRAME_TIME, 0) * samples->tick;
    const Samples one = samples_of(message, protobuf_bytes(message, FIELD_ONE_SAMPLE));
    return add_forces(findings, samples, time, axes) || add_forces(findings, &one, NAN, axes) ||
           add_forces(findings, samples, NAN, axes);
}

/* The Nano's JSON has the direction of gravity. */
static void read_json_gravity(Findings *findings, const Trailer *trailer) {
    static const char *const keys[] = {"gx", "gy", "gz"};
    double down[3];
    for (int axis = 0; axis < 3; axis++)
        if (!trailer_numbers(trailer_json_value(trailer, keys[axis]), &down[axis], 1))
            return;
    const Matrix3 lens = first_lens(findings);
    vector_set(down, -down[0], down[1], -down[2]);
    findings_add_down(findings, &lens, down);
}

void insta360_read_motion(Findings *findings, const Trailer *trailer) {
    const Samples samples = samples_of(trailer->message, trailer->motion);
    Matrix3 axes;
    const bool knows_axes = find_axes(findings, trailer, &axes);
    if (!findings->file->is_still && samples.count > 1) {
        read_log(findings, trailer, &samples, &axes);
        return;
    }
    if (!findings->file->is_still)
        findings_set_readout(findings, protobuf_number(trailer->message, FIELD_READOUT, 0) / 1000);
    /* A log's axes can be checked against the pictures' motion, but one reading's cannot. */
    if (!add_gravity(findings, trailer, &samples, knows_axes ? &axes : NULL))
        read_json_gravity(findings, trailer);
    else if (!knows_axes && findings->layout)
        FINDINGS_WARN(findings, "its reading of gravity is left out, since the axes of this "
                                "model's sensor are not known");
}

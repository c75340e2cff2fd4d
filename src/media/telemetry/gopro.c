/* The sensors of GoPro's cameras. Their samples carry no times, and the payloads of the gpmd track
 * hold uneven numbers of them. So a first pass fits each stream's clock, and a second reads it. */
#include "base/util.h"
#include "media/telemetry/formats.h"
#include "media/telemetry/gpmf.h"
#include "media/telemetry/numbers.h"

/* The camera's own orientation and gravity serve only if the raw sensors are missing. */
typedef enum Sensor { GYRO, ACCL, CORI, GRAV, SENSOR_COUNT } Sensor;
static const char *const keys[SENSOR_COUNT] = {"GYRO", "ACCL", "CORI", "GRAV"};

/* Stamps that are further than this from the track's own times are not of this recording. */
#define MAX_STAMP_SECONDS 0.5
/* A total that leaps by more samples than this has not merely missed some payloads. */
#define MAX_LOST_SAMPLES 1e5

/* One sensor's samples in one payload. */
typedef struct Batch {
    Blob stream;
    GpmfItem data, scale;
    size_t width, count; /* the numbers in a sample, and the samples */
    double first;        /* the first sample's index in the chapter */
} Batch;

typedef struct Counter {
    double next, total; /* the next sample's index, and the camera's own last total, TSMP */
} Counter;

typedef struct Stream {
    Counter counter;
    /* These fit times against indices, by the track and by the stamps of newer cameras. */
    LineFit by_track, by_stamps;
    double start, end; /* These are the times of the track's first and last payloads with it. */
    const LineFit *clock;
} Stream;

typedef struct Parser {
    Findings *findings;
    Stream streams[SENSOR_COUNT];
    double first_frame_stamp;
    Orientation orientation;
} Parser;

static Batch take_batch(Blob payload, Sensor sensor, Counter *counter) {
    Batch batch = {.stream = gpmf_find_stream(payload, keys[sensor]),
                   .width = sensor == CORI ? 4 : 3};
    batch.data = gpmf_find(batch.stream, keys[sensor]);
    batch.scale = gpmf_find(batch.stream, "SCAL");
    batch.count = gpmf_number_count(&batch.data) / batch.width;
    if (!batch.count)
        return batch;
    const double total = gpmf_number(batch.stream, "TSMP");
    const double lost = total - counter->total - (double)batch.count;
    batch.first = counter->next + (counter->next && lost > 0 && lost < MAX_LOST_SAMPLES ? lost : 0);
    *counter = (Counter){batch.first + (double)batch.count, total};
    return batch;
}

static void read_sample(const Batch *batch, size_t index, double values[4]) {
    const size_t scales = gpmf_number_count(&batch->scale);
    for (size_t part = 0; part < batch->width; part++)
        values[part] = gpmf_number_at(&batch->data, index * batch->width + part) /
                       (scales ? gpmf_number_at(&batch->scale, MIN(part, scales - 1)) : 1);
}

/* Older cameras do not state the order of their axes. */
static const char *usual_order(const Findings *findings, Blob payload) {
    if (findings->layout == LAYOUT_TWO_FILES || gpmf_find_device(payload, "DVNM", "Fusion").data)
        return "yXZ";
    return gpmf_find_device(payload, "DVNM", "Hero6").data ? "YxZ" : "ZXY";
}

/* The order names each stored component. GoPro's X is left, Y backwards and Z up. */
static Matrix3 sensor_axes(const Findings *findings, Blob payload, const Batch *batch) {
    const Blob order = gpmf_find(batch->stream, "ORIN").data;
    Matrix3 to_stored, to_picture;
    if (order.bytes < 3 || !matrix_from_letters(order.data, &to_stored))
        matrix_from_letters(usual_order(findings, payload), &to_stored);
    matrix_from_letters("xzy", &to_picture);
    const Matrix3 from_stored = matrix_transpose(&to_stored);
    return matrix_product(&to_picture, &from_stored);
}

static double stamp_of(Blob stream) {
    return gpmf_number(stream, "STMP") / 1e6;
}

static void read_settings(Findings *findings, Blob items) {
    findings_set_readout(findings, gpmf_number(items, "SROT") / 1000);
    /* A 360 camera leaves steadying to whatever stitches its pictures. */
    if (!findings->layout && blob_starts(gpmf_find(items, "EISE").data, BLOB("Y")))
        findings->telemetry.is_stabilised = true;
}

/* The first exposure or orientation marks the first frame. */
static void start_track(Parser *parser, const DataPacket *packet) {
    double stamp = stamp_of(gpmf_find_stream(packet->bytes, "SHUT"));
    if (isnan(stamp))
        stamp = stamp_of(gpmf_find_stream(packet->bytes, "CORI"));
    parser->first_frame_stamp = stamp - packet->time;
}

static bool time_payload(void *context, const DataPacket *packet) {
    Parser *parser = context;
    if (isnan(parser->first_frame_stamp))
        start_track(parser, packet);
    if (!parser->findings->telemetry.readout_time)
        read_settings(parser->findings, packet->bytes);
    if (packet->bytes.bytes && !gpmf_starts_with_device(packet->bytes))
        parser->findings->is_log_damaged = true;
    for (Sensor sensor = 0; sensor < SENSOR_COUNT; sensor++) {
        Stream *stream = &parser->streams[sensor];
        const Batch batch = take_batch(packet->bytes, sensor, &stream->counter);
        if (!batch.count)
            continue;
        /* A sensor may start at any time within its first payload. */
        if (batch.first)
            line_fit_add(&stream->by_track, batch.first, packet->time);
        else
            stream->start = packet->time;
        stream->end = packet->time + packet->duration;
        line_fit_add(&stream->by_stamps, batch.first,
                     stamp_of(batch.stream) - parser->first_frame_stamp);
    }
    return true;
}

static void choose_clock(Stream *stream) {
    /* The last payload's duration is unreliable, so it counts only in the shortest clips. */
    if (stream->by_track.count < 2)
        line_fit_add(&stream->by_track, 0, stream->start);
    if (stream->by_track.count < 2)
        line_fit_add(&stream->by_track, stream->counter.next, stream->end);
    bool agree = line_fit_slope(&stream->by_stamps) > 0;
    for (int end = 0; end < 2; end++)
        agree &=
            fabs(line_fit_at(&stream->by_stamps, end * stream->counter.next) -
                 line_fit_at(&stream->by_track, end * stream->counter.next)) < MAX_STAMP_SECONDS;
    stream->clock = !stream->counter.next ? NULL : agree ? &stream->by_stamps : &stream->by_track;
    stream->counter = (Counter){0};
}

static void add_sample(Parser *parser, Sensor sensor, double time, const Matrix3 *axes,
                       double v[4]) {
    Findings *findings = parser->findings;
    if (sensor == GRAV)
        vector_set(v, -GRAVITY * v[0], -GRAVITY * v[1], -GRAVITY * v[2]);
    /* CORI takes the world's axes to the camera's. */
    if (sensor == CORI) {
        const Matrix3 to_world = rotation_from_quaternion(v[0], -v[1], -v[2], -v[3]);
        findings_add_turn(findings, axes, &parser->orientation, time, &to_world);
        return;
    }
    findings_add(findings, sensor == GYRO ? &findings->rates : &findings->forces, time, axes, v);
}

static bool read_payload(void *context, const DataPacket *packet) {
    Parser *parser = context;
    for (Sensor sensor = 0; sensor < SENSOR_COUNT; sensor++) {
        Stream *stream = &parser->streams[sensor];
        if (!stream->clock)
            continue;
        const Batch batch = take_batch(packet->bytes, sensor, &stream->counter);
        const Matrix3 axes =
            sensor <= ACCL ? sensor_axes(parser->findings, packet->bytes, &batch) : IDENTITY;
        for (size_t index = 0; index < batch.count; index++) {
            double values[4];
            read_sample(&batch, index, values);
            add_sample(parser, sensor, line_fit_at(stream->clock, batch.first + (double)index),
                       &axes, values);
        }
    }
    return true;
}

static void read_track(Findings *findings) {
    Parser parser = {.findings = findings, .first_frame_stamp = NAN};
    Stream *streams = parser.streams;
    findings_read_track(findings, "gpmd", time_payload, &parser);
    for (Sensor sensor = 0; sensor < SENSOR_COUNT; sensor++)
        choose_clock(&streams[sensor]);
    if (streams[GYRO].clock)
        streams[CORI].clock = NULL;
    if (streams[ACCL].clock)
        streams[GRAV].clock = NULL;
    findings_read_track(findings, "gpmd", read_payload, &parser);
}

static void read_photo(Findings *findings, Blob items) {
    Batch batch = take_batch(items, ACCL, &(Counter){0});
    const bool is_force = batch.count;
    if (!is_force)
        batch = take_batch(items, GRAV, &(Counter){0});
    double down[3] = {0};
    for (size_t index = 0; index < batch.count; index++) {
        double values[4];
        read_sample(&batch, index, values);
        for (int axis = 0; axis < 3; axis++)
            down[axis] += is_force ? -values[axis] : values[axis];
    }
    const Matrix3 axes = is_force ? sensor_axes(findings, items, &batch) : IDENTITY;
    findings_add_down(findings, &axes, down);
}

void gopro_read(Findings *findings) {
    const CameraFile *file = findings->file;
    const Blob items = gpmf_of_file(file);
    if (!items.bytes && !camera_file_has_track(file, "gpmd"))
        return;
    findings->telemetry.source = "GPMF";
    /* A MAX stitches and levels its photos itself. */
    if (file->is_still && !camera_file_is_sphere(file)) {
        read_photo(findings, items);
    } else if (!file->is_still) {
        read_settings(findings, items);
        read_track(findings);
    }
}

/* libweft-media: stills, videos, streams and headerless frames, in and out.
 *
 * Stills other than PNM need a build with libvips, and videos and streams one with FFmpeg; what is
 * missing is reported as WEFT_ERROR_UNSUPPORTED. Times are in seconds. A write to a closed pipe or
 * past the file size limit raises SIGPIPE or SIGXFSZ as usual: ignore them to get a status.
 *
 * One thread at a time may use a reader, a timeline or a writer, but it need not be the thread that
 * made it. Closing or destroying one is safe on any thread, even while another uses its device. */
#ifndef WEFT_MEDIA_H
#define WEFT_MEDIA_H

#include <weft/device.h>

struct WeftSensor;
struct WeftSpool;
struct WeftView;

/* A frame rate is a fraction: so many frames in so many seconds. */
typedef struct WeftRate {
    int frames, seconds;
} WeftRate;

/* A placement says where a layer lies on a canvas, as a TIFF's tags do. Unknown fields are 0. */
typedef struct WeftPlacement {
    int x, y, canvas_width, canvas_height;
} WeftPlacement;

/* This library may call a WeftStop or a WeftWarn on any thread, and on several at once. */
typedef bool (*WeftStop)(void *user);

/* Turns the messages that FFmpeg and libvips print on or off, for the whole process. Their failures
 * reach WeftError either way. This also sets FFmpeg's log callback, so that an error can quote the
 * cause that FFmpeg gives only in its log. */
WEFT_API void weft_media_set_verbose(bool verbose);

/* ---- Keeping frames ---- */

/* weft_reader_retain and weft_timeline_retain give a reference to a frame. It keeps the pixels
 * valid without a copy, even after the timeline, the reader and the device have been closed. */
typedef struct WeftFrame WeftFrame;

/* Returns the frame's description and read-only pixels, which are valid until it is released. */
WEFT_API const WeftImage *weft_frame_image(const WeftFrame *frame);

/* Gives up the reference. Any thread may do so, at any time. NULL is fine. */
WEFT_API void weft_frame_release(WeftFrame *frame);

/* ---- Reading one input ---- */

typedef struct WeftReader WeftReader;

/* The colours of a Bayer mosaic's top-left 2x2 block, row by row. */
typedef enum WeftPattern {
    WEFT_PATTERN_NONE = 0,
    WEFT_PATTERN_RGGB = 1,
    WEFT_PATTERN_BGGR = 2,
    WEFT_PATTERN_GRBG = 3,
    WEFT_PATTERN_GBRG = 4,
    WEFT_PATTERN_FIND = 5, /* the file's own, or that of an RGB still with one colour a site */
} WeftPattern;

typedef struct WeftReaderParams {
    size_t size;
    /* If this has a format, the input is headerless frames of that format, size and colour. */
    WeftImage headerless;
    WeftRate rate;  /* of headerless frames and numbered pictures; 30 by default */
    bool as_stored; /* leave a still's EXIF orientation unapplied, as a rig's geometry expects */
    int threads;    /* for decoding; 0, the default, means the cores that the process may use */
    int peers;      /* how many videos are decoded at once, and share those threads; 1 by default */
    /* With a CUDA device, video that NVDEC can decode arrives in that device's memory. With any
     * CUDA or OpenCL device, other video and headerless frames arrive in host memory that is pinned
     * for it. By default every frame is in plain host memory. The reader keeps the device open. */
    WeftDevice *device;
    /* A camera raw file gives its mosaic; by default it gives an RGB photo. A linear DNG has no
     * mosaic. It gives the camera's own RGB if `pattern` is WEFT_PATTERN_FIND, and is otherwise
     * developed. If it is developed to radiance, the info keeps its sensor for a stitcher. */
    bool undeveloped;
    /* With either of these the input is a mosaic, whatever it says: grey or luma as it is, and RGB
     * sampled as a sensor would. `bits` is as in WeftImage. */
    WeftPattern pattern;
    int bits;
    WeftWarn warn;
    WeftStop stop; /* asked while waiting; true ends the wait with WEFT_ERROR_CANCELLED */
    void *user;
    /* `rate` holds for a video too. A camera is asked for it, and a stream without timestamps is
     * timed by it. Any other video keeps its frames' times, and has it as its nominal rate. */
    bool forces_rate;
    /* Options of FFmpeg's demuxer, protocol or decoder: "KEY=VALUE" each, and then NULL. They are
     * copied. One that FFmpeg does not know is refused, and one that the input does not use gives a
     * warning. */
    const char *const *options;
    /* A file of floats gives its light as WEFT_TRANSFER_RADIANCE. By default it is tone-mapped. */
    bool keeps_radiance;

    /* The rest is for camera raw files, whether the reader develops them or gives their sensor. */
    bool crops; /* A DNG's DefaultCrop is applied even if it is read `as_stored`. */
    /* The H.273 code of the primaries to develop to: 1 (sRGB's, the default), 12 (Display P3's) or
     * 9 (BT.2020's). */
    int primaries;
    /* Gains for the sensor's red, green and blue. Zeros, the default, mean the camera's own. With
     * them, any other mosaic gets a sensor too, and is read as a camera raw file is. */
    double white_balance[3];
    double ev; /* as in WeftSensor */

    /* The bytes from one row of a headerless frame to the next; 0, the default, means no padding.
     * As in V4L2 it is the first plane's, and chroma planes are padded in proportion. */
    size_t stride;
    /* The black level of a mosaic that is no camera raw file, in its samples' own units. With it,
     * such a mosaic gets a sensor too. */
    double black;

    /* A JPEG may be decoded up to this many times smaller, which is faster: 1, 2, 4 or 8. The
     * largest of those that divides both of its sides is taken, and the info has the smaller size.
     * 0, the default, means 1. */
    int shrink;
    /* A still's picture is moved there once it is decoded. The spool must be open until then. */
    struct WeftSpool *spool;
} WeftReaderParams;

WEFT_API void weft_reader_defaults(WeftReaderParams *params, size_t size);

/* Sets `headerless`, and `rate` if it is given, from "FORMAT:WxH[@FPS]". FPS may be a fraction. */
WEFT_API WeftStatus weft_reader_parse_headerless(const char *text, WeftReaderParams *params,
                                                 WeftError *error);

/* One track of a file. A field that does not apply is 0 or empty. Later releases append fields. */
typedef struct WeftStreamInfo {
    const char *kind; /* "video", "audio", "subtitle", "data" or "attachment" */
    char codec[32];
    int width, height;
    int sample_rate, channels;
    char layout[64]; /* as FFmpeg names it, such as "stereo" or "ambisonic 1" */
} WeftStreamInfo;

/* A field that is not known is 0, NULL or empty. Later releases append fields. */
typedef struct WeftMediaInfo {
    const char *name;
    WeftImage picture; /* format, size and colour of every frame; no planes */
    bool still;        /* one picture, as opposed to frames in time */
    bool live;         /* frames arrive by the clock, and do not wait to be read */
    bool seekable, has_sound;
    WeftRate rate;       /* nominal; never 0 */
    double duration;     /* as the file claims */
    int64_t frame_count; /* likewise */
    int orientation;     /* 1 to 8, as in EXIF: what has yet to be applied to the frames */
    char camera[128];    /* make and model */
    double focal_mm, focal_35mm;
    double sensor_width_mm;          /* across the stored width */
    const struct WeftSensor *sensor; /* of a camera raw file, whose frame is its mosaic */
    const struct WeftView *view;     /* of a file that is tagged as a panorama */
    WeftPlacement placement;
    /* If NVDEC decodes the input, this is the format that software would give; otherwise 0. */
    WeftFormat software_format;
    int video_streams;     /* how many of this size the file has, such as one for each lens */
    double pixel_aspect;   /* a pixel's width over its height */
    const char *file_type; /* such as "jpeg" or "matroska" */
    const WeftStreamInfo *const *streams; /* a video's tracks, and then NULL */
    /* When, where, by whom and with what it was made: "KEY=VALUE" each, and then NULL. The keys are
     * FFmpeg's, such as creation_time, location, make, model and timecode. */
    const char *const *metadata;
    const char *profile; /* the name of its ICC profile */
    bool interlaced;     /* The file's frames are interlaced. Those that are read are not. */
    bool stereo;         /* It is tagged as holding a view for each eye. */
    /* From EXIF's exposure time, aperture and sensitivity, for ISO 100. It is NAN if unknown. */
    double exposure_value;
} WeftMediaInfo;

/* `name` is a file, "-" for standard input, a URL that FFmpeg opens, a V4L2 device, numbered
 * pictures ("shot%04d.png"), or the chapters of one recording ("a1.mp4+a2.mp4"). "a.mp4#1" is a
 * file's second video stream. A file that has the very name comes first. The later chapters of a
 * GoPro's first file are found by themselves.
 *
 * Pixels keep their depth, and come in the nearest WeftFormat that loses nothing. Palettes and CMYK
 * become RGB. A video is deinterlaced, and turned as its rotation tag says. */
WEFT_API WeftStatus weft_reader_open(const char *name, const WeftReaderParams *params,
                                     WeftReader **reader, WeftError *error);

/* A reader that a timeline or a writer uses lives on until they are gone, and may call its `warn`
 * and `stop` until then. */
WEFT_API void weft_reader_close(WeftReader *reader);
WEFT_API const WeftMediaInfo *weft_reader_info(const WeftReader *reader);

/* Converts the stills among these readers to one ICC profile, where theirs differ. Call it before
 * any frame is read. What cannot be converted gives a warning through its reader. */
WEFT_API WeftStatus weft_reader_match_profiles(WeftReader *const *readers, int count,
                                               WeftError *error);

/* Gives the camera raw files among these readers one white balance, which is the median of their
 * cameras' choices, or that of the reader `anchor`, counted from 1, unless that is 0. Cameras of
 * different models are balanced for the same light. Call it before any frame is read. */
WEFT_API WeftStatus weft_reader_match_white_balance(WeftReader *const *readers, int count,
                                                    int anchor, WeftError *error);

/* Gives the next frame, or NULL after the last. Its pixels are read-only, and valid until the next
 * read, seek or close. `time`, which may be NULL, counts from the input's first frame. */
WEFT_API WeftStatus weft_reader_read(WeftReader *reader, const WeftImage **frame, double *time,
                                     WeftError *error);

/* Returns a new reference to the frame that the last read gave, or NULL if it gave none. Call it
 * before any seek. */
WEFT_API WeftFrame *weft_reader_retain(WeftReader *reader);

/* Makes the frame that is showing at `time` the next. Any input can go forward, and one that is
 * seekable can go back. */
WEFT_API WeftStatus weft_reader_seek(WeftReader *reader, double time, WeftError *error);

/* ---- Reading several inputs in sync ---- */

typedef struct WeftTimeline WeftTimeline;

typedef struct WeftTimelineParams {
    size_t size;
    /* Each input's own time at one common moment, such as a clap. The timeline's time 0 is that
     * moment, or if an offset is negative, the moment when the last input starts. NULL, the
     * default, means that all are 0. */
    const double *offsets;
    WeftRate rate;       /* by default the first moving input's */
    double start;        /* the first step is the one nearest to this time */
    int64_t frame_count; /* the most steps from there; 0, the default, means all */
    int lead_in;         /* up to this many steps before `start` come first; 0 by default */
    /* The pixels of the last `held` steps stay valid. It is 1 by default, and at most 16. */
    int held;
    bool until_shortest; /* The timeline ends with the first file that ends, not with the last. */
    /* Unless this is 0, the default, an input is lost when it ends or hangs up, or when its next
     * frame is this many seconds overdue. One whose frames have lately come at long intervals gets
     * up to 2 s. Until a lost input has a new frame, its image has no planes, which a stitcher
     * takes as absent. */
    double patience;
} WeftTimelineParams;

WEFT_API void weft_timeline_defaults(WeftTimelineParams *params, size_t size);

/* Later releases append fields. */
typedef struct WeftTimelineInfo {
    bool still; /* every input is a still, so there is one step */
    bool live;
    WeftRate rate;
    int lead_in;           /* how many steps before the start there really are */
    int64_t frame_count;   /* an estimate, without those; 0 if unknown */
    const double *origins; /* each input's own time at the start */
} WeftTimelineInfo;

/* Steps through time at a steady rate, and gives each input's nearest frame, decoded ahead on a
 * thread for each. A still serves every step. An input that ends early or stalls keeps its last
 * frame, or with `patience` is lost, with a warning through its reader. By default the timeline
 * ends with its last input. Damage in a file is a failure, unless it ends by the start.
 *
 * Until it is destroyed, the timeline alone may read or seek the readers. A reader that is not
 * seekable must not have been read yet. A seekable one may have been, and its last frame is then no
 * longer valid. So to seek a timeline, create a new one on the same readers. To read from a reader
 * after its timeline, seek it first.
 *
 * With live inputs, this call waits up to two seconds for them to work off what they buffered. */
WEFT_API WeftStatus weft_timeline_create(WeftReader *const *readers, int count,
                                         const WeftTimelineParams *params, WeftTimeline **timeline,
                                         WeftError *error);
WEFT_API void weft_timeline_destroy(WeftTimeline *timeline);
WEFT_API const WeftTimelineInfo *weft_timeline_info(const WeftTimeline *timeline);

/* Gives an array with a frame for each input, or NULL after the last step. */
WEFT_API WeftStatus weft_timeline_read(WeftTimeline *timeline, const WeftImage **frames,
                                       WeftError *error);

/* Returns a new reference to one input's frame in the array that the last read gave, or NULL if it
 * gave none or there is no such input. Of a lost input, it is the last frame that it had. */
WEFT_API WeftFrame *weft_timeline_retain(WeftTimeline *timeline, int input);

/* Returns that frame's timestamp, in seconds of the input's own time; a still's is 0. It is NAN if
 * there is no such frame, or if the input is lost. */
WEFT_API double weft_timeline_timestamp(const WeftTimeline *timeline, int input);

/* Returns false if the next read may have to wait for a pipe, a stream or the clock; files are
 * always ready. A caller that finishes its frames in flight at that point adds no latency. */
WEFT_API bool weft_timeline_ready(WeftTimeline *timeline);

/* Waits until the files' decoders have filled their queues. On a machine with few cores, they then
 * do not compete with the work that follows. Pipes and live inputs are not waited for. */
WEFT_API void weft_timeline_settle(WeftTimeline *timeline);

/* A live timeline follows the clock, and leaves out the steps that were not read in time. This
 * says how many came just before the step that was read last. */
WEFT_API int64_t weft_timeline_skipped(const WeftTimeline *timeline);

/* Finds a timeline's `offsets` from the first minutes of sound, for inputs that were started up to
 * 90 seconds apart. The first input that is not silent is the reference, and its confidence is
 * infinity. Any other's is the ratio of its best match to its next best. A silent input gets a
 * confidence of 0, the reference's offset and a warning. The call fails with WEFT_ERROR_DATA if a
 * match is unclear, or if fewer than two inputs have sound. It does not move the readers. */
WEFT_API WeftStatus weft_sync_by_sound(WeftReader *const *readers, int count, double *offsets,
                                       double *confidences, WeftError *error);

/* ---- Writing ---- */

typedef struct WeftWriter WeftWriter;

/* These concern ambisonic tracks alone, which are then encoded again and never copied. */
typedef enum WeftSoundFlag {
    WEFT_SOUND_MOVES = 1,  /* weft_writer_turn_sound will be called. */
    WEFT_SOUND_STEREO = 2, /* Once turned, it is mixed down to stereo, to go with a flat picture. */
} WeftSoundFlag;

/* The view and the rotation are copied, and the device and the readers are kept open. All else that
 * these point to must outlive the writer. */
typedef struct WeftWriterParams {
    size_t size;
    WeftFormat format; /* to store; by default the frames', or the nearest that the file holds */
    WeftRate rate;     /* 30 by default */
    const char *codec; /* an FFmpeg encoder; by default one that plays everywhere */
    const char *const *codec_options; /* "KEY=VALUE" each, and then NULL */
    int quality;                      /* of a lossy still, 1 to 100; 92 by default */
    /* Of a TIFF: "lzw" (the default), "none", "deflate", "packbits" or "jpeg". */
    const char *compression;
    WeftPlacement placement; /* of a TIFF or an EXR */
    int threads;             /* 0, the default, means the cores that the process may use */
    /* Set this if you call weft_writer_settle. The encoder then uses slice threads, which are idle
     * once a frame is done. By default it uses frame threads, which go on in the background. */
    bool settles;
    const struct WeftView *view; /* tags the file as that panorama, where the file type can */
    const WeftReader *metadata;  /* the file gets this one's metadata and ICC profile */
    WeftReader *sound;           /* a video gets every sound track of this one */
    double sound_start;          /* that reader's time at the first frame */
    WeftDevice *device;          /* lent images are pinned for it */
    WeftWarn warn;
    /* This is asked while a listening URL waits for a connection or a named pipe for its reader,
     * and once such a pipe has taken nothing for five seconds. Standard output is waited for. */
    WeftStop stop;
    void *user;
    double pixel_aspect; /* of a video: a pixel's width over its height; 1 by default */
    /* If true, and the encoder takes frames from the memory of `device`, as NVENC does from CUDA's,
     * lent frames lie in that memory. Writing any other frame then uses the device to copy it. */
    bool lends_on_device;
    /* The time in `metadata` of the first frame. Dates and timecodes are moved by it. */
    double metadata_start;
    /* Options of FFmpeg's muxer or protocol: "KEY=VALUE" each, and then NULL. */
    const char *const *format_options;
    /* Turns ambisonic sound. It is a 3x3 rotation, row by row, from a direction in the input to the
     * same one in the output. The axes point to the front, to the left and up. */
    const double *sound_rotation;
    /* The frames are converted to this profile: "srgb", "p3" or an ICC file's name. A still carries
     * it, and a video its H.273 codes; one that has none is refused for a video, and any is for a
     * file of floats. By default the frames stay as they are, with the profile of `metadata`. */
    const char *profile;
    /* A TIFF stores frames of radiance as floats, unless it has a `format` or JPEG compression. By
     * default they are tone-mapped. */
    bool keeps_radiance;
    uint64_t sound_flags; /* any of WeftSoundFlag */
    /* The angles of `view` are in the same level world as those of the view of `metadata`. The tag
     * then has them as its pose, and keeps that file's heading and initial view. */
    bool keeps_pose;
    bool pyramid;      /* A TIFF is tiled, and has ever smaller copies after the picture. */
    const char *title; /* By default it is that of `metadata`. */
} WeftWriterParams;

WEFT_API void weft_writer_defaults(WeftWriterParams *params, size_t size);

/* Whether an output of this name holds only one picture. */
WEFT_API bool weft_writer_is_still(const char *name);

/* Whether it is a video file or a stream, as opposed to stills or headerless frames. */
WEFT_API bool weft_writer_is_video(const char *name);

/* Whether an output of this name, or one of its numbered pictures, would replace a file that the
 * reader reads: its own, a chapter, or a numbered picture. */
WEFT_API bool weft_writer_would_replace(const char *name, const WeftReader *reader);

/* Fails as weft_writer_open would for any frames: if the file cannot be created, or its type, its
 * codec or an option is wrong. Call it before long work. It leaves no file, and opens no pipe or
 * connection. */
WEFT_API WeftStatus weft_writer_check(const char *name, const WeftWriterParams *params,
                                      WeftError *error);

/* Changes the format and colour of `picture` to what would be stored for such frames. Frames that
 * are made that way need no conversion, except to a `profile`, for which it gives the best form. An
 * .exr or .hdr asks for WEFT_TRANSFER_RADIANCE, and any other output for a transfer that is not.
 * Creates nothing. */
WEFT_API WeftStatus weft_writer_choose_format(const char *name, const WeftWriterParams *params,
                                              WeftImage *picture, WeftError *error);

/* The file type follows the extension, in either case. ".raw", ".yuv" and "-", standard output,
 * are headerless frames; "shot%04d.png" is numbered pictures, from 0; a URL is a live stream.
 * "NAME.dzi" is Deep Zoom, whose tiles go into the folder "NAME_files".
 * `picture` gives the format, size and colour of the frames to come.
 *
 * A file is written under a temporary name, so an older one is untouched until the finish. That of
 * a video is "NAME.partial.EXT", or "NAME.partial-2.EXT" and so on if that is taken. If the process
 * dies, it plays up to about the last two seconds. */
WEFT_API WeftStatus weft_writer_open(const char *name, const WeftImage *picture,
                                     const WeftWriterParams *params, WeftWriter **writer,
                                     WeftError *error);

/* Lends memory for a frame, which is then written without a copy. It is host memory unless
 * `lends_on_device` says otherwise. Up to four may be out at once; writing one gives it back. */
WEFT_API WeftStatus weft_writer_lend(WeftWriter *writer, WeftImage *frame, WeftError *error);

/* Adds a frame in host memory, or in the kind of memory that the writer lends. Frames are encoded
 * on a thread, behind a short queue, so a failure may show only in a later call. */
WEFT_API WeftStatus weft_writer_write(WeftWriter *writer, const WeftImage *frame, WeftError *error);

/* Adds the next rows of a still, from the top down, in place of weft_writer_write, and gives the
 * same file. `rows` has the picture's format and width, and lies in host memory. They are copied
 * into a queue, which is waited for while it is full, and are encoded on other threads. So a
 * failure may show only in a later call. weft_writer_finish fails if rows are missing.
 *
 * If the writer takes rows, it needs at most about 48 MB and this many rows as they are stored: 32
 * for JPEG, PNG, TIFF and PNM, 128 for OpenEXR, 256 for Radiance, 512 for a pyramid, and 1024 for
 * Deep Zoom. Otherwise it gathers the whole picture. It also does so for radiance that it has to
 * tone-map, and for 4:2:0, whose rows come in pairs; weft_writer_choose_format avoids both.
 *
 * Radiance and Deep Zoom lower libvips's process-wide concurrency to 7, as its buffers grow with
 * it. */
WEFT_API WeftStatus weft_writer_write_rows(WeftWriter *writer, const WeftImage *rows,
                                           WeftError *error);

/* Whether such rows are encoded as they come, so that the picture is never held whole. It may then
 * have more than WEFT_MAX_PIXELS. `params` may be NULL. */
WEFT_API bool weft_writer_takes_rows(const char *name, const WeftWriterParams *params);

/* Waits until the frames so far are encoded: the counterpart of weft_timeline_settle. */
WEFT_API void weft_writer_settle(WeftWriter *writer);

/* Lets the time of `count` frames pass before the next one, so that a video stays in sync with its
 * sound and the clock. Other outputs have no time, and ignore this. */
WEFT_API void weft_writer_skip(WeftWriter *writer, int64_t count);

/* Replaces `sound_rotation` from the next frame on. The sound passes smoothly from each frame's
 * rotation to the next one's. It does nothing unless the writer has WEFT_SOUND_MOVES. */
WEFT_API void weft_writer_turn_sound(WeftWriter *writer, const double rotation[9]);

/* Completes the file and gives it its name. */
WEFT_API WeftStatus weft_writer_finish(WeftWriter *writer, WeftError *error);

/* After a failure, the writer's or any other: completes what a video has so far, and keeps it
 * under its partial name. Returns that name, valid until the close, or NULL if nothing was kept. */
WEFT_API const char *weft_writer_salvage(WeftWriter *writer);

/* Removes a file that was neither finished nor salvaged. NULL is fine. */
WEFT_API void weft_writer_close(WeftWriter *writer);

#endif

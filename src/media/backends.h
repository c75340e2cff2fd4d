/* These functions need an optional library. A build that lacks it links without_*.c instead. */
#ifndef WEFT_MEDIA_BACKENDS_H
#define WEFT_MEDIA_BACKENDS_H

#include "media/file_type.h"
#include "media/sink.h"
#include "media/source.h"
#include "media/tag_origin.h"

/* ---- Stills that need no library ---- */

WeftStatus pnm_open(Source *source, WeftError *error);
WeftStatus pnm_encode(const WeftImage *picture, RowQueue *rows, OutputFile *file, WeftError *error);

/* A JPEG's segment holds under 64 KiB. These limits of a source's tags leave room for headers and
 * for the panorama's own tags. */
enum { JPEG_XMP_BYTES = 58000, JPEG_IPTC_BYTES = 65000 };

/* Warns of the tags and the colour that a still's file will not hold. Call it once for a sink. */
void still_warn_of_losses(const Sink *sink);

/* ---- libvips ---- */

void still_set_verbose(bool verbose);
WeftStatus stills_start(WeftError *error);
WeftStatus still_open(Source *source, FileType type, WeftError *error);
WeftStatus float_open(Source *source, FileType type, WeftError *error);

/* This owns what a still's or a camera raw file's tags point to. */
typedef struct StillTags StillTags;

/* These are the tags that LibRaw has found in a file. Its texts may be in any encoding. */
typedef struct RawTags {
    Blob xmp;
    const char *make, *model, *artist, *description, *date;
    double latitude, longitude, altitude;
} RawTags;

/* Fills in the source's tags from its file, and from `found` where that has more. Free the result
 * even if this fails. */
WeftStatus still_tags_of_raw(Source *source, const RawTags *found, StillTags **tags,
                             WeftError *error);
void still_tags_free(StillTags *tags);

/* Keeps a video's XMP packet in its source, and adds what that says to `list`. */
WeftStatus video_xmp_read(Source *source, const char *packet, Metadata *list, WeftError *error);

/* Returns the origin's XMP packet with its dates moved, for free, or NULL if memory ran out. */
char *video_xmp_compose(const TagOrigin *origin);

/* Makes those readers that can be converted give their pictures in one colour space. */
WeftStatus recolor_readers(WeftReader *const *readers, int count, WeftError *error);

/* Makes a still give its picture in the colour space of another. `is_exact` tells whether all of
 * its colours can be kept. */
WeftStatus recolor_like(Source *source, const Source *model, bool *is_exact, WeftError *error);
void recolor_detach(Source *source);

/* Checks a profile that a writer is given, and finds its codes, which are 0 if it has none. */
WeftStatus output_profile_codes(const char *profile, WeftColor *codes, WeftError *error);

/* Returns the input's profile if that is the space of the sink's picture, or else an empty one. */
Blob output_profile_of_input(const Sink *sink);

/* Prepares to convert frames like the sink's picture to the profile of its parameters, and changes
 * that picture to what they become. Detach it even if this fails. */
WeftStatus output_profile_attach(Sink *sink, WeftError *error);

/* Converts a frame or some rows, or leaves `result` alone if they need no conversion. Release it
 * even if this fails. */
WeftStatus output_profile_apply(const Sink *sink, const WeftImage *image, Frame **result,
                                WeftError *error);
void output_profile_detach(Sink *sink);

/* Encodes a still of a type that needs the whole picture. `image` must have the sink's format, and
 * be tightly packed. */
WeftStatus still_encode(const Sink *sink, const WeftImage *image, OutputFile *file,
                        WeftError *error);

/* Encodes a JPEG, a PNG or a TIFF from rows in the sink's format. */
WeftStatus still_encode_rows(const Sink *sink, RowQueue *rows, OutputFile *file, WeftError *error);

/* Does the same for a Radiance or an OpenEXR file. */
WeftStatus float_encode(const Sink *sink, RowQueue *rows, OutputFile *file, WeftError *error);

/* Fails if the folder for the tiles of this .dzi exists, and holds anything but tiles. */
WeftStatus deep_zoom_check(const char *name, WeftError *error);
WeftStatus deep_zoom_open(Sink *sink, WeftError *error);

/* A browser keeps what it shows of a page in the GPU's memory, so a page has this limit. */
enum { PAGE_MAX_PIXELS = 1 << 27 };

/* Fails if a web page cannot show the sink's view. */
WeftStatus page_check_view(const Sink *sink, WeftError *error);
WeftStatus page_encode(const Sink *sink, RowQueue *rows, OutputFile *file, WeftError *error);

/* ---- FFmpeg ---- */

void ffmpeg_set_verbose(bool verbose);

/* Opens a video, a stream, or a still that libvips cannot read. */
WeftStatus video_open(Source *source, WeftError *error);

/* A sample of a track of timed data. Its time counts from the video's first frame. */
typedef struct DataPacket {
    Blob bytes;
    double time, duration;
} DataPacket;

/* The packet lasts only for the call. Returns whether further ones are wanted. */
typedef bool PacketVisitor(void *context, const DataPacket *packet);

/* Visits the packets of an MP4's first track of this format, such as "gpmd", and reads no other
 * track. Returns false if some are damaged or missing. */
bool data_track_read(const char *path, const char *format, PacketVisitor *visit, void *context);

WeftStatus video_choose_format(const char *name, const WeftWriterParams *params, WeftImage *picture,
                               WeftError *error);

/* Does the part of weft_writer_check that is particular to video, with a stand-in picture. */
WeftStatus video_check(const char *name, const WeftWriterParams *params, const WeftImage *picture,
                       WeftError *error);

/* `given` describes the frames as they are before any conversion. */
WeftStatus video_sink_open(Sink *sink, const WeftImage *given, WeftError *error);

#endif

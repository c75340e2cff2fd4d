/* Writes a baseline JPEG with libjpeg, row by row. Optimised Huffman tables or progressive scans
 * would make it hold the coefficients of the whole picture. */
#include "media/stills/encoders.h"

#include <setjmp.h>
#include <stdio.h>

/* These need stdio.h before them. */
#include <jerror.h>
#include <jpeglib.h>

typedef struct Jpeg {
    struct jpeg_compress_struct codec;
    struct jpeg_error_mgr errors;
    struct jpeg_destination_mgr destination;
    jmp_buf escape;
    OutputFile *file;
    WeftError failure;
    Arena *arena;
    JOCTET buffer[1 << 16];
    JSAMPLE row[];
} Jpeg;

static void fail(j_common_ptr codec) {
    Jpeg *jpeg = codec->client_data;
    char message[JMSG_LENGTH_MAX];
    codec->err->format_message(codec, message);
    error_set(&jpeg->failure,
              codec->err->msg_code == JERR_OUT_OF_MEMORY ? WEFT_ERROR_MEMORY
                                                         : WEFT_ERROR_UNSUPPORTED,
              "%s: cannot encode it: %s", jpeg->file->name, message);
    longjmp(jpeg->escape, 1);
}

static void ignore_message(j_common_ptr codec) {
    (void)codec;
}

static void start_buffer(j_compress_ptr codec) {
    Jpeg *jpeg = codec->client_data;
    jpeg->destination.next_output_byte = jpeg->buffer;
    jpeg->destination.free_in_buffer = sizeof jpeg->buffer;
}

static void write_buffer(Jpeg *jpeg, size_t bytes) {
    if (output_file_write(jpeg->file, jpeg->buffer, bytes, &jpeg->failure))
        longjmp(jpeg->escape, 1);
    start_buffer(&jpeg->codec);
}

static boolean write_full_buffer(j_compress_ptr codec) {
    Jpeg *jpeg = codec->client_data;
    write_buffer(jpeg, sizeof jpeg->buffer);
    return TRUE;
}

static void write_last_buffer(j_compress_ptr codec) {
    Jpeg *jpeg = codec->client_data;
    write_buffer(jpeg, sizeof jpeg->buffer - jpeg->destination.free_in_buffer);
}

static void write_segment(Jpeg *jpeg, int marker, Blob prefix, Blob body) {
    if (!body.bytes)
        return;
    GByteArray *segment = arena_bytes(jpeg->arena);
    bytes_add(segment, prefix);
    bytes_add(segment, body);
    jpeg_write_marker(&jpeg->codec, marker, segment->data, segment->len);
}

static void write_tags(Jpeg *jpeg, const TagSet *tags) {
    enum { SEGMENT_BYTES = 65533 };
    write_segment(jpeg, JPEG_APP0 + 1, JPEG_EXIF, tags->exif);
    write_segment(jpeg, JPEG_APP0 + 1, JPEG_XMP, tags->xmp);
    if (tags->icc.bytes)
        jpeg_write_icc_profile(&jpeg->codec, tags->icc.data, (unsigned)tags->icc.bytes);
    if (tags->iptc.bytes)
        write_segment(jpeg, JPEG_APP0 + 13, JPEG_PHOTOSHOP, iptc_resource(tags->iptc, jpeg->arena));
    for (Blob text = tags->comment; text.bytes; text = blob_from(text, SEGMENT_BYTES))
        write_segment(jpeg, JPEG_COM, BLOB(""), blob_part(text, 0, MIN(text.bytes, SEGMENT_BYTES)));
}

static void configure(Jpeg *jpeg, const Encoding *encoding) {
    const Sink *sink = encoding->sink;
    j_compress_ptr codec = &jpeg->codec;
    jpeg->destination = (struct jpeg_destination_mgr){.init_destination = start_buffer,
                                                      .empty_output_buffer = write_full_buffer,
                                                      .term_destination = write_last_buffer};
    codec->dest = &jpeg->destination;
    codec->image_width = (JDIMENSION)sink->picture.width;
    codec->image_height = (JDIMENSION)sink->picture.height;
    codec->input_components = weft_format_info(sink->picture.format)->component_count;
    codec->in_color_space = codec->input_components == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(codec);
    jpeg_set_quality(codec, sink->params.quality, TRUE);
    if (sink->params.quality >= FULL_CHROMA_QUALITY)
        codec->comp_info[0].h_samp_factor = codec->comp_info[0].v_samp_factor = 1;
    /* JFIF and EXIF each ask to come first. */
    codec->write_JFIF_header = !encoding->tags.exif.bytes;
    codec->density_unit = 1;
    codec->X_density = codec->Y_density = PIXELS_AN_INCH;
}

static void compress_rows(Jpeg *jpeg, const Encoding *encoding) {
    if (setjmp(jpeg->escape))
        return;
    jpeg_create_compress(&jpeg->codec);
    configure(jpeg, encoding);
    jpeg_start_compress(&jpeg->codec, TRUE);
    write_tags(jpeg, &encoding->tags);
    for (int y = 0; y < encoding->sink->picture.height; y++) {
        if (row_queue_read(encoding->rows, y, 1, jpeg->row, &jpeg->failure))
            return;
        jpeg_write_scanlines(&jpeg->codec, &(JSAMPROW){jpeg->row}, 1);
    }
    jpeg_finish_compress(&jpeg->codec);
}

WeftStatus jpeg_encode(const Encoding *encoding, OutputFile *file, WeftError *error) {
    g_autofree Jpeg *jpeg =
        g_try_malloc0(sizeof *jpeg + weft_image_row_bytes(&encoding->sink->picture, 0));
    if (!jpeg)
        return FAIL_MEMORY(error);
    g_autoptr(GPtrArray) arena = arena_new();
    jpeg->arena = arena;
    jpeg->file = file;
    jpeg->codec.client_data = jpeg;
    jpeg->codec.err = jpeg_std_error(&jpeg->errors);
    jpeg->errors.error_exit = fail;
    jpeg->errors.output_message = ignore_message;
    compress_rows(jpeg, encoding);
    jpeg_destroy_compress(&jpeg->codec);
    return report_stored(&jpeg->failure, error);
}

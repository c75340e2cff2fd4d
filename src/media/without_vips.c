/* This file is linked in place of stills/ when libvips is missing. */
#include "media/backends.h"
#include "media/report.h"

void still_set_verbose(bool verbose) {
    (void)verbose;
}

WeftStatus stills_start(WeftError *error) {
    (void)error;
    return WEFT_OK;
}

WeftStatus still_open(Source *source, FileType type, WeftError *error) {
    (void)type;
    return FAIL_WITHOUT(error, source->info.name, "libvips", "stills");
}

WeftStatus still_tags_of_raw(Source *source, const RawTags *found, StillTags **tags,
                             WeftError *error) {
    (void)source, (void)found, (void)error;
    *tags = NULL;
    return WEFT_OK;
}

void still_tags_free(StillTags *tags) {
    (void)tags;
}

WeftStatus video_xmp_read(Source *source, const char *packet, Metadata *list, WeftError *error) {
    (void)packet, (void)list, (void)error;
    source->left_out = "XMP";
    return WEFT_OK;
}

char *video_xmp_compose(const TagOrigin *origin) {
    (void)origin;
    return strdup("");
}

/* No source of this build has an ICC profile, so there is nothing to convert. */
WeftStatus recolor_readers(WeftReader *const *readers, int count, WeftError *error) {
    (void)readers, (void)count, (void)error;
    return WEFT_OK;
}

WeftStatus recolor_like(Source *source, const Source *model, bool *is_exact, WeftError *error) {
    (void)source, (void)model, (void)error;
    *is_exact = true;
    return WEFT_OK;
}

void recolor_detach(Source *source) {
    (void)source;
}

WeftStatus output_profile_codes(const char *profile, WeftColor *codes, WeftError *error) {
    (void)codes;
    return FAIL_WITHOUT(error, profile, "libvips", "profiles");
}

WeftStatus output_profile_attach(Sink *sink, WeftError *error) {
    return output_profile_codes(sink->params.profile, NULL, error);
}

WeftStatus output_profile_apply(const Sink *sink, const WeftImage *image, Frame **result,
                                WeftError *error) {
    (void)sink, (void)image, (void)result, (void)error;
    return WEFT_OK;
}

void output_profile_detach(Sink *sink) {
    (void)sink;
}

WeftStatus still_encode(const Sink *sink, const WeftImage *image, OutputFile *file,
                        WeftError *error) {
    (void)image, (void)file;
    return FAIL_WITHOUT(error, sink->name, "libvips", "stills");
}

WeftStatus float_open(Source *source, FileType type, WeftError *error) {
    return still_open(source, type, error);
}

WeftStatus still_encode_rows(const Sink *sink, RowQueue *rows, OutputFile *file, WeftError *error) {
    return still_encode(sink, &rows->ring, file, error);
}

WeftStatus float_encode(const Sink *sink, RowQueue *rows, OutputFile *file, WeftError *error) {
    return still_encode_rows(sink, rows, file, error);
}

WeftStatus deep_zoom_check(const char *name, WeftError *error) {
    return FAIL_WITHOUT(error, name, "libvips", "stills");
}

WeftStatus deep_zoom_open(Sink *sink, WeftError *error) {
    return deep_zoom_check(sink->name, error);
}

WeftStatus page_check_view(const Sink *sink, WeftError *error) {
    return FAIL_WITHOUT(error, sink->name, "libvips", "web pages");
}

WeftStatus page_encode(const Sink *sink, RowQueue *rows, OutputFile *file, WeftError *error) {
    (void)rows, (void)file;
    return page_check_view(sink, error);
}

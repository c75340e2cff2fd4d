#include "media/video/spherical.h"

#include "media/names.h"
#include "media/sphere.h"

#include <libavutil/spherical.h>

static bool read_layout(const AVSphericalMapping *tags, const WeftImage *picture, WeftView *view) {
    if (tags->projection == AV_SPHERICAL_CUBEMAP) {
        weft_view_defaults(view, sizeof *view);
        view->projection = WEFT_PROJECTION_CUBEMAP;
        view->width = picture->width;
        view->height = picture->height;
        return !weft_view_check(view, NULL);
    }
    const double across = 1 - ((double)tags->bound_left + tags->bound_right) / 0x1p32;
    const double down = 1 - ((double)tags->bound_top + tags->bound_bottom) / 0x1p32;
    if (tags->projection > AV_SPHERICAL_EQUIRECTANGULAR_TILE ||
        picture->width > across * WEFT_MAX_CANVAS_SIDE ||
        picture->height > down * WEFT_MAX_CANVAS_SIDE)
        return false;
    const double width = picture->width / across, height = picture->height / down;
    const SphereCrop crop = {(int)lround(width),
                             (int)lround(height),
                             (int)lround(width * tags->bound_left / 0x1p32),
                             (int)lround(height * tags->bound_top / 0x1p32),
                             picture->width,
                             picture->height};
    return sphere_crop_to_view(&crop, view);
}

bool spherical_read(const AVStream *stream, const WeftImage *picture, WeftView *view,
                    SphereBearings *bearings) {
    const AVSphericalMapping *tags = stream_side_data(stream, AV_PKT_DATA_SPHERICAL).data;
    if (!tags || !read_layout(tags, picture, view))
        return false;
    sphere_tilt_view(view, tags->pitch / 0x1p16, tags->roll / 0x1p16);
    bearings->yaw = tags->yaw / 0x1p16;
    return true;
}

static uint32_t fraction(int crop, int whole) {
    return (uint32_t)(((uint64_t)crop << 32) / (uint64_t)whole);
}

enum { XML_BYTES = 1536 };

/* Writes version 1 of the tags, which older players and editors read. It knows only equirectangular
 * pictures, and this returns false for any other. */
static bool make_xml(const Sink *sink, char xml[XML_BYTES]) {
    SphereCrop crop;
    if (!sink->params.view ||
        !sphere_crop_of_view(sink->params.view, sink->picture.width, sink->picture.height, &crop) ||
        (sink->params.metadata && weft_reader_info(sink->params.metadata)->stereo))
        return false;
#define ELEMENT(name, value) "<GSpherical:" name ">" value "</GSpherical:" name ">"
    // clang-format off
    snprintf(xml, XML_BYTES,
             "<?xml version=\"1.0\"?><rdf:SphericalVideo"
             " xmlns:rdf=\"http://www.w3.org/1999/02/22-rdf-syntax-ns#\""
             " xmlns:GSpherical=\"http://ns.google.com/videos/1.0/spherical/\">"
             ELEMENT("Spherical", "true")
             ELEMENT("Stitched", "true")
             ELEMENT("StitchingSoftware", "weft")
             ELEMENT("ProjectionType", "equirectangular")
             ELEMENT("FullPanoWidthPixels", "%d")
             ELEMENT("FullPanoHeightPixels", "%d")
             ELEMENT("CroppedAreaImageWidthPixels", "%d")
             ELEMENT("CroppedAreaImageHeightPixels", "%d")
             ELEMENT("CroppedAreaLeftPixels", "%d")
             ELEMENT("CroppedAreaTopPixels", "%d")
             "</rdf:SphericalVideo>",
             crop.full_width, crop.full_height, crop.width, crop.height, crop.left, crop.top);
    // clang-format on
#undef ELEMENT
    return true;
}

int spherical_write(AVStream *stream, const Sink *sink, const AVOutputFormat *container) {
    const WeftView *view = sink->params.view;
    SphereCrop crop;
    if (view && view->projection == WEFT_PROJECTION_EAC)
        SINK_WARN(sink, "there is no tag for eac, so a player has to be told; cubemap has one");
    if (!view || (view->projection != WEFT_PROJECTION_CUBEMAP &&
                  !sphere_crop_of_view(view, sink->picture.width, sink->picture.height, &crop)))
        return 0;
    const bool is_matroska = word_in_list(container->name, "matroska webm");
    if (!is_matroska && !container_is_mp4(container) && !name_is_url(sink->name))
        SINK_WARN(sink, "this file type cannot hold the tag that makes players show a sphere; try "
                        "an .mp4 or .mkv");
    char xml[XML_BYTES];
    if (is_matroska && make_xml(sink, xml) &&
        av_dict_set(&stream->metadata, "spherical-video", xml, 0) < 0)
        return AVERROR(ENOMEM);
    size_t bytes;
    AVSphericalMapping *tags = av_spherical_alloc(&bytes);
    if (!tags)
        return AVERROR(ENOMEM);
    sphere_warn_of_losses(sink, true);
    const SpherePose pose = sphere_pose_of_sink(sink);
    tags->yaw = (int32_t)lround(pose.bearings.yaw * 0x1p16);
    tags->pitch = (int32_t)lround(pose.pitch * 0x1p16);
    tags->roll = (int32_t)lround(pose.roll * 0x1p16);
    tags->projection = AV_SPHERICAL_CUBEMAP;
    if (view->projection != WEFT_PROJECTION_CUBEMAP) {
        const bool is_whole = crop.width == crop.full_width && crop.height == crop.full_height;
        tags->projection =
            is_whole ? AV_SPHERICAL_EQUIRECTANGULAR : AV_SPHERICAL_EQUIRECTANGULAR_TILE;
        tags->bound_left = fraction(crop.left, crop.full_width);
        tags->bound_right = fraction(crop.full_width - crop.left - crop.width, crop.full_width);
        tags->bound_top = fraction(crop.top, crop.full_height);
        tags->bound_bottom = fraction(crop.full_height - crop.top - crop.height, crop.full_height);
    }
    return stream_add_side_data(stream, AV_PKT_DATA_SPHERICAL, tags, bytes);
}

static void write_sv3d(const AVSphericalMapping *tags, AVIOContext *bytes) {
    const int64_t sv3d = box_start(bytes, "sv3d"), header = box_start(bytes, "svhd");
    avio_wb32(bytes, 0);
    avio_put_str(bytes, "weft");
    box_end(bytes, header);
    const int64_t projection = box_start(bytes, "proj"), pose = box_start(bytes, "prhd");
    const int32_t angles[] = {0, tags->yaw, tags->pitch, tags->roll};
    for (int word = 0; word < 4; word++)
        avio_wb32(bytes, (uint32_t)angles[word]);
    box_end(bytes, pose);
    /* A cube map has a layout and a padding in place of the bounds, and both are 0. */
    const bool is_cube = tags->projection == AV_SPHERICAL_CUBEMAP;
    const int64_t layout = box_start(bytes, is_cube ? "cbmp" : "equi");
    const uint32_t words[] = {0, tags->bound_top, tags->bound_bottom, tags->bound_left,
                              tags->bound_right};
    for (int word = 0; word < (is_cube ? 3 : 5); word++)
        avio_wb32(bytes, words[word]);
    box_end(bytes, layout);
    box_end(bytes, projection);
    box_end(bytes, sv3d);
}

void spherical_add_boxes(Moov *moov, const AVFormatContext *format, const Sink *sink) {
    static const uint8_t version_1[] = {0xff, 0xcc, 0x82, 0x63, 0xf8, 0x55, 0x4a, 0x93,
                                        0x88, 0x14, 0x58, 0x7a, 0x02, 0x52, 0x1f, 0xdd};
    const AVSphericalMapping *tags =
        stream_side_data(format->streams[0], AV_PKT_DATA_SPHERICAL).data;
    if (tags && strcmp(format->oformat->name, "mp4") != 0) {
        write_sv3d(tags, moov->addition);
        moov_insert(moov, BOX_IN_VIDEO_ENTRY, 0);
    }
    char xml[XML_BYTES];
    if (!make_xml(sink, xml))
        return;
    const int64_t box = box_start(moov->addition, "uuid");
    avio_write(moov->addition, version_1, sizeof version_1);
    avio_write(moov->addition, (const uint8_t *)xml, (int)strlen(xml));
    box_end(moov->addition, box);
    moov_insert(moov, BOX_IN_TRACK, 0);
}

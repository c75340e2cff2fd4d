/* Parses XMP, and reads what it says of a picture. */
#include "base/util.h"
#include "media/names.h"
#include "media/stills/xmp.h"

#include <libxml/parser.h>
#include <math.h>
#include <pthread.h>

bool xmp_node_is(const xmlNode *node, const char *space, const char *name) {
    const xmlNs *own = node->type == XML_ELEMENT_NODE     ? node->ns
                       : node->type == XML_ATTRIBUTE_NODE ? ((const xmlAttr *)node)->ns
                                                          : NULL;
    return own && own->href && g_str_has_prefix((const char *)own->href, space) &&
           (!name || !strcmp((const char *)node->name, name));
}

static void add_property(Xmp *xmp, xmlNode *node) {
    if (xmp_node_is(node, "", NULL) && !xmp_node_is(node, XMP_RDF, NULL) &&
        !xmp_node_is(node, (const char *)XML_XML_NAMESPACE, NULL))
        g_ptr_array_add(xmp->properties, node);
}

/* Returns false if the document has no RDF, which is its root or a child of that. */
static bool add_properties(Xmp *xmp, const xmlDoc *document) {
    /* XMP has no document type, and the entities of one could expand without end. */
    const xmlNode *rdf = document && !document->intSubset ? xmlDocGetRootElement(document) : NULL;
    if (rdf && !xmp_node_is(rdf, XMP_RDF, "RDF"))
        for (rdf = rdf->children; rdf && !xmp_node_is(rdf, XMP_RDF, "RDF");)
            rdf = rdf->next;
    for (const xmlNode *group = rdf ? rdf->children : NULL; group; group = group->next) {
        if (!xmp_node_is(group, XMP_RDF, "Description"))
            continue;
        for (xmlAttr *attribute = group->properties; attribute; attribute = attribute->next)
            add_property(xmp, (xmlNode *)attribute);
        for (xmlNode *element = group->children; element; element = element->next)
            add_property(xmp, element);
    }
    return rdf;
}

static xmlDoc *parse_packet(Blob packet) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, xmlInitParser);
    g_autofree char *text = text_to_utf8(packet);
    const char *start = strchr(text, '<');
    return start ? xmlReadDoc((const xmlChar *)start, NULL, "UTF-8",
                              XML_PARSE_RECOVER | XML_PARSE_NONET | XML_PARSE_NOERROR |
                                  XML_PARSE_NOWARNING | XML_PARSE_NOBLANKS)
                 : NULL;
}

Xmp *xmp_parse(Blob packet, Blob more) {
    Xmp *xmp = g_new(Xmp, 1);
    *xmp = (Xmp){{parse_packet(packet), parse_packet(more)}, g_ptr_array_new()};
    if (!add_properties(xmp, xmp->documents[0])) {
        xmp_free(xmp);
        return NULL;
    }
    add_properties(xmp, xmp->documents[1]);
    return xmp;
}

void xmp_free(Xmp *xmp) {
    xmlFreeDoc(xmp->documents[0]);
    xmlFreeDoc(xmp->documents[1]);
    g_ptr_array_unref(xmp->properties);
    g_free(xmp);
}

const xmlNode *xmp_find(const Xmp *xmp, const char *space, const char *name) {
    for (guint index = 0; xmp && index < xmp->properties->len; index++)
        if (xmp_node_is(xmp->properties->pdata[index], space, name))
            return xmp->properties->pdata[index];
    return NULL;
}

/* Returns a property's text for g_free, which is empty if it is missing. A list gives its first
 * item. */
static char *find_text(const Xmp *xmp, const char *space, const char *name) {
    const xmlNode *node = xmp_find(xmp, space, name);
    while (node && node->type == XML_ELEMENT_NODE && xmlFirstElementChild((xmlNode *)node))
        node = xmlFirstElementChild((xmlNode *)node);
    xmlChar *content = node ? xmlNodeGetContent(node) : NULL;
    char *text = text_to_utf8((Blob){content, (size_t)xmlStrlen(content)});
    xmlFree(content);
    return text;
}

static double find_pixels(const Xmp *xmp, const char *name, double absent) {
    g_autofree char *text = find_text(xmp, XMP_GPANO, name);
    return g_ascii_isdigit(*text) ? fmin(g_ascii_strtod(text, NULL), 1e9) : absent;
}

static int to_pixels(double value) {
    return (int)lround(MIN(value, 2.0 * WEFT_MAX_CANVAS_SIDE));
}

bool xmp_read_crop(const Xmp *xmp, int width, int height, SphereCrop *crop) {
    g_autofree char *projection = find_text(xmp, XMP_GPANO, "ProjectionType");
    if (g_ascii_strcasecmp(projection, "equirectangular"))
        return false;
    /* Programs that resize a picture often leave its tags as they were, so they are scaled to
     * fit. */
    const double tagged_width = find_pixels(xmp, "CroppedAreaImageWidthPixels", width);
    const double tagged_height = find_pixels(xmp, "CroppedAreaImageHeightPixels", height);
    const double scale_x = width / MAX(tagged_width, 1), scale_y = height / MAX(tagged_height, 1);
    *crop =
        (SphereCrop){to_pixels(find_pixels(xmp, "FullPanoWidthPixels", tagged_width) * scale_x),
                     to_pixels(find_pixels(xmp, "FullPanoHeightPixels", tagged_height) * scale_y),
                     to_pixels(find_pixels(xmp, "CroppedAreaLeftPixels", 0) * scale_x),
                     to_pixels(find_pixels(xmp, "CroppedAreaTopPixels", 0) * scale_y),
                     width,
                     height};
    return true;
}

void xmp_read_tilt(const Xmp *xmp, WeftView *view) {
    g_autofree char *pitch = find_text(xmp, XMP_GPANO, "PosePitchDegrees");
    g_autofree char *roll = find_text(xmp, XMP_GPANO, "PoseRollDegrees");
    sphere_tilt_view(view, g_ascii_strtod(pitch, NULL), g_ascii_strtod(roll, NULL));
}

const char *const xmp_initial_names[] = {"InitialViewHeadingDegrees", "InitialViewPitchDegrees",
                                         "InitialViewRollDegrees", "InitialHorizontalFOVDegrees",
                                         "InitialCameraDolly"};

static bool find_angle(const Xmp *xmp, const char *name, double *angle) {
    g_autofree char *text = find_text(xmp, XMP_GPANO, name);
    char *end;
    const double value = g_ascii_strtod(text, &end);
    const bool is_found = end != text && fabs(value) <= 360;
    *angle = is_found ? value : 0;
    return is_found;
}

void xmp_read_bearings(const Xmp *xmp, SphereBearings *bearings) {
    bearings->has_heading = find_angle(xmp, "PoseHeadingDegrees", &bearings->heading);
    for (int index = 0; index < SPHERE_INITIAL_VALUES; index++)
        bearings->has_initial[index] =
            find_angle(xmp, xmp_initial_names[index], &bearings->initial[index]);
}

bool xmp_is_stereo(const Xmp *xmp) {
    g_autofree char *mode = find_text(xmp, "http://ns.google.com/videos/", "StereoMode");
    /* Beside a depth map, the second picture is the photo before its background was blurred. */
    return (*mode && strcmp(mode, "mono") != 0) ||
           (xmp_find(xmp, XMP_GOOGLE_PHOTOS "1.0/image/", NULL) &&
            !xmp_find(xmp, XMP_GOOGLE_PHOTOS "1.0/depthmap/", NULL));
}

bool xmp_has_gain_map(const Xmp *xmp) {
    return xmp_find(xmp, XMP_GAIN_MAP, NULL);
}

/* A coordinate is degrees, minutes and perhaps seconds, with commas between them, and a letter. */
static double find_degrees(const Xmp *xmp, const char *name) {
    g_autofree char *text = find_text(xmp, XMP_EXIF, name);
    char *end;
    double degrees = g_ascii_strtod(text, &end);
    for (int parts = 60; *end == ',' && parts <= 3600; parts *= 60)
        degrees += g_ascii_strtod(end + 1, &end) / parts;
    return end == text ? NAN : *end == 'S' || *end == 'W' ? -degrees : degrees;
}

static double find_altitude(const Xmp *xmp) {
    g_autofree char *text = find_text(xmp, XMP_EXIF, "GPSAltitude");
    g_autofree char *side = find_text(xmp, XMP_EXIF, "GPSAltitudeRef");
    char *end;
    const double above = g_ascii_strtod(text, &end) * (*side == '1' ? -1 : 1);
    return end == text ? NAN : *end == '/' ? above / g_ascii_strtod(end + 1, NULL) : above;
}

static const char *const dates[][2] = {
    {XMP_EXIF, "DateTimeOriginal"}, {XMP_PHOTOSHOP, "DateCreated"}, {XMP_BASIC, "CreateDate"}};
static const char *const texts[][3] = {
    {XMP_TIFF, "Make", "make"},          {XMP_TIFF, "Model", "model"},
    {XMP_DC, "creator", "artist"},       {XMP_DC, "rights", "copyright"},
    {XMP_DC, "title", "title"},          {XMP_DC, "description", "description"},
    {XMP_EXIF, "UserComment", "comment"}};

bool xmp_is_date(const xmlNode *property) {
    for (int index = 0; index < COUNT_OF(dates); index++)
        if (xmp_node_is(property, dates[index][0], dates[index][1]))
            return true;
    return false;
}

bool xmp_is_listed(const xmlNode *property) {
    xmlNode *items =
        property->type == XML_ELEMENT_NODE ? xmlFirstElementChild((xmlNode *)property) : NULL;
    for (int index = 0; index < COUNT_OF(texts); index++)
        if (xmp_node_is(property, texts[index][0], texts[index][1]))
            return xmlChildElementCount(items) <= 1;
    return xmp_is_date(property) ||
           (xmp_node_is(property, XMP_EXIF, NULL) &&
            word_in_list((const char *)property->name,
                         "GPSLatitude GPSLongitude GPSAltitude GPSAltitudeRef GPSVersionID"));
}

WeftStatus xmp_list(const Xmp *xmp, Metadata *metadata, WeftError *error) {
    for (int index = 0; index < COUNT_OF(dates); index++) {
        g_autofree char *date = find_text(xmp, dates[index][0], dates[index][1]);
        TRY(tag_add_date(metadata, date, error));
    }
    for (int index = 0; index < COUNT_OF(texts); index++) {
        g_autofree char *text = find_text(xmp, texts[index][0], texts[index][1]);
        TRY(metadata_add(metadata, texts[index][2], text, error));
    }
    return tag_add_place(metadata, find_degrees(xmp, "GPSLatitude"),
                         find_degrees(xmp, "GPSLongitude"), find_altitude(xmp), error);
}

/* Writes XMP: the input's properties that stay true, and those of the panorama. */
#include "base/util.h"
#include "media/names.h"
#include "media/stills/xmp.h"

#include <math.h>

typedef struct Properties {
    const char *space; /* The start of a namespace. */
    const char *names; /* It is NULL for all of them. */
} Properties;

/* These describe the input's pixels, or data that only its file holds. */
static const Properties outdated[] = {
    /* Google's are panoramas, depth maps, second views, motion photos and their containers. */
    {XMP_GOOGLE_PHOTOS, NULL},
    {"http://ns.google.com/videos/", NULL},
    {XMP_GAIN_MAP, NULL},
    {"http://ns.apple.com/HDRGainMap/", NULL},
    {"http://ns.apple.com/pixeldatainfo/", NULL},
    {"http://ns.apple.com/depthData/", NULL},
    {"http://ns.adobe.com/xmp/note/", NULL},
    /* An editor would apply these settings and crops a second time. */
    {"http://ns.adobe.com/camera-raw", NULL},
    {"http://darktable.sf.net/", NULL},
    /* These mark faces and other regions. */
    {"http://www.metadataworkinggroup.com/schemas/regions/", NULL},
    {"http://ns.microsoft.com/photo/1.2/", NULL},
    {"http://iptc.org/std/Iptc4xmpExt/", "ImageRegion"},
    {"http://www.dji.com/drone-dji/",
     "DewarpData CalibratedFocalLength CalibratedOpticalCenterX CalibratedOpticalCenterY"},
    {XMP_BASIC, "Thumbnails DocumentID InstanceID"},
    {"http://ns.adobe.com/xmp/1.0/DynamicMedia/",
     "duration startTimecode altTimecode startTimeScale startTimeSampleSize Tracks markers "
     "videoFrameRate videoFrameSize videoFieldOrder videoPixelAspectRatio videoPixelDepth "
     "videoColorSpace videoAlphaMode videoCompressor audioSampleRate audioSampleType "
     "audioChannelType audioCompressor"},
    {XMP_DC, "format"},
    {XMP_PHOTOSHOP, "ColorMode ICCProfile LegacyIPTCDigest EmbeddedXMPDigest"},
    {XMP_TIFF, "ImageWidth ImageLength ImageHeight Orientation BitsPerSample Compression "
               "PhotometricInterpretation SamplesPerPixel PlanarConfiguration YCbCrSubSampling "
               "YCbCrPositioning YCbCrCoefficients ReferenceBlackWhite TransferFunction WhitePoint "
               "PrimaryChromaticities NativeDigest"},
    {XMP_EXIF, "PixelXDimension PixelYDimension FocalPlaneXResolution FocalPlaneYResolution "
               "ColorSpace ComponentsConfiguration CompressedBitsPerPixel SubjectArea "
               "SubjectLocation CFAPattern NativeDigest Orientation ImageWidth ImageLength"},
};

/* These tell only of the programs that have handled a file. */
static const Properties bookkeeping[] = {{XMP_BASIC "mm/", NULL},
                                         {XMP_BASIC, "CreatorTool ModifyDate MetadataDate"}};

static bool is_among(const xmlNode *property, const Properties *groups, int count) {
    for (const Properties *group = groups; group < groups + count; group++)
        if (xmp_node_is(property, group->space, NULL) &&
            (!group->names || word_in_list((const char *)property->name, group->names)))
            return true;
    return false;
}

static bool is_outdated(const xmlNode *property) {
    return is_among(property, outdated, COUNT_OF(outdated));
}

bool xmp_has_others(const Xmp *xmp) {
    for (guint index = 0; xmp && index < xmp->properties->len; index++) {
        const xmlNode *property = xmp->properties->pdata[index];
        if (!is_outdated(property) && !xmp_is_listed(property) &&
            !is_among(property, bookkeeping, COUNT_OF(bookkeeping)))
            return true;
    }
    return false;
}

static const xmlChar *xml(const char *text) {
    return (const xmlChar *)text;
}

/* Returns the RDF element of a new document. */
static xmlNode *new_packet(void) {
    xmlDoc *document = xmlNewDoc(xml("1.0"));
    /* Without this, libxml2 writes an attribute's accents as character references. */
    document->encoding = xmlStrdup(xml("UTF-8"));
    xmlNode *root = xmlNewDocNode(document, NULL, xml("xmpmeta"), NULL);
    xmlDocSetRootElement(document, root);
    xmlSetNs(root, xmlNewNs(root, xml("adobe:ns:meta/"), xml("x")));
    xmlNode *rdf = xmlNewChild(root, NULL, xml("RDF"), NULL);
    xmlSetNs(rdf, xmlNewNs(rdf, xml(XMP_RDF), xml("rdf")));
    return rdf;
}

static xmlNode *new_description(xmlNode *rdf) {
    xmlNode *description = xmlNewChild(rdf, rdf->ns, xml("Description"), NULL);
    xmlNewNsProp(description, rdf->ns, xml("about"), xml(""));
    return description;
}

/* Frees the document, and returns its text, which is empty if it says nothing. */
static Blob finish_packet(xmlNode *rdf, Arena *arena) {
    GByteArray *packet = arena_bytes(arena);
    xmlBuffer *text = xmlBufferCreate();
    if (rdf->children && xmlNodeDump(text, rdf->doc, rdf->parent, 0, 1) > 0) {
        bytes_add(packet, BLOB("<?xpacket begin=\"\xEF\xBB\xBF\" "
                               "id=\"W5M0MpCehiHzreSzNTczkc9d\"?>\n"));
        bytes_add(packet, (Blob){xmlBufferContent(text), (size_t)xmlBufferLength(text)});
        bytes_add(packet, BLOB("\n<?xpacket end=\"w\"?>"));
    }
    xmlBufferFree(text);
    xmlFreeDoc(rdf->doc);
    return blob_of(packet);
}

/* Copying into a new document leaves behind the namespaces that are no longer used. Some programs
 * recognise a panorama or a gain map by its namespace alone. */
static void copy_properties(xmlNode *rdf, const Xmp *xmp) {
    xmlNode *description = NULL;
    for (guint index = 0; xmp && index < xmp->properties->len; index++) {
        xmlNode *property = xmp->properties->pdata[index];
        if (is_outdated(property))
            continue;
        description = description ? description : new_description(rdf);
        if (property->type == XML_ELEMENT_NODE) {
            xmlAddChild(description, xmlDocCopyNode(property, rdf->doc, 1));
            continue;
        }
        const xmlNs *given = ((xmlAttr *)property)->ns;
        xmlNs *space = xmlSearchNsByHref(rdf->doc, description, given->href);
        /* Another description may have used the prefix for another namespace. */
        if (!space && xmlSearchNs(rdf->doc, description, given->prefix))
            description = new_description(rdf);
        xmlChar *value = xmlNodeGetContent(property);
        xmlSetNsProp(description, space ? space : xmlNewNs(description, given->href, given->prefix),
                     property->name, value);
        xmlFree(value);
    }
}

Blob xmp_keep_true(const Xmp *xmp, Arena *arena) {
    xmlNode *rdf = new_packet();
    copy_properties(rdf, xmp);
    return finish_packet(rdf, arena);
}

static int length_of(const void *property) {
    xmlNode *node = *(xmlNode *const *)property;
    xmlBuffer *text = xmlBufferCreate();
    const int length = xmlNodeDump(text, node->doc, node, 3, 1);
    xmlBufferFree(text);
    return length;
}

static int compare_lengths(const void *a, const void *b) {
    return length_of(a) - length_of(b);
}

static void drop_largest(Xmp *xmp, size_t bytes, size_t limit) {
    GPtrArray *properties = xmp->properties;
    g_ptr_array_sort(properties, compare_lengths);
    for (; properties->len && bytes > limit;
         g_ptr_array_set_size(properties, (int)properties->len - 1))
        bytes -= MIN((size_t)length_of(&properties->pdata[properties->len - 1]), bytes);
}

static void move_dates(const Xmp *xmp, double seconds) {
    for (guint index = 0; index < xmp->properties->len; index++) {
        xmlNode *property = xmp->properties->pdata[index];
        xmlChar *given = xmp_is_date(property) ? xmlNodeGetContent(property) : NULL;
        char text[DATE_TEXT_BYTES];
        Date date;
        if (date_parse((const char *)given, seconds, &date)) {
            date_format(&date, text);
            xmlNodeSetContent(property, xml(text));
        }
        xmlFree(given);
    }
}

static void add_text(xmlNode *rdf, const char *space, const char *prefix, const char *name,
                     const char *given, bool has_limit) {
    enum { MAX_LETTERS = 160 };
    /* XML cannot hold control characters, and a JPEG's XMP has little room. */
    g_autofree char *text = g_utf8_make_valid(given, -1);
    if (has_limit && g_utf8_strlen(text, -1) > MAX_LETTERS)
        *g_utf8_offset_to_pointer(text, MAX_LETTERS) = 0;
    for (char *at = text; *at; at++)
        *at = g_ascii_iscntrl(*at) ? ' ' : *at;
    xmlNode *description = new_description(rdf);
    xmlNode *property =
        xmlNewChild(description, xmlNewNs(description, xml(space), xml(prefix)), xml(name), NULL);
    xmlNode *choices = xmlNewChild(property, rdf->ns, xml("Alt"), NULL);
    xmlNodeSetLang(xmlNewTextChild(choices, rdf->ns, xml("li"), xml(text)), xml("x-default"));
}

static void add_number(xmlNode *description, xmlNs *space, const char *name, double value) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.10g", round(value * 1e6) / 1e6 + 0.0);
    xmlNewNsProp(description, space, xml(name), xml(digits));
}

static void add_pose(xmlNode *description, xmlNs *space, const SpherePose *pose) {
    const SphereBearings *bearings = &pose->bearings;
    if (bearings->has_heading)
        add_number(description, space, "PoseHeadingDegrees", bearings->heading);
    if (pose->pitch || pose->roll) {
        add_number(description, space, "PosePitchDegrees", pose->pitch);
        add_number(description, space, "PoseRollDegrees", pose->roll);
    }
    for (int index = 0; index < SPHERE_INITIAL_VALUES; index++)
        if (bearings->has_initial[index])
            add_number(description, space, xmp_initial_names[index], bearings->initial[index]);
}

static void add_sphere(xmlNode *rdf, const SphereCrop *crop, const SpherePose *pose) {
    xmlNode *description = new_description(rdf);
    xmlNs *space = xmlNewNs(description, xml(XMP_GPANO), xml("GPano"));
    xmlNewNsProp(description, space, xml("ProjectionType"), xml("equirectangular"));
    xmlNewNsProp(description, space, xml("UsePanoramaViewer"), xml("True"));
    xmlNewNsProp(description, space, xml("StitchingSoftware"), xml("weft"));
    const struct {
        const char *name;
        int pixels;
    } sizes[] = {{"FullPanoWidthPixels", crop->full_width},
                 {"FullPanoHeightPixels", crop->full_height},
                 {"CroppedAreaLeftPixels", crop->left},
                 {"CroppedAreaTopPixels", crop->top},
                 {"CroppedAreaImageWidthPixels", crop->width},
                 {"CroppedAreaImageHeightPixels", crop->height}};
    for (int index = 0; index < COUNT_OF(sizes); index++)
        add_number(description, space, sizes[index].name, sizes[index].pixels);
    add_pose(description, space, pose);
}

Blob xmp_compose(Blob kept, size_t limit, const XmpChanges *changes, Arena *arena) {
    g_autoptr(Xmp) xmp = xmp_parse(kept, (Blob){0});
    if (xmp && kept.bytes > limit)
        drop_largest(xmp, kept.bytes, limit);
    xmlNode *rdf = new_packet();
    if (xmp && changes->seconds != 0)
        move_dates(xmp, changes->seconds);
    if (changes->crop)
        add_sphere(rdf, changes->crop, &changes->pose);
    for (const xmlNode *old;
         xmp && changes->replaces_title && (old = xmp_find(xmp, XMP_DC, "title"));)
        g_ptr_array_remove(xmp->properties, (void *)old);
    if (changes->title && !xmp_find(xmp, XMP_DC, "title"))
        add_text(rdf, XMP_DC, "dc", "title", changes->title,
                 limit < SIZE_MAX && (!changes->replaces_title || strlen(changes->title) > 1000));
    if (changes->comment && !xmp_find(xmp, XMP_EXIF, "UserComment"))
        add_text(rdf, XMP_EXIF, "exif", "UserComment", changes->comment, limit < SIZE_MAX);
    copy_properties(rdf, xmp);
    return finish_packet(rdf, arena);
}

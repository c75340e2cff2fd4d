/* Reads and writes XMP, Google's Photo Sphere (GPano) tags included, with libxml2. */
#ifndef WEFT_MEDIA_STILLS_XMP_H
#define WEFT_MEDIA_STILLS_XMP_H

#include "media/sphere.h"
#include "media/stills/tags.h"

#include <libxml/tree.h>

#define XMP_RDF "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
#define XMP_DC "http://purl.org/dc/elements/1.1/"
#define XMP_BASIC "http://ns.adobe.com/xap/1.0/"
#define XMP_EXIF "http://ns.adobe.com/exif/1.0/"
#define XMP_TIFF "http://ns.adobe.com/tiff/1.0/"
#define XMP_PHOTOSHOP "http://ns.adobe.com/photoshop/1.0/"
#define XMP_GAIN_MAP "http://ns.adobe.com/hdr-gain-map/"
#define XMP_GOOGLE_PHOTOS "http://ns.google.com/photos/"
#define XMP_GPANO XMP_GOOGLE_PHOTOS "1.0/panorama/"

/* The names of GPano's initial view, in the order of SphereBearings. */
extern const char *const xmp_initial_names[SPHERE_INITIAL_VALUES];

/* This is a parsed packet. Functions take NULL for one that has no properties. */
typedef struct Xmp {
    xmlDoc *documents[2];
    /* Each is an element or an attribute, since a property may be written as either. */
    GPtrArray *properties;
} Xmp;

/* `more` is a second packet, or empty. Returns NULL if `packet` is not XMP. */
Xmp *xmp_parse(Blob packet, Blob more);
void xmp_free(Xmp *xmp);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Xmp, xmp_free)

/* Tells whether a node's namespace starts with `space`, and it has this name unless that is NULL.
 */
bool xmp_node_is(const xmlNode *node, const char *space, const char *name);
const xmlNode *xmp_find(const Xmp *xmp, const char *space, const char *name);

/* Finds the part of the sphere that a picture of this size shows, if it is tagged as such. */
bool xmp_read_crop(const Xmp *xmp, int width, int height, SphereCrop *crop);

/* Gives the view of that crop the pitch and the roll of the picture's pose. */
void xmp_read_tilt(const Xmp *xmp, WeftView *view);
void xmp_read_bearings(const Xmp *xmp, SphereBearings *bearings);
bool xmp_is_stereo(const Xmp *xmp);
bool xmp_has_gain_map(const Xmp *xmp);
WeftStatus xmp_list(const Xmp *xmp, Metadata *metadata, WeftError *error);

/* Tells whether a property holds the date on which the picture was taken. */
bool xmp_is_date(const xmlNode *property);

/* Tells whether xmp_list takes all that a property says. */
bool xmp_is_listed(const xmlNode *property);

/* Tells whether anything that stays true of the picture is passed over by xmp_list. */
bool xmp_has_others(const Xmp *xmp);

/* Returns a packet of the properties that stay true in another picture. It is empty if none do. */
Blob xmp_keep_true(const Xmp *xmp, Arena *arena);

/* Any of these may be zero. */
typedef struct XmpChanges {
    double seconds;              /* The dates move this much later. */
    const char *title, *comment; /* Each is added if the packet has none. */
    bool replaces_title;         /* With this, the title is added in any case. */
    const SphereCrop *crop;      /* This gives the GPano tags. */
    SpherePose pose;             /* So does this, if there is a crop. */
} XmpChanges;

/* Returns an output's packet. It has `kept`, less its largest properties until it is within `limit`
 * bytes. */
Blob xmp_compose(Blob kept, size_t limit, const XmpChanges *changes, Arena *arena);

#endif

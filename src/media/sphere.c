#include "media/sphere.h"

#include "base/util.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

bool sphere_crop_of_view(const WeftView *view, int width, int height, SphereCrop *crop) {
    if (view->projection != WEFT_PROJECTION_EQUIRECT)
        return false;
    const WeftRect window = weft_view_window(view);
    const double scale_x = (double)width / (window.right - window.left);
    const double scale_y = (double)height / (window.bottom - window.top);
    const double around = view->width * 360 / view->hfov, down = around / 2 * view->stretch;
    if (MAX(around * scale_x, down * scale_y) > WEFT_MAX_CANVAS_SIDE)
        return false;
    const int full_width = MAX((int)lround(around * scale_x), width);
    const int full_height = MAX((int)lround(down * scale_y), height);
    const int left = (int)lround(((around - view->width) / 2 + window.left) * scale_x);
    const int top = (int)lround(((down - view->height) / 2 + window.top) * scale_y);
    *crop = (SphereCrop){full_width,
                         full_height,
                         CLAMP(left, 0, full_width - width),
                         CLAMP(top, 0, full_height - height),
                         width,
                         height};
    return true;
}

bool sphere_crop_to_view(const SphereCrop *crop, WeftView *view) {
    if (crop->full_width < 1 || crop->full_height < 1)
        return false;
    weft_view_defaults(view, sizeof *view);
    view->width = crop->full_width;
    view->height = crop->full_height;
    view->stretch = 2.0 * crop->full_height / crop->full_width;
    view->window =
        (WeftRect){crop->left, crop->top, crop->left + crop->width, crop->top + crop->height};
    /* A crop that wraps round the right edge becomes one piece if the view is turned towards it. */
    const int beyond = view->window.right - view->width;
    if (beyond > 0) {
        view->window.left -= beyond;
        view->window.right -= beyond;
        view->yaw = 360.0 * beyond / view->width;
    }
    return !weft_view_check(view, NULL);
}

void gpano_write(const SphereCrop *crop, char *xmp, size_t capacity) {
    snprintf(xmp, capacity,
             "<?xpacket begin=\"\xEF\xBB\xBF\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?>\n"
             "<x:xmpmeta xmlns:x=\"adobe:ns:meta/\">\n"
             "<rdf:RDF xmlns:rdf=\"http://www.w3.org/1999/02/22-rdf-syntax-ns#\">\n"
             "<rdf:Description rdf:about=\"\"\n"
             " xmlns:GPano=\"http://ns.google.com/photos/1.0/panorama/\"\n"
             " GPano:ProjectionType=\"equirectangular\"\n"
             " GPano:UsePanoramaViewer=\"True\"\n"
             " GPano:StitchingSoftware=\"weft\"\n"
             " GPano:FullPanoWidthPixels=\"%d\"\n"
             " GPano:FullPanoHeightPixels=\"%d\"\n"
             " GPano:CroppedAreaLeftPixels=\"%d\"\n"
             " GPano:CroppedAreaTopPixels=\"%d\"\n"
             " GPano:CroppedAreaImageWidthPixels=\"%d\"\n"
             " GPano:CroppedAreaImageHeightPixels=\"%d\"/>\n"
             "</rdf:RDF>\n</x:xmpmeta>\n<?xpacket end=\"w\"?>",
             crop->full_width, crop->full_height, crop->left, crop->top, crop->width, crop->height);
}

/* Returns where the value of an XMP property starts, whether it is an attribute or an element. */
static const char *find_value(const char *xmp, const char *end, const char *property) {
    const char *at = memmem(xmp, (size_t)(end - xmp), property, strlen(property));
    if (!at)
        return end;
    for (at += strlen(property); at < end && !isalnum((unsigned char)*at) && *at != '-';)
        at++;
    return at;
}

static double find_number(const char *xmp, const char *end, const char *property, double absent) {
    const char *at = find_value(xmp, end, property);
    if (at == end || !isdigit((unsigned char)*at))
        return absent;
    double value = 0;
    while (at < end && isdigit((unsigned char)*at) && value < WEFT_MAX_CANVAS_SIDE)
        value = value * 10 + (*at++ - '0');
    return value;
}

static int to_pixels(double value) {
    return (int)lround(MIN(value, 2.0 * WEFT_MAX_CANVAS_SIDE));
}

bool gpano_read(const char *xmp, size_t bytes, int width, int height, SphereCrop *crop) {
    static const char equirect[] = "equirectangular";
    const char *end = xmp + bytes, *type = find_value(xmp, end, "GPano:ProjectionType");
    if ((size_t)(end - type) < strlen(equirect) || memcmp(type, equirect, strlen(equirect)) != 0)
        return false;
    /* Programs that resize a picture often leave its tags as they were, so they are scaled to
     * fit. */
    const double tagged_width = find_number(xmp, end, "GPano:CroppedAreaImageWidthPixels", width);
    const double tagged_height =
        find_number(xmp, end, "GPano:CroppedAreaImageHeightPixels", height);
    const double scale_x = width / MAX(tagged_width, 1), scale_y = height / MAX(tagged_height, 1);
    *crop = (SphereCrop){
        to_pixels(find_number(xmp, end, "GPano:FullPanoWidthPixels", tagged_width) * scale_x),
        to_pixels(find_number(xmp, end, "GPano:FullPanoHeightPixels", tagged_height) * scale_y),
        to_pixels(find_number(xmp, end, "GPano:CroppedAreaLeftPixels", 0) * scale_x),
        to_pixels(find_number(xmp, end, "GPano:CroppedAreaTopPixels", 0) * scale_y),
        width,
        height};
    return true;
}

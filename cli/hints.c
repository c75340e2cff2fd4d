#include "hints.h"

#include <regex.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct Hint {
    /* An extended regular expression for the end of a message. File names stand before the cause
     * and its advice, so a name that looks like advice is neither matched nor changed. */
    const char *ending;
    /* What replaces the match. Each %s stands for the expression's next group. */
    const char *replacement;
} Hint;

static const Hint hints[] = {
    {"; give one panorama's pictures at a time$",
     "; give one panorama's pictures at a time, or let `weft batch` sort them and make each"},
    {" pixels, which a TIFF can have$", " pixels; for that, write a .tif with --width"},
    {"; if they are squeezed, give the input aspect ([0-9]+:[0-9]+)$",
     "; if they are squeezed, give --input-aspect %s"},
    {" pixels; ask for a smaller one$", " pixels; ask for a smaller one with --width"},
    {", give the colours of its top-left block$",
     ", give the colours of its top-left block (--pattern rggb, bggr, grbg or gbrg)"},
    {"; give their format and size$", "; give their format and size (--raw FORMAT:WxH)"},
    {", and the stride if its rows are padded$", ", and --stride if its rows are padded"},
    {"; make it smaller, or choose another codec, such as ffv1 in a \\.mkv$",
     "; make it smaller (--width), or choose another codec (--codec ffv1, in a .mkv)"},
    {"; try another size, codec or codec option, or verbose output for its own message$",
     "; try another size (--width), --codec or --codec-opt, or -v for its own words"},
    {"; try another codec or codec option, or verbose output for its own message$",
     "; try another --codec or --codec-opt, or -v for its own words"},
    {": it has its lenses; hints about the lens are for calibrating without a rig$",
     ": it has its lenses; --lens, --fov and --rig dual-fisheye are for calibrating without a "
     "project (--hfov sets the panorama's field of view)"},
    {"^((a rectilinear lens sees less than|each lens of a dual fisheye sees at least) [0-9]+ "
     "degrees)$",
     "--fov: %s"},
    {"^the sound of input ([0-9]+)(: there are only [0-9]+ inputs)$", "--sound %s%s"},
    {": it has no sound to carry over$", ": it has no sound for --sound"},
    {"^(expected a time for each of the [0-9]+ inputs, not [0-9]+)$", "--sync: %s"},
    {"; if these started differently, say how to put them in step$",
     "; if these started differently, give --sync audio, --sync timestamps or their own offsets"},
    {" reframe it if it is a finished sphere, or say that it is a dual fisheye$",
     " use weft reframe if it is a finished sphere, or say that it is a dual fisheye (--rig "
     "dual-fisheye)"},
    {", or give the lens's type and field of view$",
     ", or give the lens's type and field of view (--lens, --fov)"},
    {" \\(with a start of ([0-9.e+-]+) s\\)$", " (with --start %s)"},
    {"; go on with a start of ([0-9.]+) s$", "; go on with --start %s"},
    {" a second is assumed; give its rate$", " a second is assumed; give --fps"},
    {"; name a pixel format to choose the order$", "; choose the order with --pix-fmt"},
    {", give it a white balance$", ", give --white-balance R,G,B"},
    {" the pictures to sRGB, Display P3 or BT.2020 first$",
     " the pictures with --profile srgb or --profile p3"},
    {"say whether the lens is a fisheye or rectilinear$",
     "give --lens fisheye or --lens rectilinear"},
    {" say that its lens is rectilinear$", " give --lens rectilinear"},
    {" say what its lens is$", " give --lens-file, --lens fisheye or rectilinear with --fov, or "
                               "--lens equirect, cubemap or eac"},
    {": its lens also needs a field of view$", ": its lens also needs a field of view; give --fov"},
    {", but not the lens's kind$",
     ", but not the lens's kind; give --lens, or --hfov for the view's own"},
    {" if it is one sphere, say so$", " if it is one sphere, give --lens equirect"},
    {", or reframe it$", ", or use weft reframe for another view of it"},
    {"; stitch several$", "; use weft stitch for several"},
    {"; give it as a lens file$", "; give it with --lens-file"},
    {"; solve the poses from ground points$", "; give --ground-points"},
    {"; give the lenses in a lens file or a rig$", "; give the lenses with --lens-file or --rig"},
    {"; give a higher rate$", "; give a higher --fps"},
    {"give the input options analyzeduration and probesize large values$",
     "give --input-opt analyzeduration=1G --input-opt probesize=1G"},
    {" by its pictures, ask for that$", " by its pictures, give --stabilise follow"},
    {", give the level's pitch and roll$", ", give --level PITCH,ROLL"},
    {", leave the tag off$", ", give --sphere-tag none"},
    {", ask for the tag$", ", give --sphere-tag always"},
    {"give the input option (colorspace=[a-z0-9]+)$", "give --input-opt %s"},
    {"; to keep that, crop to the bounds, or fill the gaps$",
     "; to keep that, give --crop bounds, or --fill to paint the gaps as well"},
    {", reframe it to equirect$", ", make the page with weft reframe"},
    {"; for more, crop to the bounds$", "; for more, give --crop bounds"},
    {"; for all of it, choose equirect$", "; for all of it, give --projection equirect"},
    {"; try another format or size$", "; try another input_format or video_size (--input-opt)"},
};

enum { MAX_GROUPS = 2, GROUP_BYTES = 128 };

static bool apply(const Hint *hint, char *message, size_t size) {
    regex_t expression;
    regmatch_t found[1 + MAX_GROUPS];
    if (regcomp(&expression, hint->ending, REG_EXTENDED))
        return false;
    const bool matches = !regexec(&expression, message, 1 + MAX_GROUPS, found, 0);
    regfree(&expression);
    if (!matches)
        return false;
    char groups[MAX_GROUPS][GROUP_BYTES] = {{0}};
    for (int index = 0; index < MAX_GROUPS && found[1 + index].rm_so >= 0; index++) {
        const regmatch_t group = found[1 + index];
        snprintf(groups[index], GROUP_BYTES, "%.*s", (int)(group.rm_eo - group.rm_so),
                 message + group.rm_so);
    }
    snprintf(message + found[0].rm_so, size - (size_t)found[0].rm_so, hint->replacement, groups[0],
             groups[1]);
    return true;
}

void hints_add(char *message, size_t size) {
    for (size_t index = 0; index < sizeof hints / sizeof *hints; index++)
        if (apply(&hints[index], message, size))
            return;
}

/* Reads what EXIF says of a picture. */
#include "media/stills/exif.h"

#include "media/exposure_value.h"

#include <math.h>

Exif exif_open(Blob block) {
    const TiffDirectory main = tiff_first_directory(block);
    return (Exif){main, tiff_child(&main, TIFFTAG_EXIFIFD, 0),
                  tiff_child(&main, TIFFTAG_GPSIFD, 0)};
}

static Blob find_text(const TiffDirectory *directory, int tag) {
    return tiff_find(directory, tag).value;
}

/* TIFF/EP puts the tags of the exposure in the main directory. */
static TiffEntry find_setting(const Exif *exif, int tag) {
    const TiffEntry entry = tiff_find(&exif->photo, tag);
    return entry.count ? entry : tiff_find(&exif->main, tag);
}

static double find_seconds(const Exif *exif) {
    const double seconds = tiff_value(find_setting(exif, EXIFTAG_EXPOSURETIME), 0);
    const TiffEntry speed = find_setting(exif, EXIFTAG_SHUTTERSPEEDVALUE);
    if (seconds > 0 || !speed.count)
        return seconds;
    /* The speed is a signed ratio, in stops from one second. */
    uint64_t (*const read)(Blob, uint64_t, size_t) =
        speed.is_big_endian ? blob_big_endian : blob_little_endian;
    const int32_t above = (int32_t)read(speed.value, 0, 4),
                  below = (int32_t)read(speed.value, 4, 4);
    return below ? exp2(-(double)above / below) : 0;
}

static double find_exposure_value(const Exif *exif) {
    enum { RECOMMENDED_EXPOSURE_INDEX = 0x8832 };
    const double f_number = tiff_value(find_setting(exif, EXIFTAG_FNUMBER), 0);
    const double aperture = tiff_value(find_setting(exif, EXIFTAG_APERTUREVALUE), 0);
    const double iso = tiff_value(find_setting(exif, EXIFTAG_ISOSPEEDRATINGS), 0);
    const double index = tiff_number(&exif->photo, RECOMMENDED_EXPOSURE_INDEX);
    /* The older tag of the sensitivity has only 16 bits. */
    return exposure_value_of(find_seconds(exif),
                             f_number > 0 || aperture <= 0 ? f_number : exp2(aperture / 2),
                             (iso <= 0 || iso >= UINT16_MAX) && index > 0 ? index : iso);
}

void exif_describe(const Exif *exif, int width, int height, WeftMediaInfo *info) {
    enum { CENTIMETRE = 3, MILLIMETRE = 4 };
    const TiffDirectory *photo = &exif->photo;
    info->focal_mm = tiff_number(photo, EXIFTAG_FOCALLENGTH);
    info->focal_35mm = tiff_number(photo, EXIFTAG_FOCALLENGTHIN35MMFILM);
    info->exposure_value = find_exposure_value(exif);

    /* The focal plane resolution refers to the size that the camera wrote. If the picture has been
     * rotated since, its width corresponds to the sensor's height. */
    const double across = tiff_number(photo, EXIFTAG_PIXELXDIMENSION);
    const double down = tiff_number(photo, EXIFTAG_PIXELYDIMENSION);
    const bool is_rotated = down > 0 && (across > down) != (width > height);
    const double pixels = is_rotated ? down : across > 0 ? across : width;
    const double unit = tiff_number(photo, EXIFTAG_FOCALPLANERESOLUTIONUNIT);
    const double millimetres = unit == CENTIMETRE ? 10 : unit == MILLIMETRE ? 1 : 25.4;
    const double resolution = tiff_number(photo, EXIFTAG_FOCALPLANEXRESOLUTION);
    info->sensor_width_mm = resolution > 0 ? pixels / resolution * millimetres : 0;
}

bool exif_says_adobe_rgb(const Exif *exif) {
    enum { INDEX = 1 };
    const TiffDirectory rules = tiff_child(&exif->photo, EXIFTAG_INTEROPERABILITY, 0);
    return tiff_number(&exif->photo, EXIFTAG_COLORSPACE) == EXIF_UNCALIBRATED &&
           blob_starts(find_text(&rules, INDEX), BLOB("R03"));
}

static WeftStatus list_date(const Exif *exif, Blob clock, int fraction_tag, int zone_tag,
                            Metadata *metadata, WeftError *error) {
    g_autofree char *reading = text_to_utf8(clock);
    g_autofree char *fraction = text_to_utf8(find_text(&exif->photo, fraction_tag));
    g_autofree char *zone = text_to_utf8(find_text(&exif->photo, zone_tag));
    if (strlen(reading) < sizeof "YYYY:MM:DD")
        return WEFT_OK;
    reading[4] = reading[7] = '-';
    g_autofree char *date = g_strconcat(reading, *fraction ? "." : "", fraction, zone, NULL);
    return tag_add_date(metadata, date, error);
}

static double find_degrees(const TiffDirectory *gps, int tag, int side_tag, Blob negative) {
    const TiffEntry entry = tiff_find(gps, tag);
    const double degrees =
        tiff_value(entry, 0) + tiff_value(entry, 1) / 60 + tiff_value(entry, 2) / 3600;
    return blob_starts(find_text(gps, side_tag), negative) ? -degrees : degrees;
}

static WeftStatus list_place(const TiffDirectory *gps, Metadata *metadata, WeftError *error) {
    const TiffEntry height = tiff_find(gps, GPSTAG_ALTITUDE);
    const double altitude = height.count ? tiff_value(height, 0) : NAN;
    return tag_add_place(metadata,
                         find_degrees(gps, GPSTAG_LATITUDE, GPSTAG_LATITUDEREF, BLOB("S")),
                         find_degrees(gps, GPSTAG_LONGITUDE, GPSTAG_LONGITUDEREF, BLOB("W")),
                         tiff_number(gps, GPSTAG_ALTITUDEREF) == 1 ? -altitude : altitude, error);
}

WeftStatus exif_list(const Exif *exif, Metadata *metadata, WeftError *error) {
    const TiffDirectory *main = &exif->main, *photo = &exif->photo;
    TRY(list_date(exif, find_text(photo, EXIFTAG_DATETIMEORIGINAL), EXIFTAG_SUBSECTIMEORIGINAL,
                  EXIFTAG_OFFSETTIMEORIGINAL, metadata, error));
    TRY(list_date(exif, find_text(photo, EXIFTAG_DATETIMEDIGITIZED), EXIFTAG_SUBSECTIMEDIGITIZED,
                  EXIFTAG_OFFSETTIMEDIGITIZED, metadata, error));
    TRY(list_place(&exif->gps, metadata, error));
    TRY(tag_add_text(metadata, "make", find_text(main, TIFFTAG_MAKE), error));
    TRY(tag_add_text(metadata, "model", find_text(main, TIFFTAG_MODEL), error));
    TRY(tag_add_text(metadata, "artist", find_text(main, TIFFTAG_ARTIST), error));
    TRY(tag_add_text(metadata, "copyright", find_text(main, TIFFTAG_COPYRIGHT), error));
    return tag_add_text(metadata, "description", find_text(main, TIFFTAG_IMAGEDESCRIPTION), error);
}

WeftStatus exif_list_last_change(const Exif *exif, Metadata *metadata, WeftError *error) {
    return list_date(exif, find_text(&exif->main, TIFFTAG_DATETIME), EXIFTAG_SUBSECTIME,
                     EXIFTAG_OFFSETTIME, metadata, error);
}

#include "media/camera_sensor.h"

#include "base/util.h"
#include "media/frame.h"

#include <string.h>

/* In `cblack`, four levels by colour are followed by a pattern: its size, then its levels. */
enum { BLACK_ROWS = 4, BLACK_COLUMNS, BLACK_PATTERN };

/* LibRaw's colours are red, green, blue and the second green. */
static int colour_of(libraw_data_t *file, int site) {
    return libraw_COLOR(file, site / 2, site % 2) & 3;
}

static WeftFormat bayer_format(libraw_data_t *file) {
    /* Values under 1000 name special layouts. Any other lists the colours of 8 rows of 2 sites,
     * with 2 bits for each site. */
    const unsigned filters = file->idata.filters;
    if (filters < 1000 || filters != (filters & 255) * 0x01010101U)
        return WEFT_FORMAT_NONE;
    char name[] = "bayer_....16le";
    for (int site = 0; site < 4; site++)
        name[strlen("bayer_") + site] = "rgbg"[colour_of(file, site)];
    return weft_format_find(name);
}

const char *camera_non_bayer_kind(libraw_data_t *file) {
    const libraw_iparams_t *layout = &file->idata;
    if (layout->filters == LIBRAW_XTRANS)
        return "an X-Trans one";
    if (layout->colors == 1)
        return "a monochrome picture";
    if (!layout->filters)
        return layout->dng_version ? "a linear DNG, with every colour in each pixel"
                                   : "a picture with every colour in each pixel";
    if (layout->colors != 3 || strncmp(layout->cdesc, "RGB", 3) != 0 || !bayer_format(file))
        return "one of other colours, or in another order";
    return NULL;
}

static uint16_t *samples_in_row(const WeftImage *mosaic, int y) {
    return (uint16_t *)image_row(mosaic, 0, y);
}

/* Phase One's files have a black level for each row and column. */
static bool has_uneven_black(libraw_data_t *file) {
    return file->color.cblack[BLACK_ROWS] > 2 || file->color.cblack[BLACK_COLUMNS] > 2 ||
           strstr(libraw_unpack_function_name(file), "phase_one");
}

/* LibRaw subtracts black in a copy of four times the size, so only the files that need it take this
 * way. */
static int subtract_black(libraw_data_t *file, const WeftImage *mosaic) {
    const int code = libraw_raw2image(file);
    if (code)
        return code;
    libraw_subtract_black(file);
    for (int y = 0; y < mosaic->height; y++)
        for (int x = 0; x < mosaic->width; x++)
            samples_in_row(mosaic, y)[x] =
                file->image[(size_t)y * file->sizes.iwidth + x][libraw_COLOR(file, y, x)];
    libraw_free_image(file);
    return LIBRAW_SUCCESS;
}

static double black_of(libraw_data_t *file, int site) {
    const unsigned *levels = file->color.cblack;
    const unsigned rows = levels[BLACK_ROWS], columns = levels[BLACK_COLUMNS];
    const double black = (double)file->color.black + levels[colour_of(file, site)];
    if (!rows || !columns)
        return black;
    return black + levels[BLACK_PATTERN + site / 2 % rows * columns + site % 2 % columns];
}

static uint16_t mean_of_live_neighbours(const WeftImage *mosaic, int x, int y) {
    int sum = 0, count = 0;
    for (int row = y < 2 ? y : y - 2; row <= y + 2 && row < mosaic->height; row += 2)
        for (int column = x < 2 ? x : x - 2; column <= x + 2 && column < mosaic->width;
             column += 2) {
            sum += samples_in_row(mosaic, row)[column];
            count += samples_in_row(mosaic, row)[column] != 0;
        }
    return (uint16_t)(sum / MAX(count, 1));
}

/* Some cameras, such as Panasonic's, store 0 for a site that they know to be dead. */
static void fill_dead_sites(const WeftImage *mosaic) {
    for (int y = 0; y < mosaic->height; y++) {
        uint16_t *samples = samples_in_row(mosaic, y);
        for (int x = 0; x < mosaic->width; x++)
            if (!samples[x])
                samples[x] = mean_of_live_neighbours(mosaic, x, y);
    }
}

/* Returns the level at which the sensor clips. That is the highest value in the histogram, unless a
 * lower value is far more common than all those above it, which are then only hot pixels. */
static int find_clip_level(const uint32_t *histogram, int lowest, int stated) {
    enum { SPIKE_RATIO = 256 };
    int highest = 0;
    uint64_t above = 0;
    for (int value = stated; value > lowest; value--) {
        if (above && histogram[value] >= SPIKE_RATIO * above)
            return value;
        above += histogram[value];
        highest = histogram[value] && !highest ? value : highest;
    }
    return highest ? highest : stated;
}

/* Many sensors clip below their stated white level, which would turn highlights pink. As in LibRaw,
 * the measured level replaces the stated one if it lies in the top quarter of the range. */
static int find_white(const WeftImage *mosaic, int stated, WeftSensor *sensor) {
    uint32_t *histogram = calloc((size_t)stated + 1, sizeof *histogram);
    if (!histogram)
        return LIBRAW_UNSUFFICIENT_MEMORY;
    const int lowest = (int)MIN((sensor->black[0] + 3.0 * stated) / 4, stated);
    for (int y = 0; y < mosaic->height; y++) {
        const uint16_t *samples = samples_in_row(mosaic, y);
        for (int x = 0; x < mosaic->width; x++)
            if (samples[x] > lowest)
                histogram[MIN(samples[x], stated)]++;
    }
    sensor->white = find_clip_level(histogram, lowest, stated);
    free(histogram);
    return LIBRAW_SUCCESS;
}

static void read_colour(libraw_data_t *file, WeftSensor *sensor) {
    const libraw_colordata_t *colour = &file->color;
    const bool has_balance = colour->cam_mul[0] > 0 && colour->cam_mul[2] > 0;
    /* A file without the camera's white balance gets LibRaw's gains for daylight. */
    const float *gains = has_balance ? colour->cam_mul : colour->pre_mul;
    const double green = gains[1] > 0 ? gains[1] : 1;
    for (int site = 0; site < 4 && !colour->as_shot_wb_applied; site++) {
        const float gain = gains[colour_of(file, site)];
        sensor->gains[site] = gain > 0 ? gain : green;
    }
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            sensor->matrix[row][column] = colour->rgb_cam[row][column];
}

/* Converts LibRaw's flip to an EXIF orientation. A flip is either an angle in degrees, or three
 * bits that mirror x, mirror y and swap the two. */
static int orientation_of(int flip) {
    static const int of_bits[8] = {1, 2, 4, 3, 5, 8, 6, 7}, of_quarter_turns[4] = {1, 6, 3, 8};
    return flip % 90 == 0 ? of_quarter_turns[flip / 90 & 3] : of_bits[flip & 7];
}

int camera_sensor_read(libraw_data_t *file, WeftImage *mosaic, WeftSensor *sensor) {
    const libraw_image_sizes_t *sizes = &file->sizes;
    *mosaic = (WeftImage){.format = bayer_format(file),
                          .width = MIN(sizes->width, sizes->raw_width - sizes->left_margin),
                          .height = MIN(sizes->height, sizes->raw_height - sizes->top_margin)};
    mosaic->planes[0] = (WeftPlane){file->rawdata.raw_image,
                                    (size_t)sizes->top_margin * sizes->raw_pitch +
                                        sizes->left_margin * sizeof(uint16_t),
                                    sizes->raw_pitch};
    const int code = has_uneven_black(file) ? subtract_black(file, mosaic) : LIBRAW_SUCCESS;
    if (code)
        return code;
    if (file->rawdata.ioparams.zero_is_bad)
        fill_dead_sites(mosaic);
    weft_sensor_defaults(sensor, sizeof *sensor);
    for (int site = 0; site < 4; site++)
        sensor->black[site] = black_of(file, site);
    read_colour(file, sensor);
    sensor->orientation = orientation_of(sizes->flip);
    return find_white(mosaic, (int)MIN(file->color.maximum, 65535), sensor);
}

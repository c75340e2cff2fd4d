#include "media/camera_sensor.h"

#include "base/h273.h"
#include "base/util.h"
#include "media/frame.h"

#include <string.h>

/* In `cblack`, four levels by colour are followed by a pattern: its size, then its levels. */
enum { BLACK_ROWS = 4, BLACK_COLUMNS, BLACK_PATTERN };

/* LibRaw's colours are red, green, blue and the second green. The sites of a linear DNG, which has
 * none, are taken to be RGGB. */
static int colour_of(libraw_data_t *file, int site) {
    return file->idata.filters ? libraw_COLOR(file, site / 2, site % 2) & 3 : (site + 1) / 2;
}

/* `shift` is the site of the file's top-left block at which the mosaic starts. */
static WeftFormat bayer_format(libraw_data_t *file, int shift) {
    /* Values under 1000 name special layouts. Any other lists the colours of 8 rows of 2 sites,
     * with 2 bits for each site. */
    const unsigned filters = file->idata.filters;
    if (filters < 1000 || filters != (filters & 255) * 0x01010101U)
        return WEFT_FORMAT_NONE;
    char name[] = "bayer_....16le";
    for (int site = 0; site < 4; site++)
        name[strlen("bayer_") + site] = "rgbg"[colour_of(file, site ^ shift)];
    return weft_format_find(name);
}

const char *camera_unknown_kind(libraw_data_t *file) {
    const libraw_iparams_t *layout = &file->idata;
    if (layout->filters == LIBRAW_XTRANS)
        return "an X-Trans one";
    if (layout->colors == 1)
        return "a monochrome picture";
    if (!layout->filters && !layout->dng_version)
        return "a picture with every colour in each pixel";
    if (layout->colors != 3 || strncmp(layout->cdesc, "RGB", 3) != 0 ||
        (layout->filters && !bayer_format(file, 0)))
        return "one of other colours, or in another order";
    return NULL;
}

bool camera_has_samples(const libraw_data_t *file) {
    const libraw_rawdata_t *data = &file->rawdata;
    if (!file->idata.filters)
        return data->color3_image || data->color4_image;
    return data->raw_image && !data->ioparams.fuji_width;
}

static int channels_of(const WeftImage *picture) {
    return picture->format == WEFT_FORMAT_RGB48 ? 3 : 1;
}

/* Returns all the stored pixels. LibRaw gives RGB a fourth sample, which is taken out in place. */
static WeftImage stored_picture(libraw_data_t *file) {
    const libraw_rawdata_t *data = &file->rawdata;
    WeftImage picture = {.format = file->idata.filters ? bayer_format(file, 0) : WEFT_FORMAT_RGB48,
                         .planes = {{data->raw_image, 0, file->sizes.raw_pitch}}};
    if (file->idata.filters)
        return picture;
    picture.planes[0].data = data->color4_image ? *data->color4_image : *data->color3_image;
    const size_t row_pixels = file->sizes.raw_pitch / sizeof *data->color4_image;
    for (int y = 0; data->color4_image && y < file->sizes.raw_height; y++) {
        uint16_t *row = (uint16_t *)image_row(&picture, 0, y);
        for (size_t x = 0; x < row_pixels; x++)
            memmove(row + 3 * x, row + 4 * x, 3 * sizeof *row);
    }
    return picture;
}

static WeftImage part_of(WeftImage picture, WeftRect area) {
    picture.width = area.right - area.left;
    picture.height = area.bottom - area.top;
    picture.planes[0].offset = (size_t)area.top * picture.planes[0].stride +
                               (size_t)area.left * channels_of(&picture) * sizeof(uint16_t);
    return picture;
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
static void subtract_black(libraw_data_t *file, const WeftImage *mosaic) {
    libraw_subtract_black(file);
    const int channels = channels_of(mosaic);
    for (int y = 0; y < mosaic->height; y++)
        for (int at = 0; at < mosaic->width * channels; at++)
            samples_in_row(mosaic, y)[at] =
                file->image[(size_t)y * file->sizes.iwidth + at / channels]
                           [channels == 1 ? libraw_COLOR(file, y, at) : at % channels];
    libraw_free_image(file);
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

/* Clipped samples pile up in a narrow band of levels, where those of a scene thin out towards the
 * top. Returns the commonest level of the highest such band, or 0 if there is none. A few hot
 * pixels may lie above it. */
static int find_pile(const uint32_t *histogram, int lowest, int stated) {
    enum { FEWEST = 16, BANDS = 32, OVER_NEXT = 2, OVER_HOT = 64 };
    const int width = MAX((stated - lowest) / BANDS, 1);
    uint64_t above = 0;
    for (int top = stated; top - 2 * width >= lowest; above += histogram[top--]) {
        uint64_t band = 0, next = 0;
        int commonest = top;
        for (int step = 0; histogram[top] && step < width; step++) {
            band += histogram[top - step];
            next += histogram[top - width - step];
            commonest = histogram[top - step] > histogram[commonest] ? top - step : commonest;
        }
        if (band >= MAX(FEWEST, MAX(OVER_NEXT * next, OVER_HOT * above)))
            return commonest;
    }
    return 0;
}

/* Many sensors clip below their stated white level, which would turn highlights pink. As in LibRaw,
 * that is looked for in the top quarter of the range. */
static int find_clip(const WeftImage *picture, int stated, WeftSensor *sensor) {
    uint32_t *histogram = calloc((size_t)stated + 1, sizeof *histogram);
    if (!histogram)
        return LIBRAW_UNSUFFICIENT_MEMORY;
    const int lowest = (int)MIN((sensor->black[0] + 3.0 * stated) / 4, stated);
    const int count = picture->width * channels_of(picture);
    for (int y = 0; y < picture->height; y++) {
        const uint16_t *samples = samples_in_row(picture, y);
        for (int at = 0; at < count; at++)
            if (samples[at] > lowest)
                histogram[MIN(samples[at], stated)]++;
    }
    const int pile = find_pile(histogram, lowest, stated);
    sensor->white = stated;
    /* A shortfall of this little cannot be seen. */
    sensor->clip = pile < stated - (stated - lowest) / 100 ? pile : 0;
    free(histogram);
    return LIBRAW_SUCCESS;
}

static void read_colour(libraw_data_t *file, int shift, CameraSensor *camera) {
    const libraw_colordata_t *colour = &file->color;
    const bool has_balance = colour->cam_mul[0] > 0 && colour->cam_mul[2] > 0;
    /* A file without the camera's white balance gets LibRaw's gains for daylight. */
    const float *gains = has_balance ? colour->cam_mul : colour->pre_mul;
    const double green = gains[1] > 0 ? gains[1] : 1;
    for (int site = 0; site < 4; site++) {
        const int index = colour_of(file, site ^ shift);
        camera->colors[site] = index == 3 ? 1 : index;
        if (!colour->as_shot_wb_applied)
            camera->sensor.gains[site] = gains[index] > 0 ? gains[index] : green;
    }
    for (int row = 0; row < 3; row++) {
        camera->daylight[row] = colour->pre_mul[row];
        for (int column = 0; column < 3; column++)
            camera->sensor.matrix[row][column] = colour->rgb_cam[row][column];
    }
    camera->primaries = PRIMARIES_BT709;
}

/* Converts LibRaw's flip to an EXIF orientation. A flip is either an angle in degrees, or three
 * bits that mirror x, mirror y and swap the two. */
static int orientation_of(int flip) {
    static const int of_bits[8] = {1, 2, 4, 3, 5, 8, 6, 7}, of_quarter_turns[4] = {1, 6, 3, 8};
    return flip % 90 == 0 ? of_quarter_turns[flip / 90 & 3] : of_bits[flip & 7];
}

/* LibRaw moves an odd margin in by one, and a crop may take that line back, unless LibRaw must
 * subtract the black. */
static WeftRect choose_area(libraw_data_t *file, WeftRect visible, WeftRect crop) {
    const int slack = !has_uneven_black(file);
    const WeftRect area = {MAX(crop.left, visible.left - slack), MAX(crop.top, visible.top - slack),
                           MIN(crop.right, visible.right), MIN(crop.bottom, visible.bottom)};
    return area.right - area.left >= 2 && area.bottom - area.top >= 2 ? area : visible;
}

int camera_sensor_read(libraw_data_t *file, WeftRect crop, WeftImage *picture,
                       CameraSensor *camera) {
    const libraw_image_sizes_t *sizes = &file->sizes;
    const WeftRect visible = {sizes->left_margin, sizes->top_margin,
                              MIN(sizes->left_margin + sizes->width, sizes->raw_width),
                              MIN(sizes->top_margin + sizes->height, sizes->raw_height)};
    const WeftRect area = choose_area(file, visible, crop);
    const bool is_uneven = has_uneven_black(file);
    /* LibRaw's copy must be made while the samples are still in its own layout. */
    const int code = is_uneven ? libraw_raw2image(file) : LIBRAW_SUCCESS;
    if (code)
        return code;
    const WeftImage stored = stored_picture(file), whole = part_of(stored, visible);
    if (is_uneven)
        subtract_black(file, &whole);
    if (file->rawdata.ioparams.zero_is_bad && file->idata.filters)
        fill_dead_sites(&whole);

    *picture = part_of(stored, area);
    int shift = 0;
    if (file->idata.filters) {
        shift = 2 * ((area.top - visible.top) & 1) + ((area.left - visible.left) & 1);
        picture->format = bayer_format(file, shift);
    }
    WeftSensor *sensor = &camera->sensor;
    weft_sensor_defaults(sensor, sizeof *sensor);
    for (int site = 0; site < 4; site++)
        sensor->black[site] = black_of(file, site ^ shift);
    read_colour(file, shift, camera);
    sensor->orientation = orientation_of(sizes->flip);
    return find_clip(&whole, (int)MIN(file->color.maximum, 65535), sensor);
}

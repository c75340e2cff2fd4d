/* The stages that stand alone, each in every format and mode that has arithmetic of its own. */
#include "hashes.h"
#include "scene.h"

/* The sizes are odd, and the width is more than one vector of the widest instruction set. */
enum { WIDTH = 83, HEIGHT = 37 };

static WeftImage new_source(Run *run, WeftFormat format) {
    const SceneCamera camera = {.focal = 30, .yaw = 1, .gain = 330};
    const WeftImage image = new_image(run, format, WIDTH, HEIGHT);
    scene_film(&camera, 3, &image);
    return image;
}

/* Hashes the target of a call that has just been made, and frees it. */
static void take_result(Run *run, WeftStatus status, WeftImage *target) {
    require(run, status);
    hash_image(run, target);
    weft_image_free(target);
}

static void scale(Run *run, bool up) {
    static const int factors[] = {2, 3, 4, 7};
    WeftScaleParams params;
    weft_scale_defaults(&params, sizeof params);
    for (WeftFormat format = WEFT_FORMAT_GRAY; format <= WEFT_FORMAT_RGB210; format++) {
        WeftImage source = new_source(run, format);
        for (int mode = 0; mode < 8; mode++) {
            params.alpha = (WeftAlphaRule)(mode / 2);
            params.rounding = (WeftRounding)(mode % 2);
            params.wrap = mode % 3 == 0;
            const int factor = factors[(mode + mode / 4) % 4];
            WeftImage target = up ? new_image(run, format, 2 * WIDTH - mode % 2, 2 * HEIGHT)
                                  : new_image(run, format, (WIDTH + factor - 1) / factor,
                                              (HEIGHT + factor - 1) / factor);
            const WeftStatus status =
                up ? weft_scale_up(run->device, &source, &target, &params, &run->error)
                   : weft_scale_down(run->device, &source, &target, factor, &params, &run->error);
            take_result(run, status, &target);
        }
        weft_image_free(&source);
    }
}

static void scale_down(Run *run) {
    scale(run, false);
}

static void scale_up(Run *run) {
    scale(run, true);
}

static WeftColor color_number(int number) {
    return (WeftColor){.matrix = (WeftMatrix)(number % 4),
                       .range = (WeftRange)(number % 3),
                       .siting = (WeftSiting)(number / 4 % 4)};
}

static void convert(Run *run) {
    for (WeftFormat from = WEFT_FORMAT_GRAY; from <= WEFT_FORMAT_RGB210; from++) {
        WeftImage source = new_source(run, from);
        source.color = color_number((int)from);
        for (WeftFormat to = WEFT_FORMAT_GRAY; to <= WEFT_FORMAT_RGB210; to++) {
            WeftImage target = new_image(run, to, WIDTH, HEIGHT);
            target.color = (from + to) % 2 ? color_number((int)to) : source.color;
            take_result(run, weft_convert(run->device, &source, &target, &run->error), &target);
        }
        weft_image_free(&source);
    }
}

static void edges(Run *run) {
    WeftEdgesParams params;
    weft_edges_defaults(&params, sizeof params);
    for (WeftFormat format = WEFT_FORMAT_GRAY; format <= WEFT_FORMAT_RGB210; format++) {
        WeftImage source = new_source(run, format);
        for (int mode = 0; mode < 4; mode++) {
            params.stage = (WeftEdgesStage)(mode % 3);
            params.blur = mode < 3;
            params.border = (WeftBorder)(format % 3);
            WeftImage target = new_image(run, WEFT_FORMAT_GRAY, WIDTH, HEIGHT);
            take_result(run, weft_edges(run->device, &source, &target, &params, &run->error),
                        &target);
        }
        weft_image_free(&source);
    }
}

static void demosaic(Run *run, WeftDemosaicMethod method) {
    WeftSensor sensor = {.size = sizeof sensor,
                         .black = {8, 9, 10, 11},
                         .gains = {2, 1, 1, 1.5},
                         .matrix = {{1.5, -0.25, -0.25}, {-0.125, 1.25, -0.125}, {0, -0.5, 1.5}}};
    WeftDemosaicParams params;
    weft_demosaic_defaults(&params, sizeof params);
    params.method = method;
    for (int number = 0; number < 8; number++) {
        WeftImage source = new_source(run, (WeftFormat)(WEFT_FORMAT_BAYER_RGGB8 + number));
        sensor.orientation = number + 1;
        params.radius = 1 + number % 2;
        params.median = number % 3;
        params.linear = number % 4 == 3;
        for (int developed = 0; developed < 2; developed++) {
            params.sensor = developed ? &sensor : NULL;
            WeftImage target = {0};
            require(run, weft_demosaic_describe(&source, &params, &target, &run->error));
            target = new_image(run, number / 2 % 2 ? WEFT_FORMAT_RGB48 : WEFT_FORMAT_RGB24,
                               target.width, target.height);
            take_result(run, weft_demosaic(run->device, &source, &target, &params, &run->error),
                        &target);
        }
        weft_image_free(&source);
    }
}

static void demosaic_ahd(Run *run) {
    demosaic(run, WEFT_DEMOSAIC_AHD);
}

static void demosaic_bilinear(Run *run) {
    demosaic(run, WEFT_DEMOSAIC_BILINEAR);
}

static void demosaic_fine(Run *run) {
    demosaic(run, WEFT_DEMOSAIC_FINE);
}

/* Three layers meet at a junction. Each shows another frame, so a ball differs between them. */
enum { LAYERS = 3, LAYER_WIDTH = 120, LAYER_HEIGHT = 80, CANVAS_WIDTH = 190, CANVAS_HEIGHT = 125 };
static const int positions[2 * LAYERS] = {0, 0, 70, 4, 33, 45};
static const WeftCanvas canvas = {sizeof canvas, CANVAS_WIDTH, CANVAS_HEIGHT, false, positions};

static void new_layers(Run *run, WeftFormat format, WeftImage layers[LAYERS]) {
    for (size_t index = 0; index < LAYERS; index++) {
        const SceneCamera camera = {
            .focal = 120,
            .yaw = 1,
            .gain = 230 + 20 * (int)index,
            .shift = {positions[2 * index] - 35, positions[2 * index + 1] - 40}};
        layers[index] = new_image(run, format, LAYER_WIDTH, LAYER_HEIGHT);
        scene_film(&camera, 2 + (int)index, &layers[index]);
    }
}

static void seams(Run *run) {
    static const WeftFormat formats[] = {WEFT_FORMAT_RGBA, WEFT_FORMAT_RGB24, WEFT_FORMAT_GRAY16};
    for (int index = 0; index < COUNT_OF(formats); index++) {
        WeftImage layers[LAYERS];
        new_layers(run, formats[index], layers);
        WeftSeams *found;
        require(run, weft_seams_create(run->device, &canvas, layers, LAYERS, NULL, &found,
                                       &run->error) ||
                         weft_seams_refine(found, &run->error));
        WeftImage target = new_image(run, WEFT_FORMAT_GRAY16, CANVAS_WIDTH, CANVAS_HEIGHT);
        take_result(run, weft_seams_labels(found, &target, &run->error), &target);
        target = new_image(run, WEFT_FORMAT_GRAY, CANVAS_WIDTH, CANVAS_HEIGHT);
        take_result(run, weft_seams_border(found, index, 8, &target, &run->error), &target);
        target = new_image(run, WEFT_FORMAT_GRAY, CANVAS_WIDTH, CANVAS_HEIGHT);
        take_result(run, weft_seams_feather(found, index, 5, &target, &run->error), &target);
        target = new_image(run, formats[index], CANVAS_WIDTH, CANVAS_HEIGHT);
        take_result(run, weft_seams_composite(found, layers, &target, &run->error), &target);
        weft_seams_destroy(found);
        for (int layer = 0; layer < LAYERS; layer++)
            weft_image_free(&layers[layer]);
    }
}

/* Layers are not warped, so this pins the seams and the bands apart from the geometry. */
static void blend(Run *run) {
    static const WeftFormat formats[] = {WEFT_FORMAT_RGBA, WEFT_FORMAT_RGBA64};
    WeftStitchParams params;
    weft_stitch_defaults(&params, sizeof params);
    params.still = true;
    params.exposure = WEFT_EXPOSURE_NONE;
    for (int index = 0; index < COUNT_OF(formats); index++) {
        WeftImage layers[LAYERS];
        new_layers(run, formats[index], layers);
        WeftStitcher *stitcher;
        require(run, weft_stitcher_create_for_layers(run->device, &canvas, layers, LAYERS, &params,
                                                     &stitcher, &run->error));
        WeftImage target = new_image(run, formats[index], CANVAS_WIDTH, CANVAS_HEIGHT);
        take_result(run, weft_stitcher_run(stitcher, layers, &target, &run->error), &target);
        weft_stitcher_destroy(stitcher);
        for (int layer = 0; layer < LAYERS; layer++)
            weft_image_free(&layers[layer]);
    }
}

const Stage stages[] = {
    {"scale_down", scale_down},
    {"scale_up", scale_up},
    {"convert", convert},
    {"edges", edges},
    {"demosaic_ahd", demosaic_ahd},
    {"demosaic_bilinear", demosaic_bilinear},
    {"demosaic_fine", demosaic_fine},
    {"seams", seams},
    {"blend", blend},
};
const int stage_count = COUNT_OF(stages);

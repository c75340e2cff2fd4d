#include "calib/draw.h"

#include <stdio.h>
#include <string.h>

#include "calib/export.h"
#include "calib/guess.h"
#include "calib/pair_fit.h"
#include "calib/picture.h"

enum { PANEL = 800, MAX_REJECTED = 60 };

typedef uint8_t Colour[3];

/* A panel is the part of the dumped picture (the sheet) that shows one picture of the pair. */
typedef struct Panel {
    const Picture *picture;
    double origin[2], step;
    int left, width, height;
} Panel;

static Panel plan_panel(const Picture *picture, int left) {
    const double width = picture->radius ? picture->diameter : picture->width;
    const double height = picture->radius ? picture->diameter : picture->height;
    const double step = MAX(width, height) / PANEL;
    return (Panel){picture,
                   {picture->centre[0] - width / 2, picture->centre[1] - height / 2},
                   step,
                   left,
                   (int)ceil(width / step),
                   (int)ceil(height / step)};
}

static void put(const WeftImage *sheet, double x, double y, const Colour colour) {
    if (x >= 0 && x < sheet->width && y >= 0 && y < sheet->height)
        memcpy((uint8_t *)sheet->planes[0].data + (int)y * sheet->planes[0].stride + 3 * (size_t)x,
               colour, sizeof(Colour));
}

static void paint_panel(const WeftImage *sheet, const Panel *panel) {
    const PyramidLevel level = picture_level(panel->picture, 0, panel->step);
    for (int y = 0; y < sheet->height; y++)
        for (int x = 0; x < panel->width; x++) {
            const double at[2] = {panel->origin[0] + (x + 0.5) * panel->step,
                                  panel->origin[1] + (y + 0.5) * panel->step};
            const uint8_t grey = picture_margin(panel->picture, at) < -1
                                     ? 64
                                     : (uint8_t)level_sample(&level, at[0], at[1]);
            put(sheet, panel->left + x, y, (Colour){grey, grey, grey});
        }
}

static void draw_match(const WeftImage *sheet, const Panel panels[2], const Match *match,
                       const Colour colour) {
    double x[2], y[2];
    for (int side = 0; side < 2; side++) {
        const Panel *panel = &panels[side];
        x[side] = panel->left + (match->at[side][0] - panel->origin[0]) / panel->step;
        y[side] = (match->at[side][1] - panel->origin[1]) / panel->step;
        for (int arm = -4; arm <= 4; arm++) {
            put(sheet, x[side] + arm, y[side] + arm, colour);
            put(sheet, x[side] + arm, y[side] - arm, colour);
        }
    }
    const int steps = 1 + (int)length_2d(x[1] - x[0], y[1] - y[0]);
    for (int step = 0; step < steps; step++)
        put(sheet, x[0] + (x[1] - x[0]) * step / steps, y[0] + (y[1] - y[0]) * step / steps,
            colour);
}

static WeftStatus draw_pair(const Calibration *calib, const Solution *solution, const Pair *pair,
                            const Link *link) {
    Panel panels[2] = {plan_panel(&calib->pictures[pair->pictures[0]], 0)};
    panels[1] = plan_panel(&calib->pictures[pair->pictures[1]], panels[0].width);
    WeftImage sheet = {.format = WEFT_FORMAT_RGB24,
                       .width = panels[0].width + panels[1].width,
                       .height = MAX(panels[0].height, panels[1].height)};
    TRY(weft_image_alloc(&sheet, calib->error));
    paint_panel(&sheet, &panels[0]);
    paint_panel(&sheet, &panels[1]);
    const int shown = MIN(pair->candidates.count, MAX_REJECTED);
    for (int i = 0; i < shown; i++) {
        const Match *match = &pair->candidates.items[i * pair->candidates.count / shown];
        if (!link ||
            match_error(solution, link, match, 1) > LOOSE_TOLERANCE * panels[1].picture->diameter)
            draw_match(&sheet, panels, match, (Colour){255, 60, 60});
    }
    for (int i = 0; link && i < export_point_count(calib, link); i++)
        draw_match(&sheet, panels, export_point(calib, link, i), (Colour){0, 255, 0});
    char name[32];
    snprintf(name, sizeof name, "matches_%d_%d", pair->pictures[0], pair->pictures[1]);
    calib->params->dump(calib->params->user, name, &sheet);
    weft_image_free(&sheet);
    return WEFT_OK;
}

static const Link *used_link(const Solution *solution, const Pair *pair) {
    for (const Link *link = solution->links; link < solution->links + solution->link_count; link++)
        if (link->used && !memcmp(link->pictures, pair->pictures, sizeof link->pictures))
            return link;
    return NULL;
}

WeftStatus draw_matches(Calibration *calib, const Solution *solution) {
    for (int i = 0; calib->params->dump && i < calib->pair_count; i++) {
        TRY(calibration_progress(calib, calib->done));
        const Link *link = used_link(solution, &calib->pairs[i]);
        if (link || calib->pairs[i].candidates.count >= MIN_MATCHES)
            TRY(draw_pair(calib, solution, &calib->pairs[i], link));
    }
    return WEFT_OK;
}

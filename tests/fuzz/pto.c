/* A project's text: it is refused with a message, or it can be mapped, edited and read again. */
#include <stdlib.h>
#include <string.h>
#include <weft/rig.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds) {
    if (!holds)
        abort();
}

static void map_and_turn(WeftRig *rig) {
    WeftView view;
    WeftCamera camera;
    double ray[3], x, y;
    weft_rig_get_view(rig, &view, sizeof view);
    require(weft_view_check(&view, NULL) != WEFT_ERROR_ARGUMENT); /* too large is allowed */
    for (int index = 0; weft_rig_get_camera(rig, index, &camera, sizeof camera); index++) {
        if (weft_rig_to_direction(rig, index, camera.width / 3.0, camera.height / 3.0, ray)) {
            weft_rig_from_direction(rig, index, ray, &x, &y);
            weft_rig_camera_sees(rig, index, ray);
            weft_view_from_direction(&view, ray, &x, &y);
        }
        camera.yaw = index;
        require(index % 2 || !weft_rig_set_camera(rig, index, &camera, NULL));
    }
}

static void require_same(const WeftRig *one, const WeftRig *other) {
    int counts[2];
    weft_rig_pins(one, &counts[0]);
    weft_rig_pins(other, &counts[1]);
    require(counts[0] == counts[1] && weft_rig_camera_count(one) == weft_rig_camera_count(other));
    WeftCamera a, b;
    for (int index = 0; weft_rig_get_camera(one, index, &a, sizeof a); index++) {
        weft_rig_get_camera(other, index, &b, sizeof b);
        require(a.yaw == b.yaw && a.pitch == b.pitch && a.hfov == b.hfov && a.lens == b.lens &&
                a.width == b.width && a.disabled == b.disabled && a.time_offset == b.time_offset);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    WeftRig *rig, *again;
    WeftError error = {0};
    if (weft_rig_parse((const char *)data, size, NULL, &rig, &error)) {
        require(error.message[0]);
        return 0;
    }
    /* All that follows uses a copy, which must be as good as its original. */
    require(!weft_rig_copy(rig, &again, NULL));
    weft_rig_destroy(rig);
    rig = again;
    char *text;
    require(!weft_rig_format(rig, NULL, &text, NULL));
    require(strlen(text) == size && !memcmp(text, data, size));
    free(text);

    map_and_turn(rig);
    weft_rig_remove_pin(rig, 0, NULL);
    weft_rig_add_pin(rig, &(WeftPin){{0, 1}, {0.6, 0, 0.8}}, NULL);
    require(!weft_rig_format(rig, NULL, &text, NULL));
    require(!weft_rig_parse(text, strlen(text), NULL, &again, NULL));
    require_same(rig, again);
    free(text);
    weft_rig_destroy(again);
    weft_rig_destroy(rig);
    return 0;
}

/* Another tool's file: it is refused with a message, or its rig can be saved and read again. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <weft/import.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

static void check_warning(void *path, const char *message) {
    REQUIRE(!strncmp(message, path, strlen(path)));
}

static void check_saving(const WeftRig *rig) {
    char *text;
    WeftRig *again;
    REQUIRE(!weft_rig_format(rig, NULL, &text, NULL));
    REQUIRE(!weft_rig_parse(text, strlen(text), NULL, &again, NULL));
    REQUIRE(weft_rig_camera_count(again) == weft_rig_camera_count(rig));
    weft_rig_destroy(again);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const int file = memfd_create("import", 0);
    REQUIRE(file >= 0 && write(file, data, size) == (ssize_t)size);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", file);
    WeftImportParams params;
    weft_import_defaults(&params, sizeof params);
    params.lens = (WeftLensHint)(size % 3);
    params.warn = check_warning;
    params.user = path;
    WeftRig *rig;
    const WeftImportInfo *info;
    WeftError error = {0};
    if (weft_import(path, &params, &rig, &info, &error)) {
        REQUIRE(!rig);
        check_warning(path, error.message);
    } else {
        REQUIRE(info && weft_rig_camera_count(rig));
        check_saving(rig);
    }
    weft_rig_destroy(rig);
    close(file);
    return 0;
}

/* Finds the files of a recording, with its chapters and its partner, and has them parsed. */
#include "media/chapters.h"
#include "media/names.h"
#include "media/telemetry/formats.h"
#include "media/telemetry/partner.h"

#include <stdio.h>

/* The files of one lens. */
typedef struct Recording {
    char *name; /* It has no suffix that chooses a stream. */
    Chapters chapters;
} Recording;

typedef struct Search {
    Recording own, other;
    Partner partner; /* This is that of the first chapter, or of the first that lacks one. */
} Search;

static void release_recording(Recording *recording) {
    free(recording->name);
    chapters_release(&recording->chapters);
}

/* A name that leads to no file gives no chapters. Whoever opens it will say why. */
static WeftStatus find_chapters(Recording *recording, WeftError *error) {
    Chapters chapters = {0};
    const WeftStatus status = chapters_find(&chapters, recording->name, NULL);
    if (status)
        chapters_release(&chapters);
    recording->chapters = chapters;
    return status == WEFT_ERROR_MEMORY ? FAIL_MEMORY(error) : WEFT_OK;
}

static WeftStatus append_chapter(Recording *recording, const char *path, WeftError *error) {
    char *name, *before = recording->name;
    if (asprintf(&name, "%s%s%s", before ? before : "", before ? "+" : "", path) < 0)
        return FAIL_MEMORY(error);
    free(before);
    recording->name = name;
    return WEFT_OK;
}

/* Names the partner of each chapter that the caller has named. */
static WeftStatus find_other(Search *search, WeftError *error) {
    const Chapters *chapters = &search->own.chapters;
    const int named = name_exists(search->own.name) ? 1 : chapters->count;
    for (int index = 0; index < named; index++) {
        partner_find(chapters->list[index].name, &search->partner);
        if (!search->partner.exists)
            return WEFT_OK;
        TRY(append_chapter(&search->other, search->partner.path, error));
    }
    return find_chapters(&search->other, error);
}

/* A picture with one circle is about square. */
static bool may_have_partner(const char *path) {
    CameraFile file;
    const bool may =
        camera_file_open(&file, path) && !file.has_two_tracks && camera_file_has_aspect(&file, 1);
    camera_file_close(&file);
    return may;
}

/* Only the first lens's file has the readings. Names alone do not show that Insta360 wrote it. */
static bool is_led_by_other(const Search *search) {
    if (!search->other.chapters.count || search->partner.own_lens != 1)
        return false;
    CameraFile file;
    const bool leads = camera_file_open(&file, search->other.chapters.list[0].name) &&
                       camera_file_has_aspect(&file, 1) &&
                       (search->partner.naming == NAMING_FUSION || insta360_is_own(&file));
    camera_file_close(&file);
    return leads;
}

static void parse_chapters(Findings *findings, const Chapters *chapters) {
    bool goes_on = true;
    for (int index = 0; goes_on && index < chapters->count; index++) {
        CameraFile file;
        if ((goes_on = camera_file_open(&file, chapters->list[index].name)))
            formats_read(findings, &file);
        goes_on &= findings->telemetry.source != NULL;
        camera_file_close(&file);
    }
    findings->file = NULL;
}

static WeftStatus fail_without_partner(const Search *search, WeftError *error) {
    if (!search->partner.naming)
        return FAIL(error, WEFT_ERROR_IO,
                    "%s: holds one of the camera's two lenses, and its name does not tell the "
                    "other's file; name both files, the front lens's first",
                    search->own.name);
    return FAIL(error, WEFT_ERROR_IO,
                "%s: holds one of the camera's two lenses, and the other's file, %s, is missing; "
                "put it in the same folder, or name both files",
                search->own.name, name_basename(search->partner.path));
}

static WeftStatus read_recording(Search *search, bool alone, Findings *findings, WeftError *error) {
    TRY(find_chapters(&search->own, error));
    if (!search->own.chapters.count)
        return WEFT_OK;
    if (may_have_partner(search->own.chapters.list[0].name))
        TRY(find_other(search, error));
    const bool has_other = search->other.chapters.count, is_led = is_led_by_other(search);
    findings->own_lens = is_led ? 0 : search->partner.own_lens;
    findings->has_fusion_partner = has_other && search->partner.naming == NAMING_FUSION;
    parse_chapters(findings, is_led ? &search->other.chapters : &search->own.chapters);

    const char *names[2] = {search->own.name, NULL};
    if (findings->layout == LAYOUT_TWO_FILES) {
        if (!has_other && !alone)
            return fail_without_partner(search, error);
        const bool is_second = is_led || findings->own_lens == 1;
        names[is_second] = search->own.name;
        names[!is_second] = has_other ? search->other.name : NULL;
    } else if (is_led) {
        findings->telemetry.source = NULL;
    }
    return findings_finish(findings, names, error);
}

WeftStatus weft_telemetry_read(const char *name, bool alone, WeftWarn warn, void *user,
                               WeftTelemetry **telemetry, WeftError *error) {
    if (!name || !telemetry)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a name and a place for the telemetry are needed");
    *telemetry = NULL;
    if (name_is_url(name) || !strcmp(name, "-"))
        return WEFT_OK;
    const char *suffix = name_exists(name) ? NULL : name_stream_suffix(name);
    Search search = {.own.name = strndup(name, suffix ? (size_t)(suffix - name) : strlen(name)),
                     .partner.own_lens = -1};
    Findings *findings = findings_create(warn, user);
    const WeftStatus status = findings && search.own.name
                                  ? read_recording(&search, alone, findings, error)
                                  : FAIL_MEMORY(error);
    release_recording(&search.own);
    release_recording(&search.other);
    if (!status && findings->telemetry.source)
        *telemetry = &findings->telemetry;
    else
        weft_telemetry_free((WeftTelemetry *)findings);
    return status;
}

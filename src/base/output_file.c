#include "base/output_file.h"

#include "base/error.h"
#include "base/util.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A stem of this many bytes leaves room in a file's name for what a temporary name adds. */
enum { POLL_MS = 20, MAX_STEM = 200, MAX_EXTENSION = 16 };

static int make_temporary_name(const OutputFile *file, int attempt, char **name) {
    const char *own = basename(file->path), *dot = strrchr(own, '.');
    const int folder = (int)(own - file->path);
    const char *extension = dot && strlen(dot) < MAX_EXTENSION ? dot : own + strlen(own);
    int stem = (int)MIN(extension - own, MAX_STEM);
    /* Some file systems refuse a name that ends in half a UTF-8 character. */
    while (stem && (own[stem] & 0xc0) == 0x80)
        stem--;
    if (!file->is_recording)
        return asprintf(name, "%.*s.%.*s%s.%d-%d.tmp", folder, file->path, stem, own, extension,
                        (int)getpid(), attempt);
    return attempt ? asprintf(name, "%.*s.partial-%d%s", folder + stem, file->path, attempt + 1,
                              extension)
                   : asprintf(name, "%.*s.partial%s", folder + stem, file->path, extension);
}

/* The temporary file is in the same folder, because only there is renaming atomic. It never
 * replaces another file. */
static WeftStatus open_temporary(OutputFile *file, WeftError *error) {
    for (int attempt = 0;; attempt++) {
        char *name;
        if (make_temporary_name(file, attempt, &name) < 0)
            return FAIL_MEMORY(error);
        file->descriptor = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file->descriptor >= 0) {
            file->temporary = name;
            file->is_open = true;
            return WEFT_OK;
        }
        const int cause = errno;
        free(name);
        errno = cause;
        if (cause != EEXIST)
            return FAIL_SYSTEM(error, file->name, "write in its folder");
    }
}

/* Sets `path` to the file that the name leads to. Unlike realpath, this also follows a link to a
 * file that does not exist yet. The caller has ruled out a loop of links. */
static WeftStatus follow_links(OutputFile *file, WeftError *error) {
    char target[PATH_MAX];
    ssize_t length;
    file->path = strdup(file->name);
    while (file->path && (length = readlink(file->path, target, sizeof target)) > 0) {
        char *link = file->path;
        const int folder = target[0] == '/' ? 0 : (int)(basename(link) - link);
        if (asprintf(&file->path, "%.*s%.*s", folder, link, (int)length, target) < 0)
            file->path = NULL;
        free(link);
    }
    return file->path ? WEFT_OK : FAIL_MEMORY(error);
}

static bool is_stopped(const OutputFile *file) {
    return file->stop && file->stop(file->user);
}

/* A named pipe is opened without blocking, so that waits for its reader can be stopped. */
static WeftStatus open_named_pipe(OutputFile *file, WeftError *error) {
    while ((file->descriptor = open(file->name, O_WRONLY | O_NONBLOCK | O_CLOEXEC)) < 0 &&
           errno == ENXIO) {
        if (is_stopped(file))
            return FAIL(error, WEFT_ERROR_CANCELLED, "%s: stopped while it had no reader",
                        file->name);
        poll(NULL, 0, POLL_MS);
    }
    return WEFT_OK;
}

WeftStatus output_file_open(OutputFile *file, const char *name, WeftError *error) {
    file->name = name;
    struct stat older;
    const bool standard = !strcmp(name, "-"), exists = !standard && !stat(name, &older);
    if (standard || (exists && !S_ISREG(older.st_mode))) {
        if (standard)
            file->descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
        else if (S_ISFIFO(older.st_mode))
            TRY(open_named_pipe(file, error));
        else
            file->descriptor = open(name, O_WRONLY | O_CLOEXEC);
        if (file->descriptor < 0)
            return FAIL_SYSTEM(error, name, "write to it");
        file->is_open = true;
        fcntl(file->descriptor, F_SETPIPE_SZ, 1 << 20);
        return WEFT_OK;
    }
    if (exists ? access(name, W_OK) != 0 : errno != ENOENT)
        return FAIL_SYSTEM(error, name, "write to it");
    TRY(follow_links(file, error));
    TRY(open_temporary(file, error));
    if (exists)
        fchmod(file->descriptor, older.st_mode & 0777);
    return WEFT_OK;
}

WeftStatus output_file_check(const char *name, WeftError *error) {
    struct stat older;
    const bool exists = !stat(name, &older);
    if (!strcmp(name, "-") || (exists && !S_ISREG(older.st_mode) && !S_ISDIR(older.st_mode)))
        return WEFT_OK;
    if (exists && S_ISDIR(older.st_mode))
        return FAIL(error, WEFT_ERROR_IO, "%s: it is a folder; name a file", name);
    OutputFile trial = {0};
    const WeftStatus status = output_file_open(&trial, name, error);
    output_file_close(&trial);
    return status;
}

static WeftStatus wait_for_room(const OutputFile *file, WeftError *error) {
    struct pollfd request = {.fd = file->descriptor, .events = POLLOUT};
    for (int64_t waited = 0; !file->is_abandoned && !poll(&request, 1, POLL_MS); waited += POLL_MS)
        if (waited >= 1000LL * PIPE_STALL_SECONDS && is_stopped(file))
            return FAIL(error, WEFT_ERROR_CANCELLED, "%s: stopped while its reader took nothing",
                        file->name);
    return WEFT_OK;
}

WeftStatus output_file_write(OutputFile *file, const void *data, size_t bytes, WeftError *error) {
    for (size_t done = 0; done < bytes;) {
        if (file->is_abandoned)
            return FAIL(error, WEFT_ERROR_CANCELLED, "%s: closed before it was whole", file->name);
        const ssize_t count = write(file->descriptor, (const char *)data + done, bytes - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno == EAGAIN)
            TRY(wait_for_room(file, error));
        else if (errno != EINTR)
            return FAIL_SYSTEM(error, file->name, "write to it");
    }
    return WEFT_OK;
}

WeftStatus output_file_commit(OutputFile *file, WeftError *error) {
    const bool was_open = file->is_open;
    file->is_open = false;
    /* A network file system may report a full disk only now. */
    if ((was_open && close(file->descriptor)) ||
        (file->temporary && rename(file->temporary, file->path)))
        return FAIL_SYSTEM(error, file->name, "complete it");
    free(file->temporary);
    file->temporary = NULL;
    return WEFT_OK;
}

const char *output_file_keep_partial(OutputFile *file) {
    if (file->temporary)
        file->partial = file->temporary;
    file->temporary = NULL;
    return file->partial;
}

void output_file_close(OutputFile *file) {
    if (file->is_open)
        close(file->descriptor);
    if (file->temporary)
        unlink(file->temporary);
    free(file->path);
    free(file->temporary);
    free(file->partial);
    *file = (OutputFile){0};
}

static WeftStatus write_text(OutputFile *file, const char *name, const char *text,
                             WeftError *error) {
    TRY(output_file_open(file, strcmp(name, "-") != 0 ? name : "./-", error));
    TRY(output_file_write(file, text, strlen(text), error));
    /* A power cut must not replace someone's work by an empty file. */
    if (file->temporary && fsync(file->descriptor))
        return FAIL_SYSTEM(error, name, "write it");
    return output_file_commit(file, error);
}

WeftStatus output_file_save_text(const char *name, const char *text, WeftError *error) {
    OutputFile file = {0};
    const WeftStatus status = write_text(&file, name, text, error);
    output_file_close(&file);
    return status;
}

/* /tmp often lies in memory, and /var/tmp on a disk. */
const char *temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/var/tmp";
}

int open_nameless_file(const char *folder, size_t length) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s.weft-XXXXXX", (int)length, folder, length ? "/" : "");
    const int file = mkostemp(path, O_CLOEXEC);
    if (file >= 0)
        unlink(path);
    return file;
}

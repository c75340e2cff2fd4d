#include "base/output_file.h"

#include "base/error.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { POLL_MS = 20 };

/* The temporary file is in the same folder, because only there is renaming atomic. */
static WeftStatus open_temporary(OutputFile *file, WeftError *error) {
    const char *own = basename(file->path);
    for (int attempt = 0;; attempt++) {
        char *name;
        if (asprintf(&name, "%.*s.%.200s.%d-%d.tmp", (int)(own - file->path), file->path, own,
                     (int)getpid(), attempt) < 0)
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
            return FAIL_SYSTEM(error, file->name, "create it");
    }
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
    if (!(file->path = exists ? realpath(name, NULL) : strdup(name)))
        return errno == ENOMEM ? FAIL_MEMORY(error) : FAIL_SYSTEM(error, name, "create it");
    TRY(open_temporary(file, error));
    if (exists)
        fchmod(file->descriptor, older.st_mode & 0777);
    return WEFT_OK;
}

static WeftStatus wait_for_room(const OutputFile *file, WeftError *error) {
    struct pollfd request = {.fd = file->descriptor, .events = POLLOUT};
    for (int64_t waited = 0; !poll(&request, 1, POLL_MS); waited += POLL_MS)
        if (waited >= 1000LL * PIPE_STALL_SECONDS && is_stopped(file))
            return FAIL(error, WEFT_ERROR_CANCELLED, "%s: stopped while its reader took nothing",
                        file->name);
    return WEFT_OK;
}

WeftStatus output_file_write(OutputFile *file, const void *data, size_t bytes, WeftError *error) {
    for (size_t done = 0; done < bytes;) {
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

static bool close_as(OutputFile *file, const char *path) {
    const bool was_open = file->is_open;
    file->is_open = false;
    /* A network file system may report a full disk only now. */
    if ((was_open && close(file->descriptor)) || (file->temporary && rename(file->temporary, path)))
        return false;
    free(file->temporary);
    file->temporary = NULL;
    return true;
}

WeftStatus output_file_commit(OutputFile *file, WeftError *error) {
    return close_as(file, file->path) ? WEFT_OK : FAIL_SYSTEM(error, file->name, "complete it");
}

const char *output_file_keep_partial(OutputFile *file) {
    if (!file->temporary)
        return NULL;
    const char *dot = strrchr(basename(file->path), '.');
    const int stem = dot && dot[1] ? (int)(dot - file->path) : (int)strlen(file->path);
    if (asprintf(&file->partial, "%.*s.partial%s", stem, file->path, file->path + stem) < 0)
        return file->partial = NULL;
    return close_as(file, file->partial) ? file->partial : NULL;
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

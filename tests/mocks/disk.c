/* Loaded through LD_PRELOAD, this stands in for a disk. Each fdatasync copies the file as it then
 * is to "survivor", which is so what a power cut would leave. If the file "full" exists, there is
 * no room for any hidden file. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#undef _FILE_OFFSET_BITS
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

int fdatasync(int descriptor) {
    const int copy = open("survivor.new", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    off_t position = 0;
    sendfile(copy, descriptor, &position, INT_MAX);
    close(copy);
    return rename("survivor.new", "survivor");
}

int fallocate64(int descriptor, int mode, off64_t offset, off64_t length) {
    (void)mode, (void)offset, (void)length;
    char link[32], path[PATH_MAX] = "/";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    if (access("full", F_OK) || readlink(link, path, sizeof path - 1) < 0 ||
        strrchr(path, '/')[1] != '.')
        return 0;
    errno = ENOSPC;
    return -1;
}

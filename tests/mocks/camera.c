/* Loaded through LD_PRELOAD, this makes every plain file named *.camera a V4L2 camera. It gives
 * YUYV or grey, at any size up to 64x64 and any rate up to 60. Each frame is one level brighter.
 *
 * While NAME.camera.unplugged exists the camera is gone, and while NAME.camera.stalled exists it
 * gives no frame. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#undef _FILE_OFFSET_BITS
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/videodev2.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <time.h>
#include <unistd.h>

enum { SIDE = 64, BUFFERS = 32, BUFFER_BYTES = 2 * SIDE * SIDE, DESCRIPTORS = 1024 };

typedef struct Camera {
    struct v4l2_pix_format format;
    unsigned rate, frames;
    double due;
    _Atomic unsigned queued; /* This has a bit for each buffer that the driver owns. */
} Camera;

static Camera cameras[DESCRIPTORS];

static bool is_in_state(const char *path, const char *state) {
    char flag[PATH_MAX + 16];
    snprintf(flag, sizeof flag, "%s.%s", path, state);
    return !access(flag, F_OK);
}

int stat(const char *path, struct stat *status) {
    const char *dot = strrchr(path, '.');
    const int result = fstatat(AT_FDCWD, path, status, 0);
    if (!result && dot && !strcmp(dot, ".camera")) {
        status->st_mode = S_IFCHR | 0600;
        status->st_rdev = makedev(81, 0);
    }
    return result;
}

int stat64(const char *path, struct stat64 *status) {
    return stat(path, (struct stat *)status);
}

static int dequeue(Camera *camera, int descriptor, const char *path, struct v4l2_buffer *buffer) {
    struct timespec now;
    for (;; usleep(1000)) {
        clock_gettime(CLOCK_MONOTONIC, &now);
        const double seconds = (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
        if (seconds >= camera->due && camera->queued && !is_in_state(path, "stalled")) {
            camera->due = seconds + 1.0 / camera->rate;
            break;
        }
        if (fcntl(descriptor, F_GETFL) & O_NONBLOCK)
            return EAGAIN;
    }
    buffer->index = (unsigned)__builtin_ctz(camera->queued);
    camera->queued &= ~(1U << buffer->index);
    buffer->bytesused = camera->format.sizeimage;
    buffer->timestamp = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    unsigned char pixels[BUFFER_BYTES];
    memset(pixels, (int)(20 + camera->frames++ % 200), sizeof pixels);
    return pwrite(descriptor, pixels, sizeof pixels, (off_t)buffer->index * BUFFER_BYTES) < 0
               ? errno
               : 0;
}

static void set_format(Camera *camera, unsigned width, unsigned height, unsigned code) {
    const bool is_grey = code == V4L2_PIX_FMT_GREY;
    width = width < SIDE ? width : SIDE;
    height = height < SIDE ? height : SIDE;
    camera->format = (struct v4l2_pix_format){.width = width,
                                              .height = height,
                                              .pixelformat = is_grey ? code : V4L2_PIX_FMT_YUYV,
                                              .field = V4L2_FIELD_NONE,
                                              .sizeimage = width * height * (is_grey ? 1 : 2)};
}

/* Returns an errno, or 0. */
static int answer(int descriptor, const char *path, unsigned request, void *argument) {
    Camera *camera = &cameras[descriptor % DESCRIPTORS];
    struct v4l2_pix_format *format = &((struct v4l2_format *)argument)->fmt.pix;
    struct v4l2_captureparm *timing = &((struct v4l2_streamparm *)argument)->parm.capture;
    struct v4l2_buffer *buffer = argument;
    if (request == VIDIOC_QUERYCAP) {
        *camera = (Camera){.rate = 30};
        set_format(camera, SIDE, SIDE / 2, 0);
        ((struct v4l2_capability *)argument)->capabilities =
            V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
    } else if (request == VIDIOC_S_FMT || request == VIDIOC_G_FMT) {
        if (request == VIDIOC_S_FMT)
            set_format(camera, format->width, format->height, format->pixelformat);
        *format = camera->format;
    } else if (request == VIDIOC_S_PARM || request == VIDIOC_G_PARM) {
        if (request == VIDIOC_S_PARM)
            camera->rate = timing->timeperframe.denominator / timing->timeperframe.numerator;
        camera->rate = camera->rate < 60 ? camera->rate : 60;
        *timing = (struct v4l2_captureparm){.capability = V4L2_CAP_TIMEPERFRAME,
                                            .timeperframe = {1, camera->rate}};
    } else if (request == VIDIOC_REQBUFS) {
        ((struct v4l2_requestbuffers *)argument)->count = BUFFERS;
        return ftruncate(descriptor, (off_t)BUFFERS * BUFFER_BYTES) ? errno : 0;
    } else if (request == VIDIOC_QUERYBUF) {
        buffer->length = BUFFER_BYTES;
        buffer->m.offset = buffer->index * BUFFER_BYTES;
    } else if (request == VIDIOC_QBUF) {
        camera->queued |= 1U << buffer->index;
    } else if (request == VIDIOC_DQBUF) {
        return dequeue(camera, descriptor, path, buffer);
    } else if (request == VIDIOC_G_INPUT) {
        *(int *)argument = 0;
    } else if (request != VIDIOC_ENUMINPUT && request != VIDIOC_STREAMON &&
               request != VIDIOC_STREAMOFF) {
        return ENOTTY;
    }
    return 0;
}

int ioctl(int descriptor, unsigned long request, ...) {
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    if (_IOC_TYPE(request) != 'V' || readlink(link, path, sizeof path - 1) < 0)
        return (int)syscall(SYS_ioctl, descriptor, request, argument);
    errno = is_in_state(path, "unplugged") ? ENODEV
                                           : answer(descriptor, path, (unsigned)request, argument);
    return errno ? -1 : 0;
}

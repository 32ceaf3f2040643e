/* Two fake UVC cameras for LD_PRELOAD, on kernels that have no V4L2.
 *
 * /dev/videoN is the plain file $FAKE_V4L2/videoN, which also backs the mapped buffers; deleting
 * it unplugs the camera. No real camera can be reached. fake_v4l2.py describes each camera in
 * `cameras` and supplies its pictures through `next_frame`.
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/videodev2.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))
enum { CAMERAS = 2, BUFFERS = 4, BUFFER_BYTES = 4 << 20, CONTROLS = 5, FILES = 1024, FPS = 30 };

struct mode { unsigned format, width, height; };
struct camera {
    char name[32], port[32];
    struct mode modes[8], mode; /* the list ends with a zero format */
    int controls[CONTROLS];     /* -1 where the camera lacks one */
    int bus_full, busy, streaming, next_buffer;
} cameras[CAMERAS];
/* Writes a frame at `offset` of `file` and returns its length, or 0 while none is ready. */
int (*next_frame)(int camera, int file, long offset, double *time);
int (*frame_ready)(int camera);

static const struct { unsigned id; int low, high; } CONTROL[CONTROLS] = {
    {V4L2_CID_EXPOSURE_AUTO, 0, 3}, {V4L2_CID_EXPOSURE_ABSOLUTE, 3, 2047}, {V4L2_CID_GAIN, 0, 100},
    {V4L2_CID_FOCUS_AUTO, 0, 1},    {V4L2_CID_FOCUS_ABSOLUTE, 0, 250},
};
static int number_of[FILES]; /* one more than the camera that a file descriptor stands for */

static int fail(int code) { errno = code; return -1; }
static int is_fake(int file) { return file >= 0 && file < FILES && number_of[file]; }

static int unplugged(int file) {
    struct stat status;
    return fstat(file, &status) || status.st_nlink == 0;
}

int open(const char *path, int flags, ...) {
    va_list more;
    va_start(more, flags);
    int permissions = va_arg(more, int), number;
    va_end(more);
    if (sscanf(path, "/dev/video%d", &number) != 1) return REAL(open)(path, flags, permissions);
    char node[4096];
    snprintf(node, sizeof node, "%s/video%d", getenv("FAKE_V4L2"), number);
    int file = REAL(open)(node, flags & ~O_CREAT);
    if (file >= 0 && file < FILES) number_of[file] = number + 1;
    return file;
}
int open64(const char *path, int flags, ...) __attribute__((alias("open")));

int close(int file) {
    if (is_fake(file)) number_of[file] = 0;
    return REAL(close)(file);
}

DIR *opendir(const char *path) {
    return REAL(opendir)(strcmp(path, "/dev") ? path : getenv("FAKE_V4L2"));
}

int select(int count, fd_set *read, fd_set *write, fd_set *except, struct timeval *limit) {
    int file = count - 1;
    if (!is_fake(file)) return REAL(select)(count, read, write, except, limit);
    for (long waited_ms = 0; waited_ms < 1000 * limit->tv_sec; waited_ms += 4) {
        if (unplugged(file) || frame_ready(number_of[file] - 1)) return 1;
        usleep(4000);
    }
    return 0;
}

/* Like a real driver, grant the nearest thing and never say no. */
static void negotiate(struct camera *camera, struct v4l2_pix_format *asked) {
    long best = -1;
    for (struct mode *mode = camera->modes; mode->format; mode++) {
        long distance = labs((long)mode->width - asked->width) + labs((long)mode->height - asked->height);
        distance += 100000 * (mode->format != asked->pixelformat);
        if (best < 0 || distance < best) best = distance, camera->mode = *mode;
    }
}

static int control(struct camera *camera, unsigned request, void *argument) {
    struct v4l2_queryctrl *query = argument;
    struct v4l2_control *setting = argument;
    for (int n = 0; n < CONTROLS; n++) {
        if (CONTROL[n].id != setting->id || camera->controls[n] < 0) continue;
        int locked = (n == 1 && camera->controls[0] != V4L2_EXPOSURE_MANUAL) || (n == 4 && camera->controls[3] > 0);
        if (request == VIDIOC_QUERYCTRL) query->minimum = CONTROL[n].low, query->maximum = CONTROL[n].high;
        else if (request == VIDIOC_G_CTRL) setting->value = camera->controls[n];
        else if (locked) return fail(EACCES);
        else camera->controls[n] = setting->value < CONTROL[n].low ? CONTROL[n].low
                                 : setting->value > CONTROL[n].high ? CONTROL[n].high : setting->value;
        return 0;
    }
    return fail(EINVAL);
}

static int answer(int file, unsigned request, void *argument) {
    int number = number_of[file] - 1;
    struct camera *camera = &cameras[number];
    struct v4l2_capability *capability = argument;
    struct v4l2_pix_format *format = &((struct v4l2_format *)argument)->fmt.pix;
    struct v4l2_frmsizeenum *size = argument;
    struct v4l2_frmivalenum *interval = argument;
    struct v4l2_buffer *buffer = argument;
    unsigned found = 0;
    double time;
    if (unplugged(file)) return camera->streaming = 0, fail(ENODEV);
    switch (request) {
    case VIDIOC_QUERYCAP:
        memcpy(capability->card, camera->name, 32);
        memcpy(capability->bus_info, camera->port, 32);
        capability->capabilities = capability->device_caps = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
        return 0;
    case VIDIOC_ENUM_FRAMESIZES:
        for (struct mode *mode = camera->modes; mode->format; mode++)
            if (mode->format == size->pixel_format && found++ == size->index) {
                size->type = V4L2_FRMSIZE_TYPE_DISCRETE;
                size->discrete = (struct v4l2_frmsize_discrete){mode->width, mode->height};
                return 0;
            }
        return fail(EINVAL);
    case VIDIOC_ENUM_FRAMEINTERVALS:
        interval->type = V4L2_FRMIVAL_TYPE_DISCRETE;
        interval->discrete = (struct v4l2_fract){1, 2 * FPS / (1 + interval->index)};
        return interval->index < 3 ? 0 : fail(EINVAL);
    case VIDIOC_S_FMT:
        if (camera->busy || camera->streaming) return fail(EBUSY);
        negotiate(camera, format);
        /* fall through */
    case VIDIOC_G_FMT:
        *format = (struct v4l2_pix_format){camera->mode.width, camera->mode.height, camera->mode.format,
                                           V4L2_FIELD_NONE, 2 * camera->mode.width,
                                           2 * camera->mode.width * camera->mode.height};
        return 0;
    case VIDIOC_S_PARM:
    case VIDIOC_G_PARM:
        ((struct v4l2_streamparm *)argument)->parm.capture.timeperframe = (struct v4l2_fract){1, FPS};
        return 0;
    case VIDIOC_REQBUFS:
    case VIDIOC_QBUF:
        return 0;
    case VIDIOC_STREAMON:
        return camera->bus_full ? fail(ENOSPC) : (camera->streaming = 1, 0);
    case VIDIOC_STREAMOFF:
        return camera->streaming = 0;
    case VIDIOC_DQBUF:
        if (!camera->streaming) return fail(EINVAL);
        buffer->index = camera->next_buffer;
        buffer->bytesused = next_frame(number, file, (long)buffer->index * BUFFER_BYTES, &time);
        if (!buffer->bytesused) return fail(EAGAIN);
        buffer->timestamp = (struct timeval){time, 1e6 * (time - (long)time)};
        camera->next_buffer = (camera->next_buffer + 1) % BUFFERS;
        /* fall through */
    case VIDIOC_QUERYBUF:
        buffer->length = BUFFER_BYTES;
        buffer->m.offset = buffer->index * BUFFER_BYTES;
        return 0;
    case VIDIOC_QUERYCTRL:
    case VIDIOC_G_CTRL:
    case VIDIOC_S_CTRL:
        return control(camera, request, argument);
    }
    return fail(ENOTTY);
}

int ioctl(int file, unsigned long request, ...) {
    va_list more;
    va_start(more, request);
    void *argument = va_arg(more, void *);
    va_end(more);
    return is_fake(file) ? answer(file, request, argument) : REAL(ioctl)(file, request, argument);
}

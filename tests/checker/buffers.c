/* Seeded contents in guarded memory. */
#include "buffers.h"

#include "base/image.h"
#include "base/util.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static u64 next_random(Check *check) {
    u64 mixed = check->state->random += 0x9e3779b97f4a7c15u;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9u;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebu;
    return mixed ^ mixed >> 31;
}

int check_random(Check *check, int low, int high) {
    return (int)(low + (i64)(next_random(check) % (u64)((i64)high - low + 1)));
}

void check_describe(Check *check, const char *format, ...) {
    char *text = check->state->description;
    const size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, sizeof check->state->description - used, format, arguments);
    va_end(arguments);
}

static void give_up(const char *cause) {
    fprintf(stderr, "weft-check: %s\n", cause);
    exit(1);
}

static u8 *random_bytes(Check *check, size_t bytes) {
    enum { NOISE, MORE_NOISE, EXTREME_BYTES, EXTREME_WORDS, RUNS, GENTLE };
    const int style = check->timing ? NOISE : check_random(check, NOISE, GENTLE);
    u8 *content = malloc(bytes + sizeof(u64));
    if (!content)
        give_up("out of memory");
    u64 run = ~(u64)0;
    for (size_t at = 0; at < bytes; at += sizeof(u64)) {
        u64 word = next_random(check);
        if (style == EXTREME_BYTES)
            word = (word & 0x0101010101010101u) * 0xff;
        else if (style == EXTREME_WORDS)
            word = (word & 0x0001000100010001u) * 0xffff;
        else if (style == RUNS)
            word = run = word % 32 ? run : ~run;
        else if (style == GENTLE)
            word = (word & 0x0707070707070707u) + 0x7c7c7c7c7c7c7c7cu;
        memcpy(content + at, &word, sizeof word);
    }
    return content;
}

DeviceRef check_buffer_of(Check *check, const void *content, size_t bytes, size_t alignment) {
    if (check->state->buffer_count == MAX_CHECK_BUFFERS)
        give_up("a case has too many buffers");
    CheckBuffer *buffer = &check->state->buffers[check->state->buffer_count++];
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), inside = ROUND_UP(MAX(bytes, 1), page);
    *buffer = (CheckBuffer){.mapping_bytes = inside + 2 * page, .bytes = bytes};
    buffer->mapping =
        mmap(NULL, buffer->mapping_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (buffer->mapping == MAP_FAILED ||
        mprotect(buffer->mapping + page, inside, PROT_READ | PROT_WRITE))
        give_up("out of memory");
    const bool at_end = !check->timing && check_random(check, 0, 2);
    const size_t lead = at_end ? (inside - bytes) / alignment * alignment : 0;
    buffer->host = buffer->mapping + page + lead;
    memcpy(buffer->host, content, bytes);
    if (device_memory(check->device) == WEFT_MEMORY_HOST)
        return (DeviceRef){buffer->host, 0};
    /* The device's copy is misaligned like the host's, and ends exactly at its allocation's end so
     * that compute-sanitizer sees an overrun. */
    WeftError error;
    if (device_alloc(check->device, lead % 256 + bytes, &buffer->on_device, &error))
        give_up(error.message);
    buffer->on_device.offset = lead % 256;
    device_upload(check->device, buffer->on_device, buffer->host, bytes);
    return buffer->on_device;
}

DeviceRef check_buffer(Check *check, size_t bytes, size_t alignment) {
    u8 *content = random_bytes(check, bytes);
    const DeviceRef buffer = check_buffer_of(check, content, bytes, alignment);
    free(content);
    return buffer;
}

WeftFormat check_format(Check *check, WeftFormat last) {
    const int number = check_random(check, WEFT_FORMAT_GRAY, (int)last + 2);
    return (WeftFormat)(number <= (int)last ? number : WEFT_FORMAT_BGR48 + number - (int)last - 1);
}

WeftImage check_image(Check *check, WeftFormat format, int width, int height) {
    enum { TIGHT, PADDED, ALIGNED };
    WeftImage image = {.format = format, .width = width, .height = height};
    image.memory = device_memory(check->device);
    const WeftFormatInfo *info = weft_format_info(format);
    const int layout = check->timing ? ALIGNED : check_random(check, TIGHT, ALIGNED);
    const size_t alignment = layout == ALIGNED ? CACHE_LINE : (size_t)info->sample_bytes;
    const bool may_turn = !check->timing && !check_random(check, 0, 2);
    for (int plane = 0; plane < info->plane_count; plane++) {
        const size_t row_bytes = weft_image_row_bytes(&image, plane);
        const size_t padding = layout == PADDED ? (size_t)check_random(check, 1, 70) : 0;
        const size_t stride = ROUND_UP(row_bytes + padding, alignment);
        const size_t bytes = stride * (size_t)(weft_image_rows(&image, plane) - 1) + row_bytes;
        u8 *content = random_bytes(check, bytes);
        if (info->sample_bytes == 2 && info->depth + info->shift < 16)
            for (size_t at = 1; at < bytes; at += 2)
                content[at] &= (1 << (info->depth - 8)) - 1;
        const DeviceRef buffer = check_buffer_of(check, content, bytes, alignment);
        free(content);
        image.planes[plane] = (WeftPlane){buffer.handle, buffer.offset, stride};
    }
    WeftImage directions = image;
    for (int plane = 0; plane < info->plane_count && may_turn; plane++)
        directions.planes[plane].stride = check_random(check, 0, 3) ? (size_t)-1 : 1;
    image_match_direction(&image, &directions);
    return image;
}

WeftStatus check_collect(Check *check, WeftError *error) {
    for (int index = 0; index < check->state->buffer_count; index++) {
        const CheckBuffer *buffer = &check->state->buffers[index];
        if (buffer->on_device.handle)
            device_download(check->device, buffer->host, buffer->on_device, buffer->bytes);
    }
    return device_finish(check->device, error);
}

void check_release(Check *check) {
    for (int index = 0; index < check->state->buffer_count; index++) {
        const CheckBuffer *buffer = &check->state->buffers[index];
        device_free(check->device, buffer->on_device);
        munmap(buffer->mapping, buffer->mapping_bytes);
    }
}

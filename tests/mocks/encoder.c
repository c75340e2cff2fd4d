/* Loaded through LD_PRELOAD, this prints the options with which an encoder is opened. That shows
 * them for an encoder that needs hardware which the machine lacks. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <stdio.h>

typedef int OpenCodec(void *context, const void *codec, void **options);
typedef int FormatOptions(const void *options, char **text, char between, char after);

OpenCodec avcodec_open2;

int avcodec_open2(void *context, const void *codec, void **options) {
    FormatOptions *format = (FormatOptions *)dlsym(RTLD_NEXT, "av_dict_get_string");
    char *text;
    if (options && format(*options, &text, '=', ' ') >= 0)
        fprintf(stderr, "options: %s\n", text);
    return ((OpenCodec *)dlsym(RTLD_NEXT, "avcodec_open2"))(context, codec, options);
}

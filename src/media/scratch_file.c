#include "media/scratch_file.h"

#include "base/util.h"
#include "media/names.h"
#include "media/report.h"

#include <unistd.h>

WeftStatus scratch_file_open(OutputFile *scratch, const OutputFile *output, WeftError *error) {
    const char *beside = output->temporary, *folder = beside ? beside : temporary_folder();
    *scratch = (OutputFile){.name = beside ? output->name : folder};
    scratch->descriptor = open_nameless_file(
        folder, beside ? (size_t)(name_basename(beside) - beside) : strlen(folder));
    if (scratch->descriptor < 0)
        return FAIL_SYSTEM(error, scratch->name, "make a temporary file");
    scratch->is_open = true;
    return WEFT_OK;
}

WeftStatus file_write_at(OutputFile *file, uint64_t at, const void *data, size_t bytes,
                         WeftError *error) {
    if (lseek(file->descriptor, (off_t)at, SEEK_SET) < 0)
        return FAIL_SYSTEM(error, file->name, "write to it");
    return output_file_write(file, data, bytes, error);
}

WeftStatus file_read_at(const OutputFile *file, uint64_t at, void *data, size_t bytes,
                        WeftError *error) {
    const ssize_t count = pread(file->descriptor, data, bytes, (off_t)at);
    if (count == (ssize_t)bytes)
        return WEFT_OK;
    errno = count < 0 ? errno : EIO;
    return FAIL_SYSTEM(error, file->name, "read back what was written");
}

static WeftStatus copy(const OutputFile *scratch, OutputFile *output, WeftError *error) {
    char block[1 << 16];
    const off_t size = lseek(scratch->descriptor, 0, SEEK_END);
    for (off_t done = 0; done < size; done += sizeof block) {
        const size_t bytes = MIN((size_t)(size - done), sizeof block);
        TRY(file_read_at(scratch, (uint64_t)done, block, bytes, error));
        TRY(output_file_write(output, block, bytes, error));
    }
    return WEFT_OK;
}

WeftStatus file_encode_seeking(OutputFile *output, FileEncoder *encode, void *context,
                               WeftError *error) {
    if (output->temporary)
        return encode(context, output, error);
    OutputFile scratch;
    TRY(scratch_file_open(&scratch, output, error));
    WeftStatus status = encode(context, &scratch, error);
    if (!status)
        status = copy(&scratch, output, error);
    output_file_close(&scratch);
    return status;
}

/* Writes headerless frames to a file or a pipe. */
#include "base/image.h"
#include "media/report.h"
#include "media/sink.h"

#include <unistd.h>

static WeftStatus write_frame(Sink *sink, Frame *frame, int64_t step, WeftError *error) {
    (void)step;
    const WeftImage *image = &frame->image;
    TRY(output_file_write(&sink->file, image_row(image, 0, 0), weft_image_packed_bytes(image),
                          error));
    sink->kept = sink->file.temporary;
    return WEFT_OK;
}

/* Cuts off the incomplete frame that a failed write may have left at the end. */
static WeftStatus finish(Sink *sink, WeftError *error) {
    if (!sink->file.temporary)
        return WEFT_OK;
    const off_t end = lseek(sink->file.descriptor, 0, SEEK_CUR);
    const off_t rest = end % (off_t)weft_image_packed_bytes(&sink->picture);
    if (rest && ftruncate(sink->file.descriptor, end - rest))
        return FAIL_SYSTEM(error, sink->name, "complete it");
    return WEFT_OK;
}

WeftStatus headerless_sink_open(Sink *sink, WeftError *error) {
    sink->write = write_frame;
    sink->finish = finish;
    sink->file.is_recording = true;
    return output_file_open(&sink->file, sink->name, error);
}

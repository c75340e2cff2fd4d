#include "bus.h"

#include <gst/base/gstaggregator.h>

static void post(GstElement *element, GstMessageType type, GQuark domain, int code,
                 const char *text) {
    /* A file's name may be in any encoding, and a message must be UTF-8. */
    gst_element_message_full(element, type, domain, code, g_utf8_make_valid(text, -1), NULL,
                             __FILE__, GST_FUNCTION, __LINE__);
}

GstFlowReturn bus_fail(GstElement *element, const WeftError *error) {
    GQuark domain = GST_RESOURCE_ERROR;
    int code = GST_RESOURCE_ERROR_SETTINGS;
    switch (error->status) {
    case WEFT_ERROR_CANCELLED:
        return GST_FLOW_FLUSHING;
    case WEFT_ERROR_MEMORY:
        code = GST_RESOURCE_ERROR_NO_SPACE_LEFT;
        break;
    case WEFT_ERROR_DEVICE:
    case WEFT_ERROR_IO:
        code = GST_RESOURCE_ERROR_FAILED;
        break;
    case WEFT_ERROR_DATA:
    case WEFT_ERROR_UNSUPPORTED:
        domain = GST_STREAM_ERROR;
        code = GST_STREAM_ERROR_FORMAT;
        break;
    default:
        break;
    }
    post(element, GST_MESSAGE_ERROR, domain, code, error->message);
    return GST_FLOW_ERROR;
}

void bus_warn(GstElement *element, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    post(element, GST_MESSAGE_WARNING, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED, text);
    g_free(text);
}

void bus_tell(GstElement *element, GstStructure *structure) {
    gst_element_post_message(element, gst_message_new_element(GST_OBJECT(element), structure));
}

void bus_forward_warning(void *element, const char *message) {
    bus_warn(element, "%s", message);
}

bool bus_is_streaming(void *element, double done) {
    (void)done;
    GstPad *source = GST_AGGREGATOR_SRC_PAD(element);
    GST_OBJECT_LOCK(source);
    const bool is_flushing = GST_PAD_IS_FLUSHING(source);
    GST_OBJECT_UNLOCK(source);
    return !is_flushing;
}

/* Any bytes as the code, handlers and stack maps of a well-formed class, so that all the effort reaches the verifier.
 * Whatever it accepts must have sound frame maps. */
#include "../support/subject.h"

typedef struct {
    uint8_t method, limits, handler_count, frame_bytes;
} Shape;

static Bytes take(Bytes *input, uint32_t length) {
    Bytes part = {input->data, length};
    *input = (Bytes){input->data + length, input->length - length};
    return part;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {NULL, "m", "<init>"};
    static const char *const descriptors[] = {"()V", "(JLSibling;)V", "([[I[BD)Lother/Parent;", "(LFace;F)J"};
    if (size < sizeof(Shape) || size > UINT16_MAX) return 0;
    Bytes input = {data, (uint32_t)size};
    const Shape *shape = (const Shape *)take(&input, sizeof *shape).data;
    uint32_t handler_bytes = shape->handler_count % 4 * sizeof(Handler);
    if (handler_bytes + shape->frame_bytes > input.length) return 0;
    Subject subject = {.name = names[shape->method % COUNT_OF(names)],
                       .descriptor = descriptors[shape->method / COUNT_OF(names) % COUNT_OF(descriptors)],
                       .max_stack = shape->limits % 16,
                       .max_locals = shape->limits / 16};
    subject.handlers = take(&input, handler_bytes);
    subject.frames = take(&input, shape->frame_bytes);
    subject.code = input;
    try_class(buffer_bytes(subject_write(&subject)));
    return 0;
}

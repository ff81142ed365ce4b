/* The StackMapTable attribute (JVMS 4.7.4), and whether the current frame may flow into one of its frames. */
#include "classfile/verify_method.h"

enum {
    SAME_LOCALS_ONE_OPERAND = 64,
    RESERVED = 128,
    SAME_LOCALS_ONE_OPERAND_EXTENDED = 247,
    SAME_EXTENDED = 251, /* The three forms below it remove locals, and the three above it add some. */
    FULL = 255,
};

enum { ITEM_OBJECT = 7, ITEM_UNINITIALIZED };

#define FORMAT_ERROR(v, problem) verify_fail_format(v, "StackMapTable format error: " problem)

static const TypeList empty;

typedef struct {
    const uint8_t *position, *end;
} Reader;

static bool take(Verifier *v, Reader *reader, int bytes, int *value) {
    if (reader->end - reader->position < bytes) return FORMAT_ERROR(v, "access beyond the end of attribute");
    *value = bytes == 1 ? *reader->position : read_u16(reader->position);
    reader->position += bytes;
    return true;
}

static const TypeList *append(Verifier *v, const TypeList *list, Type type) {
    TypeList longer = {type, list->slots + 1 + type_is_wide(type),
                       list->has_uninitialized_this || type.kind == KIND_UNINITIALIZED_THIS, list};
    return arena_copy(v->scratch, &longer, sizeof longer);
}

static bool take_type(Verifier *v, Reader *reader, Type *type) {
    static const char kinds[ITEM_OBJECT] = {KIND_TOP, 'I', 'F', 'D', 'J', KIND_NULL, KIND_UNINITIALIZED_THIS};
    int item = 0, operand = 0;
    TRY(take(v, reader, 1, &item));
    if (item > ITEM_UNINITIALIZED) return FORMAT_ERROR(v, "bad verification type");
    if (item < ITEM_OBJECT) {
        *type = type_of_kind(kinds[item]);
        return true;
    }
    TRY(take(v, reader, 2, &operand));
    if (item == ITEM_OBJECT) {
        if (constant_tag(v->constants, operand) != CONSTANT_Class) return FORMAT_ERROR(v, "bad class index");
        *type = verify_class_type(v, operand);
        return true;
    }
    if (operand >= v->code->length || !v->marks[operand] || v->code->bytes[operand] != OP_new)
        return FORMAT_ERROR(v, "bad offset for Uninitialized");
    *type = (Type){.name = operand, .kind = KIND_UNINITIALIZED};
    return true;
}

static bool take_types(Verifier *v, Reader *reader, int count, int most_slots, const TypeList **list) {
    while (count--) {
        Type type;
        TRY(take_type(v, reader, &type));
        *list = append(v, *list, type);
        if ((*list)->slots > most_slots) return FORMAT_ERROR(v, "bad type array size");
    }
    return true;
}

/* Turns the previous frame into the next. */
static bool take_frame(Verifier *v, Reader *reader, StackMapFrame *frame) {
    int form = 0;
    TRY(take(v, reader, 1, &form));
    if (form >= RESERVED && form < SAME_LOCALS_ONE_OPERAND_EXTENDED) return FORMAT_ERROR(v, "reserved frame type");
    int delta = form % SAME_LOCALS_ONE_OPERAND;
    if (form >= RESERVED) TRY(take(v, reader, 2, &delta));
    frame->bci += delta + 1;
    frame->stack = &empty;
    if (form < SAME_LOCALS_ONE_OPERAND) return true;
    if (form <= SAME_LOCALS_ONE_OPERAND_EXTENDED) return take_types(v, reader, 1, v->code->max_stack, &frame->stack);
    for (; form < SAME_EXTENDED; form++) {
        frame->locals = frame->locals->before;
        if (!frame->locals) return FORMAT_ERROR(v, "bad chop");
    }
    if (form < FULL) return take_types(v, reader, form - SAME_EXTENDED, v->code->max_locals, &frame->locals);
    frame->locals = &empty;
    int count = 0;
    return take(v, reader, 2, &count) && take_types(v, reader, count, v->code->max_locals, &frame->locals) &&
           take(v, reader, 2, &count) && take_types(v, reader, count, v->code->max_stack, &frame->stack);
}

static StackMapFrame first_frame(Verifier *v) {
    StackMapFrame frame = {-1, &empty, &empty};
    if (!(v->method->access & ACC_STATIC)) {
        bool constructs = v->file->super_class && constant_utf8(v->constants, v->method->name) == SYMBOL("<init>");
        frame.locals = append(v, &empty, constructs ? type_of_kind(KIND_UNINITIALIZED_THIS) : v->own_type);
    }
    const char *p = constant_utf8(v->constants, v->method->descriptor)->text + 1;
    while (*p != ')') frame.locals = append(v, frame.locals, type_take(&p));
    p++;
    v->result = type_take(&p);
    return frame;
}

bool verify_read_frames(Verifier *v) {
    StackMapFrame frame = first_frame(v);
    verify_enter_frame(v, &frame);
    Bytes table = attribute_find(v->code->attributes, ATTRIBUTE_StackMapTable);
    if (!table.length) return true;
    Reader reader = {table.data, table.data + table.length};
    int count = 0;
    TRY(take(v, &reader, 2, &count));
    v->frames = ARENA_ARRAY(v->scratch, StackMapFrame, MIN(count, v->code->length));
    while (v->frame_count < count) {
        TRY(take_frame(v, &reader, &frame));
        if (frame.bci >= v->code->length || !v->marks[frame.bci])
            return verify_fail(v, "StackMapTable error: bad offset", "No instruction starts at %d.", frame.bci);
        v->frames[v->frame_count++] = frame;
    }
    return reader.position == reader.end || FORMAT_ERROR(v, "wrong attribute size");
}

static void spread(const TypeList *list, Type *slots) {
    for (; list->before; list = list->before) {
        slots[list->slots - 1] = type_of_kind(KIND_UPPER_HALF);
        slots[list->before->slots] = list->type;
    }
}

static bool has_uninitialized_this(const StackMapFrame *frame) {
    return frame->locals->has_uninitialized_this || frame->stack->has_uninitialized_this;
}

void verify_enter_frame(Verifier *v, const StackMapFrame *frame) {
    while (v->locals_used > frame->locals->slots) v->locals[--v->locals_used] = type_of_kind(KIND_TOP);
    spread(frame->locals, v->locals);
    spread(frame->stack, v->stack);
    v->locals_used = frame->locals->slots;
    v->depth = frame->stack->slots;
    v->is_this_uninitialized = has_uninitialized_this(frame);
    v->have_locals_changed = true;
}

/* A flow into a frame, for the wording of its errors. */
typedef struct {
    const char *headline; /* Followed by the frame's bci. */
    const StackMapFrame *frame;
} Flow;

static const char *headline_of(Verifier *v, Flow flow) {
    return arena_format(v->scratch, "%s%d", flow.headline, flow.frame->bci);
}

MAY_GC static bool match_slots(Verifier *v, Flow flow, const Type *slots, const TypeList *list, const char *place) {
    for (; list->before; list = list->before) {
        int slot = list->before->slots;
        Type found = slots[slot];
        if (type_is_wide(found) && slots[slot + 1].kind != KIND_UPPER_HALF) found = type_of_kind(KIND_TOP);
        if (LIKELY(type_is_identical(found, list->type))) continue;
        Assignability answer = type_assignability(v->host, found, list->type);
        if (answer == ASSIGNABLE) continue;
        if (answer == LOADING_FAILED) return false;
        const char *wanted =
            arena_format(v->scratch, "%s (stack map, %s[%d])", type_describe(v->scratch, list->type), place, slot);
        return verify_fail_type(v, headline_of(v, flow), found, place, slot, wanted);
    }
    return true;
}

MAY_GC static bool match_frame(Verifier *v, Flow flow, const Type *stack, int depth) {
    if (depth != flow.frame->stack->slots)
        return verify_fail(v, headline_of(v, flow), "Current frame's stack size doesn't match stackmap.");
    TRY(match_slots(v, flow, v->locals, flow.frame->locals, "locals"));
    TRY(match_slots(v, flow, stack, flow.frame->stack, "stack"));
    return !v->is_this_uninitialized || has_uninitialized_this(flow.frame) ||
           verify_fail(v, headline_of(v, flow), "Current frame's flags are not assignable to stack map frame's.");
}

static const StackMapFrame *frame_at(Verifier *v, int bci, const char *place) {
    for (int low = 0, high = v->frame_count; low < high;) {
        int middle = (low + high) / 2;
        if (v->frames[middle].bci == bci) return &v->frames[middle];
        if (v->frames[middle].bci < bci)
            low = middle + 1;
        else
            high = middle;
    }
    verify_fail(v, arena_format(v->scratch, "Expecting a stackmap frame at %s %d", place, bci),
                "Expected stackmap frame at this location.");
    return NULL;
}

bool verify_fall_into(Verifier *v, const StackMapFrame *frame) {
    return match_frame(v, (Flow){"Instruction type does not match stack map at ", frame}, v->stack, v->depth);
}

bool verify_branch(Verifier *v, int target) {
    Flow flow = {"Inconsistent stackmap frames at branch target ", TRY(frame_at(v, target, "branch target"))};
    return match_frame(v, flow, v->stack, v->depth);
}

bool verify_handlers(Verifier *v) {
    const Handler *handler = bytecode_handlers(v->code);
    for (const Handler *end = handler + v->code->handler_count; handler < end; handler++) {
        if (v->bci < handler->start || v->bci >= handler->end) continue;
        Type caught =
            handler->catch_type ? verify_class_type(v, handler->catch_type) : type_named(SYMBOL("java/lang/Throwable"));
        Flow flow = {"Stack map does not match the one at exception handler ",
                     TRY(frame_at(v, handler->target, "exception handler"))};
        TRY(match_frame(v, flow, &caught, 1));
    }
    return true;
}

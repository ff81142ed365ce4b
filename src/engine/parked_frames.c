/* Frames are written youngest first, as a walk meets them, and read backwards. So each item ends with its header.
 *
 *   int[]:        ParkedStack, waiter (at a monitor), monitors, youngest segment's records, gap, older segments
 *   older:        Segment, records, its word count
 *   interpreted:  operands, locals, lock (if synchronized), keeper (if unloadable), bci | operands << 16, body | tag
 *   replaced:     body | tag
 *   native:       method | tag
 *   run:          (registers, the stub's own return address), frames, bytes | tag
 *   frame:        the live spill slots that its FrameShape lists, keeper, return address
 *   slots:        for each 16, their values and then two bits each that say how they were stored
 *
 * The Object[] has the references in the same order, with its own gap. A keeper only keeps a class or code alive. */
#include "engine/parked_frames.h"

#include "arch/calls.h"
#include "base/flags.h"
#include "engine/frame_shapes.h"
#include "engine/installed.h"
#include "gc/gc.h"
#include "heap/roots.h"
#include "interp/interpreter.h"
#include "link/loading.h"
#include "model/agent_notices.h"
#include "model/code_cache.h"
#include "runtime/objects.h"
#include "thread/compiled_frame.h"
#include "thread/safepoint.h"

#include <string.h>

/* A tag is a FrameKind and a flag. */
#define TAG_KIND 3u
#define TAG_RETURNS_TO_C 4u
#define TAG_HAS_REGISTERS 4u /* Of a run. */
#define TAG_BITS 7u
#define AWAITS_DEOPTIMIZATION 0x80000000u /* Beside a return address, which is an offset in the code cache. */

#define HEADER_WORDS (sizeof(ParkedStack) / sizeof(uint32_t))
#define WAITER_WORDS (sizeof(Waiter *) / sizeof(uint32_t))
#define LINK_WORDS 2 /* A saved frame pointer and a return address. */
#define REGISTER_WORDS (sizeof(SavedRegisters) / sizeof(void *))
#define GROUP_SLOTS 16
#define SPARE_SHARE 4    /* An array that has been outgrown gets this fraction more than it needs. */
#define MOST_WASTE 4     /* An array is replaced if it is this many times too long, */
#define WASTE_LENGTH 256 /* and by more than this. */

/* A thread seldom returns far before it stops again, and one that does should meet few cuts. So each older segment has
 * as many frames as all the younger ones, between these bounds. */
#define FEWEST_SEGMENT_FRAMES 4
#define MOST_SEGMENT_FRAMES 64

typedef enum { SLOT_ZERO, SLOT_REF, SLOT_NARROW, SLOT_WIDE } SlotForm;

typedef struct {
    uint32_t word_count, ref_count;
    uint32_t native_bytes, side_slots; /* What it and all older ones need. */
} Segment;

#define SEGMENT_WORDS (sizeof(Segment) / sizeof(uint32_t))

/* The operands of a FRAME_PARKED record. */
typedef struct {
    Handle continuation;
    void **native_end; /* NULL once the frames have been copied. */
    uint32_t words;    /* Of its segments. Saving files more in front of them, whose frames are still on the stack. */
} Expansion;

#define PARKED_FRAME_SLOTS ((sizeof(Frame) + sizeof(Expansion)) / sizeof(Slot))

/* It writes all segments one after another, and goes on counting when it has filled an array's gap. */
typedef struct {
    uint32_t *words;
    Ref *refs;
    size_t word_count, word_capacity, ref_count, ref_capacity;
    uint32_t next_frames;                 /* For the next segment. */
    uint32_t frames_left;                 /* Until the segment is full. */
    uint32_t native_bytes;                /* Of all runs so far. */
    const Slot *side_base;                /* From which a segment's side_slots are counted. */
    size_t youngest_words, youngest_refs; /* 0 until the first cut. */
    size_t segment_start, segment_refs;   /* Where the older segment that is being written began. */
    bool lacks_keeper;
} Packer;

/* For a signal handler: the arrays may disagree with the thread's FRAME_PARKED record. */
static __thread bool is_moving_frames;

static ALWAYS_INLINE void set_moving_frames(bool is_moving) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    is_moving_frames = is_moving;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static Object *words_of(const Object *continuation) {
    return object_load_ref(continuation, offsets.Continuation_vm_words);
}
static Object *refs_of(const Object *continuation) {
    return object_load_ref(continuation, offsets.Continuation_vm_refs);
}
static size_t length_of(const Object *array) { return array ? (size_t)array_length(array) : 0; }

static ALWAYS_INLINE void put_word(Packer *p, uint32_t word) {
    if (LIKELY(p->word_count < p->word_capacity)) p->words[p->word_count] = word;
    p->word_count++;
}

static ALWAYS_INLINE void put_ref(Packer *p, Ref ref) {
    if (LIKELY(p->ref_count < p->ref_capacity)) {
        barrier_log_slot(&p->refs[p->ref_count]);
        STORE_WHOLE(p->refs[p->ref_count], ref);
    }
    p->ref_count++;
}

static bool has_room(const Packer *p) { return p->word_count <= p->word_capacity && p->ref_count <= p->ref_capacity; }

static void end_older_segment(Packer *p) {
    put_word(p, (uint32_t)(p->word_count + 1 - p->segment_start));
    if (!has_room(p)) return;
    Segment *segment = (Segment *)&p->words[p->segment_start];
    segment->word_count = (uint32_t)(p->word_count - p->segment_start);
    segment->ref_count = (uint32_t)(p->ref_count - p->segment_refs);
}

/* Starts an older segment, whose records lie below `end`. For now its native_bytes are those of the younger ones. */
static NOINLINE void cut(Packer *p, const Slot *end) {
    if (has_room(p) && (p->words[p->word_count - 1] & TAG_KIND) != FRAME_COMPILED)
        p->words[p->word_count - 1] |= TAG_RETURNS_TO_C;
    if (p->youngest_words) {
        end_older_segment(p);
    } else {
        p->youngest_words = p->word_count;
        p->youngest_refs = p->ref_count;
    }
    p->segment_start = p->word_count;
    p->segment_refs = p->ref_count;
    p->word_count += SEGMENT_WORDS;
    if (has_room(p))
        *(Segment *)&p->words[p->segment_start] =
            (Segment){.native_bytes = p->native_bytes, .side_slots = (uint32_t)(end - p->side_base)};
    p->frames_left = MIN(p->next_frames, MOST_SEGMENT_FRAMES);
    if (!flags.StressContinuations) p->next_frames = 2 * p->frames_left;
}

/* Which slots hold references: a bit for each, from `first` up to `end`. */
typedef struct {
    const uint8_t *bits;
    size_t first, end;
} RefBits;

static ALWAYS_INLINE bool is_ref(RefBits map, size_t index) {
    size_t bit = map.first + index;
    return bit < map.end && map.bits[bit / 8] >> bit % 8 & 1;
}

static void put_slots(Packer *p, const Slot *slots, size_t count, RefBits map) {
    for (size_t i = 0; i < count;) {
        uint32_t forms = 0;
        for (size_t end = MIN(i + GROUP_SLOTS, count); i < end; i++, slots++) {
            uint64_t bits = (uint64_t)slots->l;
            SlotForm form = is_ref(map, i) ? SLOT_REF : bits >> 32 ? SLOT_WIDE : bits ? SLOT_NARROW : SLOT_ZERO;
            if (form == SLOT_REF) put_ref(p, (Ref)bits);
            if (form >= SLOT_NARROW) put_word(p, (uint32_t)bits);
            if (form == SLOT_WIDE) put_word(p, (uint32_t)(bits >> 32));
            forms = forms << 2 | form;
        }
        put_word(p, forms);
    }
}

static ALWAYS_INLINE uint32_t take_word(Unpacker *u) { return *--u->word; }

static void take_slots(Unpacker *u, Slot *slots, size_t count) {
    while (count) {
        uint32_t forms = take_word(u);
        for (size_t end = (count - 1) / GROUP_SLOTS * GROUP_SLOTS; count > end; forms >>= 2) {
            SlotForm form = forms & 3;
            uint64_t bits = form == SLOT_REF ? *--u->ref : form == SLOT_ZERO ? 0 : take_word(u);
            if (form == SLOT_WIDE) bits = bits << 32 | take_word(u);
            slots[--count].l = (int64_t)bits;
        }
    }
}

static uint32_t code_offset(const void *pc) { return (uint32_t)((const uint8_t *)pc - code_cache_start()); }

static ALWAYS_INLINE void put_frame(Packer *p, const FrameShape *shape, void **fp, uint32_t place) {
    const Object *keeper = code_keeper(shape->code);
    if (UNLIKELY(!keeper)) p->lacks_keeper = true;
    uint32_t *word = p->words + p->word_count;
    Ref *ref = p->refs + p->ref_count;
    p->word_count += shape->narrow_count + 2 * shape->wide_count + 1;
    p->ref_count += shape->ref_count + 1;
    if (UNLIKELY(!has_room(p))) return;
    barrier_log_slots(ref, shape->ref_count + 1);
    const int32_t *offset = shape->offsets;
    for (uint32_t i = shape->ref_count; i; i--) STORE_WHOLE(*ref++, FIELD(fp, Ref, *offset++));
    for (uint32_t i = shape->narrow_count; i; i--) *word++ = FIELD(fp, uint32_t, *offset++);
    for (uint32_t i = shape->wide_count; i; i--, word += 2) memcpy(word, &FIELD(fp, Slot, *offset++), sizeof(Slot));
    STORE_WHOLE(*ref, ref_encode(keeper));
    *word = place;
}

static ALWAYS_INLINE void take_frame(Unpacker *u, const FrameShape *shape, void **fp) {
    const uint32_t *word = u->word -= shape->narrow_count + 2 * shape->wide_count;
    const Ref *ref = u->ref -= shape->ref_count + 1;
    const int32_t *offset = shape->offsets;
    for (uint32_t i = shape->ref_count; i; i--) FIELD(fp, uint64_t, *offset++) = *ref++;
    for (uint32_t i = shape->narrow_count; i; i--) FIELD(fp, uint64_t, *offset++) = *word++;
    for (uint32_t i = shape->wide_count; i; i--, word += 2) memcpy(&FIELD(fp, Slot, *offset++), word, sizeof(Slot));
}

/* The run has left through a runtime stub, whose frame goes with it. Returns the frame pointer of the stub's callee. */
static NOINLINE void **put_registers(Packer *p, const Frame *run) {
    CompiledFrame frame;
    compiled_frame_first(run, &frame);
    uint64_t mask = code_record(frame.code, frame.safepoint).register_mask;
    put_slots(p, (Slot *)saved_registers(run->exit_fp), REGISTER_WORDS, (RefBits){(uint8_t *)&mask, 0, REGISTER_WORDS});
    void **callee_fp = run->exit_fp - REGISTER_WORDS - LINK_WORDS;
    put_word(p, code_offset(callee_fp[1]));
    return callee_fp;
}

/* A run that has no frames, as deoptimization may leave one, is dropped. */
static ALWAYS_INLINE void end_run(Packer *p, void **lowest, void **callee_fp, bool has_registers) {
    uint32_t bytes = (uint32_t)((char *)callee_fp - (char *)lowest);
    if (bytes) put_word(p, bytes | (has_registers ? TAG_HAS_REGISTERS : 0) | FRAME_COMPILED);
    p->native_bytes += bytes;
}

static ALWAYS_INLINE void put_run(Packer *p, const Frame *run, bool has_registers) {
    void **lowest = has_registers ? put_registers(p, run) : run->exit_fp, **callee_fp = run->exit_fp;
    const uint8_t *cache_start = code_cache_start();
    for (;;) {
        CompiledFrame frame = {.fp = callee_fp[0], .callee_fp = callee_fp};
        const uint8_t *pc = compiled_frame_pc(&frame);
        const FrameShape *shape = frame_shape_at(pc);
        if (!shape) break;
        if (UNLIKELY(!p->frames_left)) {
            end_run(p, lowest, callee_fp, has_registers);
            cut(p, run->top);
            lowest = callee_fp;
            has_registers = false;
        }
        p->frames_left--;
        put_frame(p, shape, frame.fp, (uint32_t)(pc - cache_start) | (pc != callee_fp[1] ? AWAITS_DEOPTIMIZATION : 0));
        callee_fp = frame.fp;
    }
    end_run(p, lowest, callee_fp, has_registers);
    p->native_bytes += LINK_WORDS * sizeof(void *);
}

static bool needs_keeper(const MethodBody *body) { return !pool_lifetime(body->pool)->is_permanent; }

static void put_interpreted(Packer *p, const Frame *frame, const Slot *end) {
    MethodBody *body = frame->body;
    uint64_t bits[(body->max_locals + body->bytecode->max_stack) / 64u + 1];
    FrameMap map = frame_maps_at(method_body_frame_maps(body), frame_bci(frame), bits);
    size_t locals = body->max_locals, operands = (size_t)(end - frame->operands), mapped = locals + map.stack_depth;
    put_slots(p, frame->operands, operands, (RefBits){(const uint8_t *)map.bits, locals, mapped});
    put_slots(p, frame->locals, locals, (RefBits){(const uint8_t *)map.bits, 0, locals});
    if (body->method->access & ACC_SYNCHRONIZED) put_ref(p, frame->lock);
    if (needs_keeper(body)) put_ref(p, ref_encode(class_mirror(pool_keeper(body->pool))));
    put_word(p, (uint32_t)frame_bci(frame) | (uint32_t)operands << 16);
}

/* A replaced frame stays with the run above it, whose deoptimization needs it. */
static NOINLINE void put_record(Packer *p, const Frame *frame, const Slot *end) {
    if (frame->kind == FRAME_INTERPRETED) {
        if (!p->frames_left) cut(p, end);
        p->frames_left--;
        put_interpreted(p, frame, end);
    }
    if (frame->kind == FRAME_NATIVE)
        put_word(p, meta_ref(frame->native) | FRAME_NATIVE);
    else
        put_word(p, meta_ref(frame->body) | (frame->returns_to_c ? TAG_RETURNS_TO_C : 0) | frame->kind);
}

static size_t monitors_start(Stop stop) { return HEADER_WORDS + (stop == STOP_YIELD ? 0 : WAITER_WORDS); }

static ALWAYS_INLINE void put_stack(Packer *p, const Thread *t, const StackMark *mark, Stop stop) {
    p->word_count = monitors_start(stop);
    for (const HeldLock *held = t->locks + mark->lock_count; held < t->locks_top; held++) {
        put_ref(p, held->object);
        put_word(p, held->is_recursive);
    }
    const Frame *frame = stop == STOP_YIELD ? t->frame->caller : t->frame;
    const Slot *end = stop == STOP_YIELD ? t->frame->locals : frame->top;
    for (; frame != mark->frame && frame->kind != FRAME_PARKED; end = frame->locals, frame = frame->caller) {
        if (frame->kind == FRAME_COMPILED)
            put_run(p, frame, frame == t->frame);
        else
            put_record(p, frame, end);
    }
    if (UNLIKELY(p->youngest_words)) end_older_segment(p);
}

/* Handles keep the keepers alive until the frames are saved. */
MAY_GC static bool hold_keepers(Thread *t, const StackMark *mark) {
    const Code *last = NULL;
    for (const Frame *run = t->frame; run != mark->frame; run = run->caller) {
        CompiledFrame frame;
        for (bool more = run->kind == FRAME_COMPILED && compiled_frame_first(run, &frame); more;
             more = compiled_frame_next(&frame)) {
            if (frame.code != last) handle_new(t, TRY(code_make_keeper(t, frame.code)));
            last = frame.code;
        }
    }
    return true;
}

static bool suits(size_t capacity, size_t needed) {
    return capacity >= needed && capacity <= MOST_WASTE * needed + WASTE_LENGTH;
}

static ParkedStack *header_of(const Object *words) { return (ParkedStack *)ARRAY_DATA(words, uint32_t); }
static uint32_t *words_end(const Object *words) { return ARRAY_DATA(words, uint32_t) + array_length(words); }
static Ref *refs_end(const Object *refs) { return ARRAY_DATA(refs, Ref) + array_length(refs); }

static size_t fitting_length(size_t capacity, size_t needed) {
    return (capacity ? needed + needed / SPARE_SHARE : needed) | 1; /* An even one would leave padding. */
}

MAY_GC static Object *try_new_array(Thread *t, const Class *type, size_t length) {
    return length <= ARRAY_MAX_LENGTH ? array_try_new(t, type, (int32_t)length) : NULL;
}

/* Stacks have no barrier, so a concurrent marking must hear of each reference that moves to or from one. */
static ALWAYS_INLINE void tell_marking(const Ref *refs, size_t count) {
    for (size_t i = 0; barrier_is_marking() && i < count; i++) barrier_keep_alive(refs[i]);
}

static ALWAYS_INLINE void after_stores(const Ref *refs, size_t count) {
    tell_marking(refs, count);
    for (size_t i = 0; i < count; i += (1 << CARD_SHIFT) / sizeof(Ref)) barrier_after_store(&refs[i]);
    if (count) barrier_after_store(&refs[count - 1]);
}

static ALWAYS_INLINE void erase(Ref *refs, size_t count) {
    barrier_log_slots(refs, count);
    for (size_t i = 0; i < count; i++) STORE_WHOLE(refs[i], 0);
}

/* Replaces the arrays that do not suit, and takes the older segments along. */
MAY_GC static bool fit_arrays(Thread *t, Handle continuation, size_t word_count, size_t ref_count) {
    const Object *words = words_of(handle_get(continuation));
    ParkedStack header = words ? *header_of(words) : (ParkedStack){0};
    size_t capacity = length_of(words), needed = word_count + header.older_words;
    if (!suits(capacity, needed)) {
        Object *array = TRY(try_new_array(t, primitive_array_class('I'), fitting_length(capacity, needed)));
        *header_of(array) = header;
        if (header.older_words)
            memcpy(words_end(array) - header.older_words,
                   words_end(words_of(handle_get(continuation))) - header.older_words,
                   header.older_words * sizeof(uint32_t));
        object_store_ref(handle_get(continuation), offsets.Continuation_vm_words, array);
    }
    capacity = length_of(refs_of(handle_get(continuation)));
    needed = ref_count + header.older_refs;
    if (!capacity || !suits(capacity, needed)) {
        Object *array = TRY(try_new_array(t, known.Object->array_class, fitting_length(capacity, needed)));
        if (header.older_refs)
            heap_copy_refs(refs_end(array) - header.older_refs,
                           refs_end(refs_of(handle_get(continuation))) - header.older_refs, header.older_refs);
        object_store_ref(handle_get(continuation), offsets.Continuation_vm_refs, array);
    }
    return true;
}

/* Moves the older segments that have just been written across the gap, to the others. */
static NOINLINE void file_older_segments(Packer *p, ParkedStack *stack) {
    uint32_t *first = p->words + p->youngest_words, *end = p->words + p->word_count;
    uint32_t *older = p->words + p->word_capacity;
    uint32_t native_bytes = p->native_bytes + (stack->older_words ? ((Segment *)older)->native_bytes : 0);
    for (uint32_t *word = first; word != end; word += ((Segment *)word)->word_count)
        ((Segment *)word)->native_bytes = native_bytes - ((Segment *)word)->native_bytes;
    memmove(older - (end - first), first, (size_t)(end - first) * sizeof *first);
    stack->older_words += (uint32_t)(end - first);

    size_t count = p->ref_count - p->youngest_refs, place = p->ref_capacity - count;
    barrier_log_slots(p->refs + place, count);
    for (size_t i = count; i--;) STORE_WHOLE(p->refs[place + i], p->refs[p->youngest_refs + i]);
    erase(p->refs + p->youngest_refs, MIN(count, place - p->youngest_refs));
    after_stores(p->refs + place, count);
    stack->older_refs += (uint32_t)count;
    p->word_count = p->youngest_words;
    p->ref_count = p->youngest_refs;
}

/* A stack is cut only from its second stop on, so that a thread which waits once pays nothing for segments. It is
 * never cut for an agent, which may change any frame. */
static ALWAYS_INLINE bool try_save(Packer *p, const Thread *t, const Object *continuation, const StackMark *mark,
                                   Stop stop) {
    Object *words = words_of(continuation), *refs = refs_of(continuation);
    ParkedStack *stack = refs ? header_of(words) : &(ParkedStack){0};
    p->words = (uint32_t *)stack;
    p->refs = refs ? ARRAY_DATA(refs, Ref) : NULL;
    p->word_capacity = refs ? (size_t)array_length(words) - stack->older_words : 0;
    p->ref_capacity = length_of(refs) - stack->older_refs;
    p->ref_count = p->youngest_words = p->native_bytes = p->lacks_keeper = 0;
    p->next_frames = flags.StressContinuations ? 1 : FEWEST_SEGMENT_FRAMES;
    p->frames_left = stack->side_slots && !agent_needs.virtual_threads ? p->next_frames : UINT32_MAX;
    p->side_base = mark->frame->top + (stack->older_words ? PARKED_FRAME_SLOTS : 0);
    put_stack(p, t, mark, stop);
    if (UNLIKELY(p->lacks_keeper || !suits(p->word_capacity + stack->older_words, p->word_count + stack->older_words) ||
                 !suits(p->ref_capacity + stack->older_refs, p->ref_count + stack->older_refs))) {
        erase(p->refs, MIN(p->ref_count, p->ref_capacity));
        return false;
    }
    set_moving_frames(true); /* Until the thread next resumes some. */
    if (UNLIKELY(p->youngest_words)) file_older_segments(p, stack);
    stack->word_count = (uint32_t)p->word_count;
    stack->ref_count = (uint32_t)p->ref_count;
    stack->native_bytes = (uint32_t)(mark->native - (uintptr_t)__builtin_frame_address(0));
    stack->side_slots = (uint32_t)(t->frame->top - mark->frame->top);
    stack->lock_count = (uint32_t)(t->locks_top - t->locks) - mark->lock_count;
    stack->stop = stop;
    after_stores(p->refs, p->ref_count);
    return true;
}

MAY_GC static NOINLINE bool save_with_keepers(Thread *t, Handle continuation, const StackMark *mark, Stop stop) {
    HANDLE_SCOPE(t);
    return hold_keepers(t, mark) && parked_stack_save(t, continuation, mark, stop);
}

bool parked_stack_save(Thread *t, Handle continuation, const StackMark *mark, Stop stop) {
    GC_SAFE("Each try starts it afresh, and only its counts are read afterwards.") Packer p;
    while (!try_save(&p, t, handle_get(continuation), mark, stop)) {
        if (p.lacks_keeper) return save_with_keepers(t, continuation, mark, stop);
        TRY(fit_arrays(t, continuation, p.word_count, p.ref_count));
    }
    return true;
}

size_t parked_stack_bytes(const Object *continuation) {
    return object_bytes(words_of(continuation)) + object_bytes(refs_of(continuation));
}

Waiter *parked_stack_waiter(const ParkedStack *stack) {
    Waiter *waiter;
    memcpy(&waiter, stack + 1, sizeof waiter);
    return waiter;
}

void parked_stack_set_waiter(ParkedStack *stack, Waiter *waiter) { memcpy(stack + 1, &waiter, sizeof waiter); }

static ALWAYS_INLINE void begin_youngest(Unpacker *u, Thread *t, const ParkedStack *stack, const Ref *refs) {
    const uint32_t *words = (const uint32_t *)stack, *monitors = words + monitors_start(stack->stop);
    u->word = words + stack->word_count;
    u->first_word = monitors + stack->lock_count;
    u->ref = refs + stack->ref_count;
    for (uint32_t i = 0; i < stack->lock_count; i++)
        monitor_push(t, (HeldLock){.object = refs[i], .is_recursive = (uint16_t)monitors[i]});
}

void unpack_begin(Unpacker *u, Thread *t, const Object *continuation) {
    const Object *words = words_of(continuation), *refs = refs_of(continuation);
    const ParkedStack *stack = header_of(words);
    const uint32_t *end = words_end(words), *older = end - stack->older_words;
    if (stack->word_count) {
        begin_youngest(u, t, stack, ARRAY_DATA(refs, Ref));
    } else {
        const Segment *segment = (const Segment *)older;
        u->first_word = older + SEGMENT_WORDS;
        older += segment->word_count;
        u->word = older - 1;
        u->ref = refs_end(refs) - stack->older_refs + segment->ref_count;
    }
    u->older_words = (uint32_t)(end - older);
    u->older_native_bytes = older != end ? ((const Segment *)older)->native_bytes : 0;
    u->older_side_slots = older != end ? ((const Segment *)older)->side_slots : 0;
}

void unpack_end(Object *continuation) {
    const Object *words = words_of(continuation), *refs = refs_of(continuation);
    ParkedStack *stack = header_of(words);
    Ref *first = ARRAY_DATA(refs, Ref);
    uint32_t count = stack->ref_count;
    if (!stack->word_count) {
        const Segment *segment = (const Segment *)(words_end(words) - stack->older_words);
        first = refs_end(refs) - stack->older_refs;
        count = segment->ref_count;
        stack->older_words -= segment->word_count;
        stack->older_refs -= count;
    }
    stack->word_count = 0;
    tell_marking(first, count);
    erase(first, count);
    set_moving_frames(false);
}

bool unpack_next_is_run(const Unpacker *u) { return (u->word[-1] & TAG_KIND) == FRAME_COMPILED; }

bool unpack_next_is_callee(const Unpacker *u) {
    uint32_t tag = unpack_is_done(u) ? FRAME_NATIVE : u->word[-1] & TAG_BITS;
    return tag == FRAME_INTERPRETED || tag == FRAME_REPLACED;
}

size_t unpack_run_bytes(const Unpacker *u) { return u->word[-1] & ~TAG_BITS; }

Frame *unpack_record(Unpacker *u, Thread *t) {
    Slot *locals = thread_free_slots(t);
    if (unpack_next_is_run(u)) return compiled_run_push(t, locals);
    uint32_t header = take_word(u);
    FrameKind kind = header & TAG_KIND;
    if (kind == FRAME_NATIVE) {
        Method *method = meta_pointer(header & ~TAG_BITS);
        memset(locals, 0, method->argument_slots * sizeof(Slot));
        return native_frame_push(t, method, locals);
    }
    MethodBody *body = meta_pointer(header & ~TAG_BITS);
    uint32_t place = kind == FRAME_INTERPRETED ? take_word(u) : 0;
    Frame *frame = interpreter_push_frame(t, body, (uint16_t)place, locals);
    frame->kind = kind;
    frame->returns_to_c = header & TAG_RETURNS_TO_C;
    if (kind == FRAME_REPLACED) return frame;
    if (needs_keeper(body)) u->ref--;
    if (body->method->access & ACC_SYNCHRONIZED) frame->lock = *--u->ref;
    take_slots(u, locals, body->max_locals);
    take_slots(u, frame->operands, place >> 16);
    frame->top += place >> 16;
    return frame;
}

/* Writes what a call from `pc` leaves below a frame of `words` words. Returns the callee's frame pointer. */
static void **link_callee(void **fp, size_t words, const void *pc) {
    void **callee_fp = fp - words - LINK_WORDS;
    callee_fp[0] = fp;
    callee_fp[1] = (void *)pc;
    return callee_fp;
}

/* Code that was invalidated while the frames were parked is found here. */
UnpackedRun unpack_run(Unpacker *unpacker, Frame *run, void **fp) {
    Unpacker local = {.word = unpacker->word, .ref = unpacker->ref}, *u = &local;
    void **exit_fp = (void **)((char *)fp - unpack_run_bytes(u));
    bool has_registers = take_word(u) & TAG_HAS_REGISTERS;
    if (has_registers) exit_fp += REGISTER_WORDS + LINK_WORDS;
    const Method *oldest = NULL;
    const uint8_t *cache_start = code_cache_start();
    while (fp > exit_fp) {
        uint32_t word = take_word(u);
        const uint8_t *pc = cache_start + (word & ~AWAITS_DEOPTIMIZATION);
        const FrameShape *shape = frame_shape_at(pc);
        const Code *code = shape->code;
        oldest = oldest ?: code->body->method;
        take_frame(u, shape, fp);
        void **callee_fp = link_callee(fp, shape->frame_words, pc);
        if (UNLIKELY((word & AWAITS_DEOPTIMIZATION) || code->state == CODE_INVALID))
            compiled_frame_deoptimize_later(&(CompiledFrame){.fp = fp, .callee_fp = callee_fp});
        fp = callee_fp;
    }
    run->exit_fp = fp;
    unpacker->word = u->word;
    unpacker->ref = u->ref;
    if (has_registers) {
        fp = link_callee(fp, REGISTER_WORDS, cache_start + take_word(unpacker));
        take_slots(unpacker, (Slot *)saved_registers(run->exit_fp), REGISTER_WORDS);
    }
    return (UnpackedRun){oldest, fp};
}

/* Frames that are only looked at need no C frames between them. So runs that follow each other are joined, and take no
 * more room than before they were cut. Returns the end of what is left of the native room. */
static void **view_segment(Unpacker *u, Thread *view, void **native_end) {
    while (!unpack_is_done(u)) {
        bool joins = unpack_next_is_run(u) && view->frame && view->frame->kind == FRAME_COMPILED;
        Frame *frame = joins ? view->frame : unpack_record(u, view);
        if (frame->kind != FRAME_COMPILED) continue;
        if (!joins) native_end = link_callee(native_end, 0, NULL);
        native_end = unpack_run(u, frame, native_end).return_fp;
    }
    return native_end;
}

static void **view_oldest_segments(const Object *continuation, uint32_t words, Thread *view, void **native_end) {
    const uint32_t *end = words_end(words_of(continuation)), *first = end - words;
    for (Unpacker u = {.ref = refs_end(refs_of(continuation))}; end != first; end -= end[-1]) {
        u.word = end - 1;
        u.first_word = end - end[-1] + SEGMENT_WORDS;
        native_end = view_segment(&u, view, native_end);
    }
    return native_end;
}

static Expansion *expansion_of(Frame *record) { return (Expansion *)record->operands; }

void parked_frame_push(Thread *t, const Unpacker *u, Handle continuation, void *native) {
    set_moving_frames(true);
    Frame *record = (Frame *)(t->frame->top + u->older_side_slots);
    *record = (Frame){
        .caller = t->frame, .locals = t->frame->top, .top = (Slot *)record + PARKED_FRAME_SLOTS, .kind = FRAME_PARKED};
    *expansion_of(record) =
        (Expansion){continuation, (void **)((char *)native + u->older_native_bytes), u->older_words};
    t->frame = record;
}

void parked_frame_expand(Frame *record) {
    bool was_moving = is_moving_frames;
    set_moving_frames(true);
    Expansion *expansion = expansion_of(record);
    if (expansion->native_end) {
        Thread view = {.frame = record->caller};
        view_oldest_segments(handle_get(expansion->continuation), expansion->words, &view, expansion->native_end);
        record->caller = view.frame;
        record->locals = view.frame->top;
        STORE_RELEASE(expansion->native_end, NULL);
    }
    set_moving_frames(was_moving);
}

/* A running thread that has not been asked to stop holds up any collection but its own. */
bool parked_frame_expand_in_handler(const Thread *t, Frame *record) {
    bool is_heap_still =
        t->state == THREAD_RUNNING && LOAD_ACQUIRE(t->poll_limit) != POLL_REQUESTED && !safepoint_is_active();
    if (is_heap_still && !is_moving_frames) parked_frame_expand(record);
    return !LOAD_ACQUIRE(expansion_of(record)->native_end);
}

bool parked_stack_view(Arena *scratch, const Object *continuation, ExecutionContext *context) {
    const ParkedStack *stack = TRY(parked_stack_of(continuation));
    Thread *view = &(Thread){.side_stack = ARENA_ARRAY(scratch, Slot, stack->side_slots)};
    view->locks = view->locks_top = ARENA_ARRAY(scratch, HeldLock, stack->lock_count + 1) + 1;
    view->locks_end = view->locks + stack->lock_count;
    size_t native_words = stack->native_bytes / sizeof(void *);
    void **native_end = ARENA_ARRAY(scratch, void *, native_words) + native_words;
    Unpacker u;
    unpack_begin(&u, view, continuation);
    view_segment(&u, view, view_oldest_segments(continuation, stack->older_words, view, native_end));
    *context = (ExecutionContext){.frame = view->frame, .locks = view->locks, .locks_top = view->locks_top};
    if (stack->stop != STOP_YIELD) context->blocked_on = ref_encode(monitor_awaited(parked_stack_waiter(stack)));
    return true;
}

typedef struct {
    const Class *type;
    void (*visit)(const Object *continuation, void *context);
    void *context;
} Search;

static void visit_if_parked(Object *object, void *argument) {
    const Search *search = argument;
    if (object_is_instance(object, search->type) && parked_stack_of(object)) search->visit(object, search->context);
}

void parked_stacks_for_each(void (*visit)(const Object *continuation, void *context), void *context) {
    Search search = {class_find_loaded(boot_loader, SYMBOL("jdk/internal/vm/Continuation")), visit, context};
    if (search.type) gc_for_each_object(visit_if_parked, &search);
}

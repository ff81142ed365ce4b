/* Frames are written youngest first, as a walk meets them, and read backwards. So each item ends with its header.
 *
 *   stack:        ParkedStack, waiter (at a monitor), records, monitors
 *   interpreted:  operands, locals, lock (if synchronized), bci | operand count << 16, body | tag
 *   replaced:     body | tag
 *   native:       method | tag
 *   run:          (registers, the stub's own return address), frames, bytes | tag
 *   frame:        the live spill slots that its FrameShape lists, return address
 *   slots:        for each 16, their values and then two bits each that say how they were stored
 *
 * References fill the Object[] from its start, and what only keeps classes and code alive fills it from its end. */
#include "engine/parked_frames.h"

#include "arch/calls.h"
#include "engine/frame_shapes.h"
#include "engine/installed.h"
#include "gc/gc.h"
#include "heap/roots.h"
#include "interp/interpreter.h"
#include "link/loading.h"
#include "model/code_cache.h"
#include "runtime/objects.h"
#include "thread/compiled_frame.h"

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

typedef enum { SLOT_ZERO, SLOT_REF, SLOT_NARROW, SLOT_WIDE } SlotForm;

/* It goes on counting when an array is full. */
typedef struct {
    uint32_t *words;
    Ref *refs;
    size_t word_count, word_capacity, ref_count, ref_capacity, kept_count;
    Ref last_kept;
    bool lacks_keeper;
} Packer;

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
    if (LIKELY(p->ref_count < p->ref_capacity)) STORE_RELAXED(p->refs[p->ref_count], ref);
    p->ref_count++;
}

static ALWAYS_INLINE void keep(Packer *p, const Object *object) {
    if (ref_encode(object) == p->last_kept) return;
    p->last_kept = ref_encode(object);
    if (LIKELY(++p->kept_count <= p->ref_capacity))
        STORE_RELAXED(p->refs[p->ref_capacity - p->kept_count], p->last_kept);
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
    uint32_t *word = p->words + p->word_count;
    Ref *ref = p->refs + p->ref_count;
    p->word_count += shape->narrow_count + 2 * shape->wide_count + 1;
    p->ref_count += shape->ref_count;
    if (UNLIKELY(p->word_count > p->word_capacity || p->ref_count > p->ref_capacity)) return;
    const int32_t *offset = shape->offsets;
    for (uint32_t i = shape->ref_count; i; i--) STORE_RELAXED(*ref++, FIELD(fp, Ref, *offset++));
    for (uint32_t i = shape->narrow_count; i; i--) *word++ = FIELD(fp, uint32_t, *offset++);
    for (uint32_t i = shape->wide_count; i; i--, word += 2) memcpy(word, &FIELD(fp, Slot, *offset++), sizeof(Slot));
    *word = place;
}

static ALWAYS_INLINE void take_frame(Unpacker *u, const FrameShape *shape, void **fp) {
    const uint32_t *word = u->word -= shape->narrow_count + 2 * shape->wide_count;
    const Ref *ref = u->ref -= shape->ref_count;
    const int32_t *offset = shape->offsets;
    for (uint32_t i = shape->ref_count; i; i--) FIELD(fp, uint64_t, *offset++) = *ref++;
    for (uint32_t i = shape->narrow_count; i; i--) FIELD(fp, uint64_t, *offset++) = *word++;
    for (uint32_t i = shape->wide_count; i; i--, word += 2) memcpy(&FIELD(fp, Slot, *offset++), word, sizeof(Slot));
}

/* The run has left through a runtime stub, whose frame goes with it. Returns the frame pointer of the stub's callee. */
static NOINLINE void **put_registers(Packer *p, const Frame *run) {
    CompiledFrame frame;
    compiled_frame_first(run, &frame);
    uint32_t mask = code_record(frame.code, frame.safepoint).register_mask;
    put_slots(p, (Slot *)saved_registers(run->exit_fp), REGISTER_WORDS, (RefBits){(uint8_t *)&mask, 0, REGISTER_WORDS});
    void **callee_fp = run->exit_fp - REGISTER_WORDS - LINK_WORDS;
    put_word(p, code_offset(callee_fp[1]));
    return callee_fp;
}

/* A run that has no frames, as deoptimization may leave one, is dropped. */
static ALWAYS_INLINE void put_run(Packer *p, const Frame *run, bool has_registers) {
    void **lowest = has_registers ? put_registers(p, run) : run->exit_fp, **callee_fp = run->exit_fp;
    const uint8_t *cache_start = code_cache_start();
    for (;;) {
        CompiledFrame frame = {.fp = callee_fp[0], .callee_fp = callee_fp};
        const uint8_t *pc = compiled_frame_pc(&frame);
        const FrameShape *shape = frame_shape_at(pc);
        if (!shape) break;
        put_frame(p, shape, frame.fp, (uint32_t)(pc - cache_start) | (pc != callee_fp[1] ? AWAITS_DEOPTIMIZATION : 0));
        const Object *keeper = code_keeper(shape->code);
        p->lacks_keeper |= !keeper;
        keep(p, keeper ?: class_mirror(known.Object));
        callee_fp = frame.fp;
    }
    uint32_t bytes = (uint32_t)((char *)callee_fp - (char *)lowest);
    if (bytes) put_word(p, bytes | (has_registers ? TAG_HAS_REGISTERS : 0) | FRAME_COMPILED);
}

static void put_interpreted(Packer *p, const Frame *frame, const Slot *end) {
    MethodBody *body = frame->body;
    uint64_t bits[(body->max_locals + body->bytecode->max_stack) / 64u + 1];
    FrameMap map = frame_maps_at(method_body_frame_maps(body), frame_bci(frame), bits);
    size_t locals = body->max_locals, operands = (size_t)(end - frame->operands), mapped = locals + map.stack_depth;
    put_slots(p, frame->operands, operands, (RefBits){(const uint8_t *)map.bits, locals, mapped});
    put_slots(p, frame->locals, locals, (RefBits){(const uint8_t *)map.bits, 0, locals});
    if (body->method->access & ACC_SYNCHRONIZED) put_ref(p, frame->lock);
    put_word(p, (uint32_t)frame_bci(frame) | (uint32_t)operands << 16);
    if (!pool_lifetime(body->pool)->is_permanent) keep(p, class_mirror(pool_keeper(body->pool)));
}

static void put_stack(Packer *p, const Thread *t, StackMark mark, Stop stop) {
    p->word_count = HEADER_WORDS + (stop == STOP_YIELD ? 0 : WAITER_WORDS);
    const Frame *frame = stop == STOP_YIELD ? t->frame->caller : t->frame;
    const Slot *end = stop == STOP_YIELD ? t->frame->locals : frame->top;
    for (; frame != mark.frame; end = frame->locals, frame = frame->caller) {
        if (frame->kind == FRAME_COMPILED) {
            put_run(p, frame, frame == t->frame);
        } else if (frame->kind == FRAME_NATIVE) {
            put_word(p, meta_ref(frame->native) | FRAME_NATIVE);
        } else {
            if (frame->kind == FRAME_INTERPRETED) put_interpreted(p, frame, end);
            put_word(p, meta_ref(frame->body) | (frame->returns_to_c ? TAG_RETURNS_TO_C : 0) | frame->kind);
        }
    }
    for (const HeldLock *held = t->locks_top; held-- > t->locks + mark.lock_count;) {
        put_ref(p, held->object);
        put_word(p, held->is_recursive);
    }
}

/* Handles keep the keepers alive until the frames are saved. */
MAY_GC static bool hold_keepers(Thread *t, StackMark mark) {
    const Code *last = NULL;
    for (const Frame *run = t->frame; run != mark.frame; run = run->caller) {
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

MAY_GC static bool fit_array(Thread *t, Handle continuation, uint32_t offset, const Class *type, size_t needed) {
    size_t capacity = length_of(object_load_ref(handle_get(continuation), offset));
    if (suits(capacity, needed)) return true;
    size_t length = (capacity ? needed + needed / SPARE_SHARE : needed) | 1; /* An even one would leave padding. */
    if (length > ARRAY_MAX_LENGTH) return false;
    Object *array = TRY(array_try_new(t, type, (int32_t)length));
    object_store_ref(handle_get(continuation), offset, array);
    return true;
}

static void erase(Ref *refs, size_t count) {
    for (size_t i = 0; i < count; i++) STORE_RELAXED(refs[i], 0);
}

/* Stacks have no barrier, so a concurrent marking must hear of each reference that moves to or from one. */
static void tell_marking(const Ref *refs, size_t count) {
    for (size_t i = 0; barrier_is_marking() && i < count; i++) barrier_keep_alive(refs[i]);
}

static bool try_save(Packer *p, const Thread *t, const Object *continuation, StackMark mark, Stop stop) {
    Object *words = words_of(continuation), *refs = refs_of(continuation);
    *p = (Packer){.words = words ? ARRAY_DATA(words, uint32_t) : NULL,
                  .refs = refs ? ARRAY_DATA(refs, Ref) : NULL,
                  .word_capacity = length_of(words),
                  .ref_capacity = length_of(refs)};
    put_stack(p, t, mark, stop);
    if (p->lacks_keeper || !suits(p->word_capacity, p->word_count) ||
        !suits(p->ref_capacity, p->ref_count + p->kept_count)) {
        erase(p->refs, p->ref_capacity);
        return false;
    }
    *(ParkedStack *)p->words = (ParkedStack){
        .word_count = (uint32_t)p->word_count,
        .ref_count = (uint32_t)p->ref_count,
        .native_bytes = (uint32_t)(mark.native - (uintptr_t)__builtin_frame_address(0)),
        .side_slots = (uint32_t)(t->frame->top - mark.frame->top),
        .lock_count = (uint32_t)(t->locks_top - t->locks) - mark.lock_count,
        .stop = stop,
    };
    tell_marking(p->refs, p->ref_capacity);
    barrier_after_stores(p->refs, p->ref_capacity);
    return true;
}

bool parked_stack_save(Thread *t, Handle continuation, StackMark mark, Stop stop) {
    HANDLE_SCOPE(t);
    GC_SAFE("Each try starts it afresh, and only its counts are read afterwards.") Packer p;
    while (!try_save(&p, t, handle_get(continuation), mark, stop)) {
        if (p.lacks_keeper) {
            TRY(hold_keepers(t, mark));
            continue;
        }
        TRY(fit_array(t, continuation, offsets.Continuation_vm_words, primitive_array_class('I'), p.word_count));
        TRY(fit_array(t, continuation, offsets.Continuation_vm_refs, known.Object->array_class,
                      p.ref_count + p.kept_count));
    }
    return true;
}

ParkedStack *parked_stack_of(const Object *continuation) {
    ParkedStack *stack = (ParkedStack *)ARRAY_DATA(TRY(words_of(continuation)), uint32_t);
    return stack->word_count ? stack : NULL;
}

size_t parked_stack_bytes(const Object *continuation) {
    return object_bytes(words_of(continuation)) + object_bytes(refs_of(continuation));
}

Waiter *parked_stack_waiter(const ParkedStack *stack) {
    Waiter *waiter = NULL;
    if (stack->stop != STOP_YIELD) memcpy(&waiter, stack + 1, sizeof waiter);
    return waiter;
}

void parked_stack_set_waiter(ParkedStack *stack, Waiter *waiter) { memcpy(stack + 1, &waiter, sizeof waiter); }

void parked_stack_clear(Object *continuation) {
    Object *refs = refs_of(continuation);
    parked_stack_of(continuation)->word_count = 0;
    tell_marking(ARRAY_DATA(refs, Ref), length_of(refs));
    erase(ARRAY_DATA(refs, Ref), length_of(refs));
}

Unpacker unpack_begin(Thread *t, const Object *continuation) {
    const ParkedStack *stack = parked_stack_of(continuation);
    const uint32_t *words = (const uint32_t *)stack;
    Unpacker u = {words + stack->word_count, words + HEADER_WORDS + (stack->stop == STOP_YIELD ? 0 : WAITER_WORDS),
                  ARRAY_DATA(refs_of(continuation), Ref) + stack->ref_count};
    for (uint32_t i = 0; i < stack->lock_count; i++)
        monitor_push(t, (HeldLock){.object = *--u.ref, .is_recursive = (uint16_t)take_word(&u)});
    return u;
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
    Unpacker local = *unpacker, *u = &local;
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
    *unpacker = local;
    if (has_registers) {
        fp = link_callee(fp, REGISTER_WORDS, cache_start + take_word(unpacker));
        take_slots(unpacker, (Slot *)saved_registers(run->exit_fp), REGISTER_WORDS);
    }
    return (UnpackedRun){oldest, fp};
}

bool parked_stack_view(Arena *scratch, const Object *continuation, ExecutionContext *context) {
    const ParkedStack *stack = TRY(parked_stack_of(continuation));
    Thread *view = ARENA_NEW(scratch, Thread);
    view->side_stack = ARENA_ARRAY(scratch, Slot, stack->side_slots);
    view->locks = view->locks_top = ARENA_ARRAY(scratch, HeldLock, stack->lock_count + 1) + 1;
    view->locks_end = view->locks + stack->lock_count;
    for (Unpacker u = unpack_begin(view, continuation); !unpack_is_done(&u);) {
        Frame *frame = unpack_record(&u, view);
        if (frame->kind != FRAME_COMPILED) continue;
        size_t words = unpack_run_bytes(&u) / sizeof(void *);
        unpack_run(&u, frame, ARENA_ARRAY(scratch, void *, words + LINK_WORDS) + words);
    }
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

/* Samples of the threads that use the processor.
 *
 * A signal handler can take no lock, so it leaves each sample in a free slot. The slots are emptied before every pause.
 * Until then no object moves and no class dies, so a slot may refer to both. */
#include "base/console.h"
#include "base/os.h"
#include "inspect/profile/sampler.h"
#include "jdk/jfr/java_events.h"
#include "jdk/jfr/vm_events.h"
#include "thread/safepoint.h"

#include <string.h>

#define SLOTS_PER_PROCESSOR 32 /* For the kernel's ticks between two of the sampler's. */
#define MOST_SAMPLES_A_SECOND 1000

typedef enum { SLOT_FREE, SLOT_FILLING, SLOT_FULL } SlotState;

typedef struct {
    uint32_t state, pauses;
    const RecordType *type;
    int64_t nanos;
    Ref thread;
    CapturedStack stack;
} SampleSlot;

static SampleSlot *slots;
static uint32_t slot_count, next_slot;
static uint32_t pauses; /* A thread in native code may still be filling its slot when a pause begins. */
static const RecordType *java_type, *native_type;
static int rate;

/* The stack may have been half built. This may fault, which gives the sample up. */
static bool is_sound(const CapturedFrame *frame) {
    const Method *method = meta_pointer(frame->method);
    const MethodBody *body = meta_pointer(frame->body);
    size_t index = (size_t)(method - method->holder->methods);
    TRY(index < method->holder->method_count && method == &method->holder->methods[index]);
    return !body || (body->method == method && frame->bci < body->bytecode->length);
}

/* The sampler runs as fast as its keenest reader asks. */
static bool is_due(const RecordType *type, int64_t nanos) {
    static __thread int64_t credit_nanos;
    int64_t period = LOAD_WHOLE(type->period_nanos);
    credit_nanos = MIN(credit_nanos + nanos, 2 * period);
    TRY(credit_nanos >= period / 2);
    credit_nanos -= period;
    return true;
}

static void read_sample(const Sample *sample) {
    const Thread *t = sample->thread;
    uint32_t pauses_before = __atomic_load_n(&pauses, __ATOMIC_SEQ_CST);
    if (!t || !t->current || t->state == THREAD_SAFE) return;
    if ((LOAD_ACQUIRE(t->poll_limit) == POLL_REQUESTED && !LOAD_ORDERED_BY(samples_before_pause, t->is_dormant)) ||
        safepoint_is_active())
        return;
    const RecordType *type = t->state == THREAD_NATIVE ? native_type : java_type;
    if (!type_is_recorded(type) || !is_due(type, sample->nanos)) return;
    const CapturedFrame *frames = sample->stack->frames, *end = frames + sample->stack->count;
    for (const CapturedFrame *frame = frames; frame < end; frame++)
        if (frame->whereabouts != IN_C && !is_sound(frame)) return;

    SampleSlot *slot = &slots[__atomic_fetch_add(&next_slot, 1, RELAXED_COUNT) % slot_count];
    if (!__sync_bool_compare_and_swap(&slot->state, SLOT_FREE, SLOT_FILLING)) return;
    CapturedStack *stack = &slot->stack;
    stack->count = 0;
    stack->is_cut = sample->stack->is_cut;
    for (const CapturedFrame *frame = frames; frame < end; frame++) {
        if (frame->whereabouts == IN_C) continue;
        stack->is_cut |= stack->count == stack->capacity;
        if (stack->count < stack->capacity) stack->frames[stack->count++] = *frame;
    }
    slot->pauses = pauses_before;
    slot->type = type;
    slot->nanos = os_nanos();
    slot->thread = t->current;
    STORE_RELEASE(slot->state, SLOT_FULL);
}

static void record(const SampleSlot *slot) {
    const Object *thread = ref_decode(slot->thread);
    if (slot->pauses != pauses || !slot->stack.count || !store_is_recording() || java_events_excludes(thread)) return;
    record_event(slot->type, slot->nanos, slot->nanos,
                 FIELD_VALUES({"sampledThread", .constant = constant_of_thread(thread)},
                              {"stackTrace", .constant = constant_of_stack(&slot->stack)},
                              {"state", .text = "STATE_RUNNABLE"}));
}

void samples_record(void) {
    for (SampleSlot *slot = slots; slot != slots + slot_count; slot++) {
        if (LOAD_ACQUIRE(slot->state) != SLOT_FULL) continue;
        record(slot);
        STORE_RELEASE(slot->state, SLOT_FREE);
    }
}

void samples_before_pause(void) {
    samples_record();
    __atomic_add_fetch(&pauses, 1, __ATOMIC_SEQ_CST);
}

static void tick(void) {
    LOCK_SCOPE(&recorder_lock);
    samples_record();
}

static const SampleReader reader = {read_sample, tick};

/* While no sample is being taken. */
static void make_slots(uint32_t count) {
    LOCK_SCOPE(&recorder_lock);
    samples_record();
    os_free(slots);
    int depth = MIN(constants_stack_depth(), MOST_CAPTURED_FRAMES);
    slots = count ? os_allocate(count * (sizeof(SampleSlot) + (size_t)depth * sizeof(CapturedFrame))) : NULL;
    slot_count = count;
    for (uint32_t i = 0; i < count; i++)
        slots[i].stack =
            (CapturedStack){.frames = (CapturedFrame *)(slots + count) + i * (size_t)depth, .capacity = depth};
}

static int rate_of(const RecordType *type) {
    if (!type_is_recorded(type)) return 0;
    return (int)MIN(NANOS_PER_SECOND / type->period_nanos + 1, MOST_SAMPLES_A_SECOND);
}

void samples_follow_settings(void) {
    java_type = RECORD_TYPE("jdk.ExecutionSample");
    native_type = RECORD_TYPE("jdk.NativeMethodSample");
    int wanted = MAX(rate_of(java_type), rate_of(native_type));
    if (wanted == rate) return;
    if (rate) sampler_remove(&reader);
    rate = wanted;
    make_slots(rate ? (uint32_t)(os_processor_count() + 1) * SLOTS_PER_PROCESSOR : 0);
    if (!rate) return;
    const char *problem = sampler_prepare() ? sampler_add(&reader, rate, 0) : "the system refuses a thread";
    if (problem) fprintf(console_errors(), "Tenure warning: the recording has no execution samples: %s\n", problem);
}

/* What keeps pauses short, by counts: what a minor pause passes by, and how a program is paced. */
#include "../support/unit.h"

#include "gc/evacuate.h"
#include "gc/gc.h"
#include "gc/mark.h"
#include "gc/pacing.h"
#include "gc/references.h"
#include "gc/slots.h"
#include "heap/allocate.h"
#include "heap/handles.h"
#include "heap/roots.h"
#include "heap/satb.h"
#include "jdk/jni/functions.h"
#include "model/hooks.h"
#include "model/well_known.h"
#include "runtime/objects.h"
#include "thread/roster.h"
#include "thread/safepoint.h"
#include "thread/threads.h"

#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <ucontext.h>

#define SLEEPERS 20
#define LONG_LENGTH (4 << 20)

static sem_t alarm_bell;
static int asleep, woken;
static Class *array_class;
static Lifetime lifetime = {.is_reached = true};

static int make_heap(UNUSED void **state) {
    array_class = metaspace_take(metaspace_chunk_bytes(sizeof(Class)));
    *array_class = (Class){.shape = SHAPE_REF_ARRAY, .element_shift = 2, .lifetime = &lifetime};
    heap.capacity = heap.budget[POOL_OLD] = 64 * MB;
    heap.budget[POOL_EDEN] = heap.budget[POOL_SURVIVOR] = MB;
    return !regions_reserve(heap.capacity) || !thread_attach(0) || sem_init(&alarm_bell, 0, 0);
}

static Object *make_array(int32_t length) {
    Object *array = heap_try_allocate(array_bytes(2, length));
    memset(array, 0, array_bytes(2, length));
    array->header = meta_ref(array_class);
    FIELD(array, int32_t, ARRAY_LENGTH_OFFSET) = length;
    return array;
}

static Evacuation minor_pause(void) {
    safepoint_begin(current_thread);
    heap_close_eden();
    Evacuation result = evacuate(&(EvacuationPlan){1, .old_limit = heap.capacity, .makes_dormant = true});
    safepoint_end(current_thread);
    return result;
}

static void sleep_with_an_object(Thread *t, UNUSED void *unused) {
    handle_new(t, make_array(1));
    safe_region_enter(t);
    __atomic_add_fetch(&asleep, 1, __ATOMIC_RELEASE);
    while (sem_wait(&alarm_bell)) continue;
    safe_region_leave(t);
    __atomic_add_fetch(&woken, 1, __ATOMIC_RELEASE);
}

static void ignore_root(UNUSED RefVisitor *self, UNUSED Ref *slot) {}

TEST(a_sleeper_is_visited_until_its_objects_are_old_and_wakes_only_between_safepoints) {
    for (int i = 0; i < SLEEPERS; i++) assert_true(thread_spawn("sleeper", 256 * KB, sleep_with_an_object, NULL));
    while (LOAD_ACQUIRE(asleep) < SLEEPERS) sched_yield();
    assert_int_equal(minor_pause().visited_threads, 1 + SLEEPERS);
    assert_int_equal(minor_pause().visited_threads, 1 + SLEEPERS);
    assert_int_equal(minor_pause().visited_threads, 1);

    int visits = 0;
    roster_begin_round();
    while (roster_visit_next(&(RefVisitor){ignore_root}, NULL)) visits++;
    assert_int_equal(visits, SLEEPERS);

    safepoint_begin(current_thread);
    for (int i = 0; i < SLEEPERS; i++) sem_post(&alarm_bell);
    for (int left = 1; left; sem_getvalue(&alarm_bell, &left)) sched_yield();
    assert_int_equal(LOAD_ACQUIRE(woken), 0);
    assert_int_equal(roster_awake_count(), 1);
    safepoint_end(current_thread);
    while (LOAD_ACQUIRE(woken) < SLEEPERS) sched_yield();
}

#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define TRAP_FLAG 0x100

static struct {
    Thread *thread;
    sem_t may_go, has_stopped;
    int steps, steps_allowed;
    bool has_seen_safepoint, ran_dormant;
} stepped;

static void await(sem_t *semaphore) {
    while (sem_wait(semaphore)) continue;
}

/* Runs after each instruction, and holds the thread as the kernel might. */
static void step(UNUSED int signal, UNUSED siginfo_t *info, void *context) {
    greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];
    *flags |= TRAP_FLAG;
    bool is_running = stepped.thread->state == THREAD_RUNNING;
    stepped.has_seen_safepoint = stepped.steps && !is_running;
    stepped.steps += is_running;
    if (stepped.steps < stepped.steps_allowed && !stepped.has_seen_safepoint) return;
    *flags &= ~TRAP_FLAG;
    sem_post(&stepped.has_stopped);
    await(&stepped.may_go);
}

static void leave_in_steps(Thread *t, UNUSED void *unused) {
    stepped.thread = t;
    for (bool is_last = false;;) {
        safe_region_enter(t);
        sem_post(&stepped.has_stopped);
        if (is_last) return safe_region_leave(t);
        await(&stepped.may_go);
        raise(SIGTRAP);
        safe_region_leave(t);
        stepped.ran_dormant |= t->is_dormant;
        is_last = stepped.has_seen_safepoint;
    }
}

TEST(a_thread_that_falls_dormant_as_it_leaves_a_safe_region_wakes_before_it_runs) {
    sem_init(&stepped.may_go, 0, 0);
    sem_init(&stepped.has_stopped, 0, 0);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = step, .sa_flags = SA_SIGINFO}, NULL);
    assert_true(thread_spawn("stepped", 256 * KB, leave_in_steps, NULL));
    for (await(&stepped.has_stopped); !stepped.has_seen_safepoint; await(&stepped.has_stopped)) {
        stepped.steps = 0;
        stepped.steps_allowed++;
        safepoint_begin(current_thread);
        sem_post(&stepped.may_go);
        await(&stepped.has_stopped);
        if (!stepped.thread->is_dormant) roster_try_make_dormant(stepped.thread);
        safepoint_end(current_thread);
        sem_post(&stepped.may_go);
    }
    assert_false(stepped.ran_dormant);
}
#else
TEST(a_thread_that_falls_dormant_as_it_leaves_a_safe_region_wakes_before_it_runs) { skip(); }
#endif

TEST(an_instance_is_all_zero_however_long) {
    Class *type = metaspace_take(metaspace_chunk_bytes(sizeof(Class)));
    *type = (Class){.shape = SHAPE_PLAIN, .instance_bytes = 5 * MB};
    RegionId used_before = region_take_run(type->instance_bytes, REGION_OLD);
    memset(region_start(used_before), -1, type->instance_bytes);
    region_free(used_before);
    const Object *object = object_try_new(current_thread, type);
    assert_ptr_equal(object, region_start(used_before));
    assert_int_equal(FIELD(object, int64_t, type->instance_bytes - sizeof(int64_t)), 0);
}

TEST(a_long_array_costs_a_pause_only_the_cards_that_hold_something_young) {
    Handle array = handle_new(current_thread, make_array(LONG_LENGTH));
    heap_expect_barriers(handle_get(array));
    assert_in_range(minor_pause().dirty_cards, 1, LONG_LENGTH * sizeof(Ref) / CARD_BYTES / 3);

    Ref *slots = ARRAY_DATA(handle_get(array), Ref);
    for (int i = 0; i < LONG_LENGTH / 2; i++) slots[i] = *array.slot;
    heap_store(&slots[5], ref_encode(make_array(7)));
    heap_copy_many_refs(slots + LONG_LENGTH / 2, slots, LONG_LENGTH / 2);
    assert_int_equal(minor_pause().dirty_cards, 2);
    assert_int_equal(array_length(ref_decode(slots[LONG_LENGTH / 2 + 5])), 7);
    assert_int_equal(minor_pause().dirty_cards, 0);
}

TEST(a_weak_global_is_the_same_as_null_once_the_marking_has_missed_its_object) {
    JNIEnv *env = jni_env(current_thread);
    Object *object = make_array(LONG_LENGTH);
    jobject local = jni_local(current_thread, object);
    safe_region_enter_as(current_thread, THREAD_NATIVE);
    jweak weak = jni_NewWeakGlobalRef(env, local);
    region_traits[region_at(object)] |= REGION_MARKING;
    card_table[SATB_CARD] = true;
    assert_false(jni_IsSameObject(env, weak, NULL));
    heap.has_final_marks = true;
    assert_null(jni_NewLocalRef(env, weak));
    assert_true(jni_IsSameObject(env, weak, NULL));
    card_table[SATB_CARD] = heap.has_final_marks = false;
    safe_region_leave(current_thread);
}

static Handle make_weak_reference(const Class *type, Handle referent) {
    Object *reference = memset(heap_try_allocate(type->instance_bytes), 0, type->instance_bytes);
    reference->header = meta_ref(type);
    heap_store(referent_slot(reference), *referent.slot);
    return handle_new(current_thread, reference);
}

static Class *reference_class(Strength strength) {
    Class *type = metaspace_take(metaspace_chunk_bytes(sizeof(Class)));
    *type = (Class){.shape = SHAPE_REFERENCE, .strength = strength, .instance_bytes = 24, .lifetime = &lifetime};
    return type;
}

static Ref read_referent(Handle reference) {
    return heap_load_any_field(handle_get(reference), referent_slot(handle_get(reference)));
}

TEST(a_remark_clears_nothing_and_yet_dead_referents_read_as_null) {
    static RootSet weak_roots = {.is_weak = true};
    root_set_register(&weak_roots);
    hooks.settle_reference = references_settle;
    offsets.Reference_referent = 8;
    offsets.Reference_discovered = 12;
    Class *type = reference_class(STRENGTH_WEAK);
    Handle doomed = handle_new(current_thread, make_array(1)), kept = handle_new(current_thread, make_array(2));
    Handle read = make_weak_reference(type, doomed), unread = make_weak_reference(type, doomed);
    Handle lasting = make_weak_reference(type, kept);
    const Ref *weak_root = root_add(&weak_roots, handle_get(doomed));
    minor_pause();
    handle_set(doomed, NULL);

    FOR_EACH_REGION(id, REGION_OLD) region_traits[id] |= REGION_MARKING;
    mark_begin(MARK_QUICKLY);
    card_table[SATB_CARD] = true;
    mark_trace(1, NULL);
    assert_false(mark_freeze_for_finalizers());
    mark_end_but_for_clearing();
    assert_true(*referent_slot(handle_get(read)) && *referent_slot(handle_get(unread)) && *weak_root);
    assert_int_equal(read_referent(read), 0);
    assert_int_equal(read_referent(lasting), *kept.slot);
    assert_null(root_get(weak_root));

    while (!mark_clear_step()) continue;
    card_table[SATB_CARD] = false;
    assert_false(*referent_slot(handle_get(unread)) || *weak_root);
    int queued = 0;
    for (Object *next = gc_take_pending_references(); next && queued < 9; next = ref_decode(*discovered_slot(next)))
        queued++;
    assert_int_equal(queued, 2);
}

TEST(what_awaits_a_finalizer_is_traced_outside_the_pauses_and_after_weak_references_have_gone) {
    static RootSet weak_roots = {.is_weak = true};
    root_set_register(&weak_roots);
    mark_abandon();
    heap.has_final_marks = false;
    regions_clear_table(heap.marks, sizeof(uint64_t));
    offsets.Reference_next = 16;
    Class *weak_class = reference_class(STRENGTH_WEAK);
    Handle mortal = handle_new(current_thread, make_array(1)), part = handle_new(current_thread, make_array(2));
    array_store_ref(handle_get(mortal), 0, handle_get(part));
    Handle final = make_weak_reference(reference_class(STRENGTH_FINAL), mortal);
    Handle phantom = make_weak_reference(reference_class(STRENGTH_PHANTOM), part);
    Handle read = make_weak_reference(weak_class, part), unread = make_weak_reference(weak_class, part);
    const Ref *weak_root = root_add(&weak_roots, handle_get(part));
    minor_pause();
    handle_set(mortal, NULL);
    handle_set(part, NULL);

    FOR_EACH_REGION(id, REGION_OLD) region_traits[id] |= REGION_MARKING;
    mark_begin(MARK_QUICKLY);
    card_table[SATB_CARD] = true;
    mark_trace(1, NULL);
    assert_true(mark_freeze_for_finalizers());
    assert_int_equal(read_referent(read), 0);
    assert_int_equal(read_referent(phantom), *weak_root);
    handle_set(part, root_get(weak_root));
    Handle newer = make_weak_reference(weak_class, part);
    assert_int_equal(read_referent(newer), *part.slot);
    satb_flush(current_thread);
    mark_trace(1, NULL);
    while (!mark_decide_step()) continue;
    assert_false(*referent_slot(handle_get(unread)));
    mark_thaw();
    assert_true(is_unmarked(*referent_slot(handle_get(final))) && is_unmarked(*weak_root));

    while (!mark_resurrect_step()) continue;
    mark_trace(1, NULL);
    assert_false(mark_freeze_for_finalizers());
    mark_end_but_for_clearing();
    assert_false(is_unmarked(*referent_slot(handle_get(final))));
    assert_int_equal(read_referent(newer), *part.slot);
    while (!mark_clear_step()) continue;
    assert_true(read_referent(phantom) && *weak_root);
    card_table[SATB_CARD] = false;
    assert_ptr_equal(gc_take_pending_references(), handle_get(final));
}

TEST(a_program_naps_in_proportion_to_its_lead_over_the_marking) {
    pacing_begin(1000 * MB, 100 * MB);
    pacing_after_minor(20 * MB, 20 * MB);
    assert_int_equal(pacing_nap_nanos(64 * KB, 0), 0);
    pacing_after_minor(20 * MB, 20 * MB);
    int64_t nap = pacing_nap_nanos(64 * KB, 100 * MB);
    assert_true(nap > 0);
    assert_true(pacing_nap_nanos(64 * KB, 0) > nap);
    assert_int_equal(pacing_nap_nanos(64 * KB, 300 * MB), 0);
    assert_in_range(pacing_nap_nanos(GB, 0), nap, 2 * NANOS_PER_MILLI);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sleeper_is_visited_until_its_objects_are_old_and_wakes_only_between_safepoints),
        cmocka_unit_test(a_long_array_costs_a_pause_only_the_cards_that_hold_something_young),
        cmocka_unit_test(a_thread_that_falls_dormant_as_it_leaves_a_safe_region_wakes_before_it_runs),
        cmocka_unit_test(an_instance_is_all_zero_however_long),
        cmocka_unit_test(a_weak_global_is_the_same_as_null_once_the_marking_has_missed_its_object),
        cmocka_unit_test(a_remark_clears_nothing_and_yet_dead_referents_read_as_null),
        cmocka_unit_test(what_awaits_a_finalizer_is_traced_outside_the_pauses_and_after_weak_references_have_gone),
        cmocka_unit_test(a_program_naps_in_proportion_to_its_lead_over_the_marking),
    };
    return cmocka_run_group_tests(tests, make_heap, NULL);
}

/* The table of interned strings, while it is being rebuilt. */
#include "../support/unit.h"

#include "heap/allocate.h"
#include "heap/regions.h"
#include "runtime/string_layout.h"
#include "runtime/strings.h"
#include "thread/threads.h"

#define CAPACITY (64 * 1024) /* The smallest that is rebuilt a part at a time. */
#define LAST_PLACES 256
#define CROWD 2048

static int make_heap(UNUSED void **state) {
    heap.capacity = heap.budget[POOL_EDEN] = 16 * MB;
    offsets.String_value = 8;
    offsets.String_coder = 12;
    return !regions_reserve(heap.capacity) || !thread_attach(0);
}

/* Its text is the bytes of the number. Nothing collects, so it needs no class. */
static Object *make_string(uint32_t number) {
    Object *value = heap_try_allocate(array_bytes(0, sizeof number)), *string = heap_try_allocate(16);
    FIELD(value, int32_t, ARRAY_LENGTH_OFFSET) = sizeof number;
    memcpy(ARRAY_DATA(value, char), &number, sizeof number);
    FIELD(string, Ref, offsets.String_value) = ref_encode(value);
    FIELD(string, int8_t, offsets.String_coder) = CODER_LATIN1;
    return string;
}

static Object *intern(uint32_t number) { return string_intern(current_thread, make_string(number)); }

TEST(a_string_that_lies_far_past_the_end_of_the_former_table_is_found) {
    static uint32_t numbers[CROWD];
    static Object *crowd[CROWD];
    uint32_t number = 0;
    for (int count = 0; count < CROWD; number++) {
        if (text_hash((const char *)&number, sizeof number) % CAPACITY < CAPACITY - LAST_PLACES) continue;
        numbers[count] = number;
        crowd[count++] = intern(number);
    }
    for (int count = CROWD; count < CAPACITY; count++) {
        intern(number++);
        assert_ptr_equal(intern(numbers[count % CROWD]), crowd[count % CROWD]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_string_that_lies_far_past_the_end_of_the_former_table_is_found),
    };
    return cmocka_run_group_tests(tests, make_heap, NULL);
}

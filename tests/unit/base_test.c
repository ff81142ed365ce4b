/* Each container is driven at random beside a plain array that says what it should hold. */
#include "../support/random.h"
#include "../support/unit.h"
#include "base/arena.h"
#include "base/metaspace.h"
#include "base/os.h"
#include "base/symbol.h"
#include "base/table.h"

#define KEYS 512

static bool is_filled_with(const char *memory, size_t bytes, char value) {
    for (size_t i = 0; i < bytes; i++)
        if (memory[i] != value) return false;
    return true;
}

TEST(a_table_holds_what_was_put_and_not_removed) {
    Random random = random_seeded(1);
    Table table = {0};
    static void *expected[KEYS];
    for (uintptr_t step = 1; step < 100000; step++) {
        void **key = &expected[random_below(&random, KEYS)];
        assert_ptr_equal(table_get(&table, key), *key);
        *key = random_below(&random, 2) ? (void *)step : NULL;
        if (*key)
            table_put(&table, key, *key);
        else
            table_remove(&table, key);
    }
    uint32_t count = 0;
    TABLE_FOR_EACH(&table, entry) count += entry->value == *(void *const *)entry->key;
    assert_int_equal(count, table.count);
    table_free(&table);
}

TEST(a_symbol_is_one_pointer_for_as_long_as_it_is_used) {
    Random random = random_seeded(2);
    enum { NAMES = 30000 }; /* The table has to grow. */
    static Symbol *symbols[NAMES];
    static int uses[NAMES];
    size_t before = symbol_count();
    for (int step = 0; step < 200000; step++) {
        SCRATCH_ARENA(scratch);
        int i = (int)random_below(&random, NAMES);
        const char *text = arena_format(&scratch, "%*d", i % 1000 ? i % 30 : 700, i);
        assert_ptr_equal(symbol_find(text, strlen(text)), uses[i] ? symbols[i] : NULL);
        if (uses[i] && random_below(&random, 3)) {
            symbol_release(symbols[i]);
            uses[i]--;
        } else {
            symbols[i] = symbol_intern(text, strlen(text));
            assert_string_equal(symbols[i]->text, text);
            uses[i]++;
        }
    }
    for (int i = 0; i < NAMES; i++)
        while (uses[i]--) symbol_release(symbols[i]);
    assert_int_equal(symbol_count(), before);
}

TEST(chunks_of_the_method_area_are_zero_never_overlap_and_all_go_back) {
    Random random = random_seeded(3);
    static struct {
        char *memory;
        size_t bytes;
    } chunks[KEYS];
    size_t before = metaspace_committed_bytes();
    for (int step = 0; step < 8000 + KEYS; step++) {
        int i = step < 8000 ? (int)random_below(&random, KEYS) : step - 8000;
        if (chunks[i].memory) {
            assert_true(is_filled_with(chunks[i].memory, chunks[i].bytes, (char)(i | 1)));
            metaspace_give_back(chunks[i].memory, chunks[i].bytes);
            chunks[i].memory = NULL;
        } else if (step < 8000) {
            chunks[i].bytes = metaspace_chunk_bytes(1 + random_below(&random, 128u << random_below(&random, 8)));
            chunks[i].memory = metaspace_take(chunks[i].bytes);
            assert_true(is_filled_with(chunks[i].memory, chunks[i].bytes, 0));
            memset(chunks[i].memory, i | 1, chunks[i].bytes);
        }
    }
    assert_int_equal(metaspace_committed_bytes(), before);
}

TEST(an_arena_gives_zeroed_aligned_memory_even_from_used_chunks) {
    Random random = random_seeded(4);
    for (int round = 0; round < 20; round++) {
        Arena arena = {.in_metaspace = round % 2};
        for (int i = 0; i < 200; i++) {
            size_t bytes = random_below(&random, 2u << random_below(&random, 14)), alignment = 1u << i % 7;
            char *memory = arena_allocate_aligned(&arena, bytes, alignment);
            assert_int_equal((uintptr_t)memory % alignment, 0);
            assert_true(is_filled_with(memory, bytes, 0));
            memset(memory, 1, bytes);
        }
        arena_free(&arena);
    }
}

TEST(discarding_clears_exactly_its_range_however_that_is_aligned) {
    Random random = random_seeded(5);
    size_t bytes = 4 * OS_PAGE_BYTES;
    char *memory = os_map(AREA_INTERNAL, NULL, bytes);
    for (int round = 0; round < 200; round++) {
        size_t grain = OS_PAGE_BYTES / 4, start = random_below(&random, 16) * grain;
        size_t end = start + random_below(&random, (bytes - start) / grain + 1) * grain;
        memset(memory, 1, bytes);
        os_discard(memory + start, end - start);
        assert_true(is_filled_with(memory, start, 1) && is_filled_with(memory + end, bytes - end, 1));
        assert_true(is_filled_with(memory + start, end - start, 0));
    }
    os_unmap(AREA_INTERNAL, memory, bytes);
}

static int next_reading(int *clock) { return ++*clock; }

static void min_and_max_read_each_operand_once(UNUSED void **state) {
    int clock = 0;
    assert_int_equal(MAX(2 - next_reading(&clock), 0), 1);
    assert_int_equal(MIN(9, MAX(0, next_reading(&clock))), 2);
    assert_int_equal(clock, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(min_and_max_read_each_operand_once),
        cmocka_unit_test(a_table_holds_what_was_put_and_not_removed),
        cmocka_unit_test(a_symbol_is_one_pointer_for_as_long_as_it_is_used),
        cmocka_unit_test(chunks_of_the_method_area_are_zero_never_overlap_and_all_go_back),
        cmocka_unit_test(discarding_clears_exactly_its_range_however_that_is_aligned),
        cmocka_unit_test(an_arena_gives_zeroed_aligned_memory_even_from_used_chunks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

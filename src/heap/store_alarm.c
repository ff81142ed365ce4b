#include "heap/store_alarm.h"

#include "base/os.h"

uint32_t store_alarm;

static uint32_t dirty_cards, most_cards = UINT32_MAX;

void store_alarm_raise(void) {
    if (!__atomic_exchange_n(&store_alarm, true, __ATOMIC_RELEASE)) os_futex_wake(&store_alarm, 1);
}

void store_alarm_add_cards(uint32_t count) {
    uint32_t most = LOAD_HINT(most_cards);
    if (most != UINT32_MAX && __atomic_add_fetch(&dirty_cards, count, RELAXED_COUNT) > most) store_alarm_raise();
}

void store_alarm_limit_cards(uint32_t limit) {
    STORE_HINT(dirty_cards, 0);
    STORE_HINT(most_cards, limit);
}

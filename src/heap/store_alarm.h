/* A pause takes time for each dirty card, or for each record of the field log, and a program can make any number of
 * those while it allocates little. So the write barriers count them, and raise this alarm at a limit. A barrier cannot
 * collect, so another thread then starts a pause: see gc/store_watch.h.
 *
 * The counts are hints, and need no order. */
#pragma once

#include "base/base.h"

#define CARDS_PER_REPORT 512 /* A thread counts so many by itself. */

extern uint32_t store_alarm; /* A futex. A pause clears it. */

void store_alarm_raise(void);
void store_alarm_add_cards(uint32_t count); /* Of old regions. They were clean. */
/* At a safepoint: counts the cards from zero again. UINT32_MAX is no limit. */
void store_alarm_limit_cards(uint32_t limit);

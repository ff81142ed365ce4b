/* -XX:+VerifyHeap. */
#pragma once

/* At a safepoint: checks every root, every old object and every reachable young one. A fault is fatal. */
void verify_heap(const char *when, const char *pause);
/* Overwrites the free regions that are resident, so that a stale pointer fails at once. */
void verify_poison_free_regions(void);

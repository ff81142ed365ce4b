/* A processor that reorders, for spin. It reads one protocol's steps from the standard input, and tries to run them all.
 * A load runs only while memory holds the value that the step names. So if all steps can run, the bad outcome is
 * possible, and the assertion fails.
 *
 * As on AArch64, a store becomes visible to all other threads at once, and a thread's steps may run in any order that
 * `holds_back` allows. It allows more than the processor does: a dependency counts only if its step declares it. */

#define MOST_STEPS 12

/* These are numbered as in protocols.py. */
#define LOAD 0
#define STORE 1
#define FENCE 2
#define MEMBARRIER 3

#define RELAXED 0
#define ACQUIRE 1
#define RELEASE 2
#define SEQ_CST 3
#define DEPENDENT 4 /* Its address comes from the load before it. For a store, a value or a branch will do too. */
#define STORES 5    /* A fence that orders only stores. */

#define FINALLY 0 /* The thread that looks once all others have ended. */

byte count, thread[MOST_STEPS], kind[MOST_STEPS], order[MOST_STEPS], place[MOST_STEPS], value[MOST_STEPS];
byte memory[MOST_STEPS], steps_done, next, i;
bool is_done[MOST_STEPS], can_run;

#define is_access(s) (kind[s] == LOAD || kind[s] == STORE)
#define is_fence(s, o) (kind[s] == FENCE && order[s] == o)
#define is_full_fence(s) (is_fence(s, SEQ_CST) || kind[s] == MEMBARRIER)
#define acquires(s) (kind[s] != STORE && (order[s] == ACQUIRE || order[s] == SEQ_CST))
#define releases(s) (kind[s] != LOAD && (order[s] == RELEASE || order[s] == SEQ_CST))

/* Whether step `a` must run before step `b`, which comes later in the same thread. */
#define holds_back(a, b)                                                      \
    (is_full_fence(a) || is_full_fence(b) || acquires(a) || releases(b) ||    \
     (kind[a] == LOAD && is_fence(b, ACQUIRE)) ||                             \
     (is_fence(a, RELEASE) && kind[b] == STORE) ||                            \
     (kind[a] == STORE && is_fence(b, STORES)) ||                             \
     (is_fence(a, STORES) && kind[b] == STORE) ||                             \
     (order[a] == SEQ_CST && order[b] == SEQ_CST) ||                          \
     (order[b] == DEPENDENT && b == a + 1) ||                                 \
     (is_access(a) && is_access(b) && place[a] == place[b]))

/* membarrier interrupts every thread, and so finds each with no step run ahead of its turn. */
#define is_ahead(s) (s > 0 && is_done[s] && !is_done[s - 1] && thread[s] == thread[s - 1])

#define waits_for(b, a)                                                                                   \
    ((a < b && !is_done[a] && (thread[b] == FINALLY || (thread[a] == thread[b] && holds_back(a, b)))) ||  \
     (kind[b] == MEMBARRIER && is_ahead(a)))

init {
    c_code {
        for (int s = 0; scanf("%hhu %hhu %hhu %hhu %hhu", &now.thread[s], &now.kind[s], &now.order[s], &now.place[s],
                              &now.value[s]) == 5; s++)
            now.count++;
    };
    do
    :: atomic {
        select(next : 0 .. count - 1);
        d_step {
            can_run = !is_done[next] && (kind[next] != LOAD || memory[place[next]] == value[next]);
            for (i : 0 .. count - 1) {
                can_run = can_run && !waits_for(next, i)
            }
            if
            :: can_run && kind[next] == STORE -> memory[place[next]] = value[next]
            :: else
            fi;
            is_done[next] = is_done[next] || can_run;
            steps_done = steps_done + can_run;
            assert(steps_done < count);
            next = 0;
            can_run = false
        }
    }
    od
}

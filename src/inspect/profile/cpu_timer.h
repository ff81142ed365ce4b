/* The kernel's timer of the process's CPU time, which sends SIGPROF to the thread that is running. */
#pragma once

/* In signals a second; 0 stops it. The caller serializes the calls. */
void cpu_timer_set_rate(int rate);

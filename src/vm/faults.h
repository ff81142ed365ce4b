/* Signals that a thread raises by what it does. */
#pragma once

/* `abort_hook`, unless NULL, is called after a crash report. */
void faults_install_handlers(void (*abort_hook)(void));

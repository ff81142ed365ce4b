/* The signals that faults and failed writes raise. What is not the VM's goes to the host, or ends in a crash report. */
#pragma once

void faults_install_handlers(void);

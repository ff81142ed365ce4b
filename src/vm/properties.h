/* The system properties that the VM supplies. Keys and values must last. */
#pragma once

void property_set(const char *key, const char *value);
/* Sets `key`.0, `key`.1 and so on, one for each call. */
void property_add_numbered(const char *key, const char *value);

/* Before the options, which may override these. Returns NULL, or why it cannot. */
const char *properties_add_defaults(void);
/* After the options and the flags are final: what describes the VM. */
void properties_add_facts(void);

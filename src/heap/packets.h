/* Work packets: pages of items that one thread fills, and that any other may then take from a list. */
#pragma once

#include "base/lock.h"

#define PACKET_BYTES 4064

typedef struct Packet {
    struct Packet *next;
    uint32_t count;
    uint64_t payload[PACKET_BYTES / sizeof(uint64_t)];
} Packet;

#define PACKET_ITEMS(packet, Type) ((Type *)(packet)->payload)
#define PACKET_CAPACITY(Type) (PACKET_BYTES / sizeof(Type))

/* The newest packet comes first. Zero-filled memory is an empty list. All of this is thread-safe. */
typedef struct {
    PacketsLock lock;
    Packet *first;
    uint32_t count;
} PacketList;

Packet *packet_new(void);
Packet *packet_try_new(void); /* NULL if many are in use and the memory gate refuses another. */
void packet_free(Packet *packet);

uint32_t packets_add(PacketList *list, Packet *packet); /* Returns the list's length. */
Packet *packets_take(PacketList *list);                 /* NULL if it is empty. */
void packets_move(PacketList *to, PacketList *from);
void packets_free(PacketList *list);
static inline bool packets_are_empty(const PacketList *list) { return !LOAD_RECHECKED_BY(packets_take, list->count); }

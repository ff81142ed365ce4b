#include "heap/packets.h"

#include "base/ledger.h"
#include "base/os.h"

#define GRANTED_PACKETS 256 /* However short memory is. */

static uint32_t packets_in_use;

Packet *packet_new(void) {
    __atomic_add_fetch(&packets_in_use, 1, RELAXED_COUNT);
    Packet *packet = os_reallocate(NULL, sizeof *packet);
    packet->count = 0;
    return packet;
}

Packet *packet_try_new(void) {
    TRY(LOAD_HINT(packets_in_use) < GRANTED_PACKETS || ledger_take(sizeof(Packet), LINE_OPTIONAL));
    return packet_new();
}

void packet_free(Packet *packet) {
    if (!packet) return;
    __atomic_sub_fetch(&packets_in_use, 1, RELAXED_COUNT);
    os_free(packet);
}

uint32_t packets_add(PacketList *list, Packet *packet) {
    LOCK_SCOPE(&list->lock);
    packet->next = list->first;
    list->first = packet;
    STORE_ORDERED_BY(list->lock, list->count, list->count + 1);
    return list->count;
}

Packet *packets_take(PacketList *list) {
    LOCK_SCOPE(&list->lock);
    Packet *packet = TRY(list->first);
    list->first = packet->next;
    STORE_ORDERED_BY(list->lock, list->count, list->count - 1);
    return packet;
}

void packets_move(PacketList *to, PacketList *from) {
    for (Packet *packet; (packet = packets_take(from));) packets_add(to, packet);
}

void packets_free(PacketList *list) {
    for (Packet *packet; (packet = packets_take(list));) packet_free(packet);
}

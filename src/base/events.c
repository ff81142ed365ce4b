#include "base/events.h"

static EventReader *readers;

void events_subscribe(EventReader *reader) {
    do reader->next = LOAD_RELAXED(readers);
    while (!COMPARE_AND_SET(readers, reader->next, reader));
}

void events_emit(const Event *event) {
    for (const EventReader *reader = LOAD_ACQUIRE(readers); reader; reader = reader->next) reader->read(event);
}

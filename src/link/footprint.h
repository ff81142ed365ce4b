/* Huge pages make a start faster, but a half-empty one wastes memory. The application's cache therefore notes how much
 * of the method area and the heap a run has used, and a later run takes huge pages for what it will fill anyway. */
#pragma once

void footprint_expect(void);      /* Before the heap is first used. */
void footprint_note(void);        /* Writes a record, if the old one is far off. */
void footprint_note_growth(void); /* The same, while many classes are being loaded. */

/* A short run spends much of its time in page faults on the heap, which cost less in one piece. */
#ifndef CLI_HEAP_H
#define CLI_HEAP_H

/* Call first in main. */
void heap_prepare(void);

/* The fork of a command made the heap read-only. Call once the command has ended. */
void heap_prepare_for_report(void);

#endif

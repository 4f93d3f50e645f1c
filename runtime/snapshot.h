/* Writing this process's own counts as a complete tally file. Both need the runtime's lock. */
#ifndef INSTR_RUNTIME_SNAPSHOT_H
#define INSTR_RUNTIME_SNAPSHOT_H

struct image;

/* `folder` is changed during the call. */
int snapshot_write(struct image *image, char *folder);

/* Tries to save the blocks that are in private memory, if any, in the image's own folder. */
void snapshot_rescue(struct image *image);

#endif
